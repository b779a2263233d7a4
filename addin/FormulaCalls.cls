Option Explicit

' What every SM_ function does. `ways` has a letter for each argument: v for its values, n for new rows,
' m for the stored model of the report that it points at, and c for the cell itself.
Public Function Answer(ByVal functionName As String, ByVal ways As String, ByRef given As Variant) As Variant
    Dim sent() As Variant, around() As Variant, reply As Variant, problem As String, n As Long
    ReDim sent(1 To Len(ways))
    ReDim around(1 To Len(ways))
    On Error Resume Next
    For n = 1 To Len(ways)
        If Not IsMissing(given(n - 1)) Then sent(n) = Plain(given(n - 1), Mid$(ways, n, 1))
        If Err.Number <> 0 Then problem = Err.Description
        Err.Clear
        If IsObject(given(n - 1)) Then
            If Mid$(ways, n, 1) = "v" Then around(n) = Reader.Surroundings(given(n - 1))
            If Mid$(ways, n, 1) = "n" Then around(n) = Reader.HeadingsAbove(given(n - 1))
        End If
    Next n
    On Error GoTo unreachable
    reply = Python.Ask("formula", Array(functionName, sent, CallingCell(ways, given), problem, around))
    Answer = WithErrorValues(reply)
    Exit Function
unreachable:
    ' Whatever keeps SM_WHY from Python kept the other function from it too.
    If ways = "c" Then Answer = Err.Description Else Answer = CVErr(xlErrValue)
End Function

Private Function Plain(ByRef argument As Variant, ByVal way As String) As Variant
    Dim record As Variant
    If Not IsObject(argument) Then
        If way = "c" Then Plain = Array(argument, "", 0, 0) Else Plain = argument
    ElseIf way = "c" Then
        Plain = Whereabouts(argument.Cells(1, 1))
    ElseIf way = "m" Then
        record = Reader.RecordFor(argument.Worksheet)
        If IsArray(record) Then Plain = record Else Plain = Reader.CellValues(Reader.Trimmed(argument))
    Else
        record = Reader.CellValues(Reader.Trimmed(argument))
        ' One cell stands for its value, where an array such as {45} is a list.
        If argument.CountLarge = 1 Then Plain = record(1, 1) Else Plain = record
    End If
End Function

' The cell's value, the formula that gave it, and its place in that formula's answer.
Private Function Whereabouts(ByVal cell As Object) As Variant
    Dim origin As Range
    Set origin = cell
    If cell.HasArray Then Set origin = ArrayCorner(cell)
    On Error Resume Next ' Excel 2019 and older do not spill.
    Set origin = cell.SpillParent.Cells(1, 1)
    On Error GoTo 0
    Whereabouts = Array(cell.Value2, KeyOf(origin), cell.Row - origin.Row, cell.Column - origin.Column)
End Function

' CurrentArray would say, but in a function that a cell calls it gives only the cell itself.
Private Function ArrayCorner(ByVal cell As Range) As Range
    Dim corner As Range
    Set corner = cell
    Do While corner.Column > 1
        If Not InSameArray(corner.Offset(0, -1), cell) Then Exit Do
        Set corner = corner.Offset(0, -1)
    Loop
    Do While corner.Row > 1
        If Not InSameArray(corner.Offset(-1, 0), cell) Then Exit Do
        Set corner = corner.Offset(-1, 0)
    Loop
    Set ArrayCorner = corner
End Function

Private Function InSameArray(ByVal other As Range, ByVal cell As Range) As Boolean
    On Error Resume Next ' A protected sheet may hide its formulas.
    InSameArray = other.HasArray And other.Formula = cell.Formula
    Err.Clear
End Function

' The cell's key, its date system, and how far below and to the right it lies from each range on its own sheet.
Private Function CallingCell(ByVal ways As String, ByRef given As Variant) As Variant
    Dim cell As Range, facts() As Variant, n As Long
    ReDim facts(0 To Len(ways) + 1)
    facts(0) = ""
    facts(1) = False
    If TypeName(Application.Caller) = "Range" Then
        Set cell = Application.Caller.Cells(1, 1)
        facts(0) = KeyOf(cell)
        facts(1) = cell.Worksheet.Parent.Date1904
        For n = 0 To Len(ways) - 1
            If IsObject(given(n)) Then
                If given(n).Worksheet.Name = cell.Worksheet.Name Then
                    facts(n + 2) = Array(CDbl(cell.Row - given(n).Row), CDbl(cell.Column - given(n).Column))
                End If
            End If
        Next n
    End If
    CallingCell = facts
End Function

Private Function KeyOf(ByVal cell As Range) As String
    KeyOf = cell.Address(True, True, xlA1, True)
    On Error Resume Next ' A protected sheet may hide its formulas.
    KeyOf = KeyOf & cell.Formula
    Err.Clear
End Function

' Python cannot return an error value, so it sends the error's code as a Long. Numbers are Doubles.
Private Function WithErrorValues(ByRef grid As Variant) As Variant
    Dim r As Long, c As Long
    For r = 0 To UBound(grid, 1)
        For c = 0 To UBound(grid, 2)
            If VarType(grid(r, c)) = vbLong Then grid(r, c) = CVErr(grid(r, c))
        Next c
    Next r
    If UBound(grid, 1) = 0 And UBound(grid, 2) = 0 Then WithErrorValues = grid(0, 0) Else WithErrorValues = grid
End Function
