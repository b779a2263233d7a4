Option Explicit

' Reads workbooks from memory, so that unsaved edits count. It never writes to one.

Private Const RECORD_MARKER As String = "@MARKER@"
Private Const OLD_SHEET_ROWS As Long = 65536
Private Const OLD_SHEET_COLUMNS As Long = 256
Private Const SAMPLE_ROWS As Long = 60
Private Const ROWS_OF_TITLES As Long = 8
Private Const ROWS_AROUND As Long = 30
Private Const COLUMNS_BESIDE As Long = 6
Private Const COLUMNS_OF_LABELS As Long = 26

' The Excel table that holds the cell, or else the block of filled cells round it.
Public Function TableAround(ByVal cell As Range) As Range
    If Not cell.ListObject Is Nothing Then
        Set TableAround = cell.ListObject.Range
    ElseIf cell.Worksheet.ProtectContents Then ' Excel refuses CurrentRegion there.
        Set TableAround = cell.Worksheet.UsedRange
    Else
        Set TableAround = cell.CurrentRegion
    End If
End Function

' Less an Excel table's totals row, and less the unused part of whole rows and columns.
Public Function Trimmed(ByVal block As Range) As Range
    Dim used As Range, table As ListObject, height As Long, width As Long
    If block.Areas.Count > 1 Then Err.Raise 1000, , "A range must be one block of cells. Join separate blocks with HSTACK."
    height = block.Rows.Count
    width = block.Columns.Count
    If height >= OLD_SHEET_ROWS Or width >= OLD_SHEET_COLUMNS Then
        Set used = block.Worksheet.UsedRange
        If height >= OLD_SHEET_ROWS Then height = Within(used.Row + used.Rows.Count - block.Row, height)
        If width >= OLD_SHEET_COLUMNS Then width = Within(used.Column + used.Columns.Count - block.Column, width)
    End If
    Set table = block.Cells(height, 1).ListObject
    If height > 1 And Not table Is Nothing Then
        If table.ShowTotals And table.Range.Row + table.Range.Rows.Count = block.Row + height Then height = height - 1
    End If
    Set Trimmed = block.Resize(height, width)
End Function

' The formulas of a range's first rows and of the cells round them, with its place among those, and those of its last rows.
' They can show whether it starts on a header. A wide range shows that by itself.
Public Function Surroundings(ByVal block As Range) As Variant
    Dim above As Long, before As Long, wide As Long, high As Long
    On Error Resume Next ' A protected sheet may hide its formulas, and a sheet has edges.
    wide = block.Columns.Count
    If block.Rows.Count < 2 Or wide > 2 * COLUMNS_BESIDE Then Exit Function
    above = IIf(block.Row > 1, 1, 0)
    before = IIf(block.Column > COLUMNS_BESIDE, COLUMNS_BESIDE, block.Column - 1)
    high = Within(block.Rows.Count, ROWS_AROUND)
    With block.Cells(1, 1).Offset(-above, -before).Resize(above + high, before + wide + COLUMNS_BESIDE)
        Surroundings = Array(CDbl(above), CDbl(before), CDbl(wide), .Formula, LastFormulas(Trimmed(block)))
    End With
    Err.Clear
End Function

' The range's width, and its last rows with the columns to their left, which show whether the table goes on.
Private Function LastFormulas(ByVal block As Range) As Variant
    Dim high As Long, before As Long
    high = Within(block.Rows.Count, ROWS_AROUND)
    before = IIf(block.Column > COLUMNS_OF_LABELS, COLUMNS_OF_LABELS, block.Column - 1)
    With block.Offset(block.Rows.Count - high, -before).Resize(high, before + block.Columns.Count)
        LastFormulas = Array(CDbl(block.Columns.Count), AsGrid(.Formula))
    End With
End Function

' The formulas that may head a range's columns: those at the top of its block of cells, and at the top of the sheet.
' Then those of its last rows.
Public Function HeadingsAbove(ByVal block As Range) As Variant
    Dim own As Range, above As Variant
    On Error Resume Next ' A protected sheet may hide its formulas.
    Set own = block.Rows(1)
    If block.Row > 1 Then above = Array(AsGrid(own.Offset(own.Cells(1, 1).End(xlUp).Row - own.Row).Formula), _
        AsGrid(own.Offset(1 - own.Row).Resize(Within(own.Row - 1, ROWS_OF_TITLES)).Formula))
    HeadingsAbove = Array(above, LastFormulas(Trimmed(block)))
    Err.Clear
End Function

Private Function Within(ByVal size As Long, ByVal most As Long) As Long
    Within = size
    If size > most Then Within = most
    If size < 1 Then Within = 1
End Function

' Value2 keeps currency exact but gives dates as numbers, so dates are taken from Value.
Public Function CellValues(ByVal block As Range) As Variant
    Dim values As Variant, shown As Variant, style As Variant, r As Long, c As Long
    values = AsGrid(block.Value2)
    For c = 1 To block.Columns.Count
        style = block.Columns(c).NumberFormat
        If IsNull(style) Then style = "mixed"
        If style <> "General" Then
            shown = ShownValues(block.Columns(c))
            For r = 1 To UBound(shown, 1)
                If VarType(shown(r, 1)) = vbDate Then values(r, c) = shown(r, 1)
            Next r
        End If
    Next c
    CellValues = values
End Function

' Even Value gives a time of day as a fraction, so that is told by its format, as it is in a file.
Public Function ValuesWithTimes(ByVal block As Range) As Variant
    Dim values As Variant, r As Long, c As Long
    values = CellValues(block)
    For c = 1 To UBound(values, 2)
        If IsClockFormat(UsualFormat(block, values, c)) Then
            For r = 1 To UBound(values, 1)
                If VarType(values(r, c)) = vbDouble Then
                    If values(r, c) >= 0 And values(r, c) < 1 Then values(r, c) = CDate(values(r, c))
                End If
            Next r
        End If
    Next c
    ValuesWithTimes = values
End Function

' Not [h]:mm, which is a length of time.
Private Function IsClockFormat(ByVal style As String) As Boolean
    style = LCase$(style)
    IsClockFormat = (InStr(style, "h:m") > 0 Or InStr(style, "m:s") > 0) And InStr(style, "[h") = 0
End Function

' That of the column's first fraction, since its heading or its total may have another.
Private Function UsualFormat(ByVal block As Range, ByRef values As Variant, ByVal c As Long) As String
    Dim r As Long
    For r = 1 To Within(UBound(values, 1), SAMPLE_ROWS)
        If VarType(values(r, c)) = vbDouble Then
            If Abs(values(r, c)) < 1 Then
                UsualFormat = block.Cells(r, c).NumberFormat
                Exit Function
            End If
        End If
    Next r
End Function

' The top cell of each column that is formatted as percentages, each followed by a space.
Public Function PercentColumns(ByVal block As Range) As String
    Dim values As Variant, c As Long
    values = AsGrid(block.Resize(Within(block.Rows.Count, SAMPLE_ROWS)).Value2)
    For c = 1 To UBound(values, 2)
        If InStr(UsualFormat(block, values, c), "0%") > 0 Then PercentColumns = PercentColumns & block.Cells(1, c).Address(False, False) & " "
    Next c
End Function

' The cells whose formula is a sum of their own column, each followed by a space.
Public Function SummingCells(ByVal block As Range) As String
    Dim formulas As Variant, some As Variant, text As String, r As Long, c As Long
    For c = 1 To block.Columns.Count
        some = block.Columns(c).HasFormula
        If IsNull(some) Then some = True ' Null means that some cells have one.
        If some Then
            formulas = AsGrid(block.Columns(c).FormulaR1C1)
            For r = 1 To UBound(formulas, 1)
                text = formulas(r, 1)
                If (text Like "=SUM(R*C:R*C)" Or text Like "=SUBTOTAL(*,R*C:R*C)") And Not (text Like "*)?*" Or text Like "*!*") Then
                    SummingCells = SummingCells & block.Cells(r, c).Address(False, False) & " "
                End If
            Next r
        End If
    Next c
End Function

' The numbers of the rows that a filter hides, with spaces between.
Public Function FilteredRows(ByVal block As Range) As String
    Dim numbers() As String, r As Long, found As Long
    If Not block.Worksheet.FilterMode Then Exit Function
    ReDim numbers(0 To block.Rows.Count)
    For r = 1 To block.Rows.Count
        If block.Rows(r).EntireRow.Hidden Then
            numbers(found) = CStr(block.Row + r - 1)
            found = found + 1
        End If
    Next r
    ReDim Preserve numbers(0 To found)
    FilteredRows = Join(numbers, " ")
End Function

' Their addresses, each followed by a space. Halving the block spares asking Excel about every cell.
Public Function MergedAreas(ByVal block As Range) As String
    Dim height As Long, width As Long, half As Long
    If Not IsNull(block.MergeCells) Then ' Null means that some cells are merged.
        If Not block.MergeCells Then Exit Function
    End If
    height = block.Rows.Count
    width = block.Columns.Count
    If width > 1 Then
        half = width \ 2
        MergedAreas = MergedAreas(block.Resize(height, half)) & MergedAreas(block.Cells(1, half + 1).Resize(height, width - half))
    ElseIf height > 1 Then
        half = height \ 2
        MergedAreas = MergedAreas(block.Resize(half, 1)) & MergedAreas(block.Cells(half + 1, 1).Resize(height - half, 1))
    ElseIf block.Row = block.MergeArea.Row And block.Column = block.MergeArea.Column Then
        MergedAreas = block.MergeArea.Address(False, False) & " "
    End If
End Function

Private Function ShownValues(ByVal block As Range) As Variant
    On Error GoTo tooLarge
    ShownValues = AsGrid(block.Value)
    Exit Function
tooLarge:
    If Err.Number <> 6 Then Err.Raise Err.Number, , Err.Description
    Err.Raise 1000, , "A cell in " & block.Address(False, False) & " is formatted as a date or as currency, but its number is too large for that. Give it the General format."
End Function

Private Function AsGrid(ByRef value As Variant) As Variant
    Dim one(1 To 1, 1 To 1) As Variant
    If IsArray(value) Then
        AsGrid = value
    Else
        one(1, 1) = value
        AsGrid = one
    End If
End Function

' Every sheet of a report says in A2 which report it belongs to.
Public Function StampOf(ByVal sheet As Object) As String
    If TypeName(sheet) = "Worksheet" Then StampOf = TextIn(sheet.Range("A2"))
End Function

Private Function TextIn(ByVal cell As Range) As String
    If VarType(cell.Value2) = vbString Then TextIn = cell.Value2
End Function

' The report that a sheet belongs to, by its stamp or, in a record, by its checksum. Empty for any other sheet.
Public Function IdOf(ByVal sheet As Worksheet) As String
    If IsRecord(sheet) Then
        IdOf = Mid$(TextIn(sheet.Range("A3")), 8, 8)
    ElseIf Left$(StampOf(sheet), 18) = "Sheetminer report " Then
        IdOf = Mid$(StampOf(sheet), 19, 8)
    End If
End Function

Public Function IsWorkings(ByVal sheet As Worksheet) As Boolean
    IsWorkings = IsRecord(sheet) Or Right$(StampOf(sheet), 10) = ": workings"
End Function

Public Function IsRecord(ByVal sheet As Object) As Boolean
    If TypeName(sheet) = "Worksheet" Then IsRecord = (TextIn(sheet.Range("A1")) = RECORD_MARKER)
End Function

' The cells of a report's hidden record, or Empty for any other sheet.
Private Function RecordOn(ByVal sheet As Object) As Variant
    If IsRecord(sheet) Then RecordOn = AsGrid(sheet.UsedRange.Columns(1).Value2)
End Function

' The record of the report that a sheet belongs to. A stamp gives the start of its record's checksum.
Public Function RecordFor(ByVal member As Worksheet) As Variant
    Dim sheet As Worksheet, reportId As String
    reportId = IdOf(member)
    If Len(reportId) = 0 Then Exit Function
    For Each sheet In member.Parent.Worksheets
        If IsRecord(sheet) And IdOf(sheet) = reportId Then RecordFor = RecordOn(sheet)
    Next sheet
End Function

' Each sheet's name, stamp and record, and for a record when it was added.
Public Function SheetsOf(ByVal book As Workbook) As Variant
    Dim listed() As Variant, record As Variant, added As String, n As Long
    ReDim listed(1 To book.Sheets.Count)
    For n = 1 To book.Sheets.Count
        record = RecordOn(book.Sheets(n))
        If IsArray(record) Then added = TextIn(book.Sheets(n).Range("B1")) Else added = ""
        listed(n) = Array(book.Sheets(n).Name, StampOf(book.Sheets(n)), record, added)
    Next n
    SheetsOf = listed
End Function

Public Function TakesSheets(ByVal book As Workbook) As Boolean
    If Not IsOpen(book) Then Exit Function
    Select Case book.FileFormat
    Case 50 To 54, 61 ' .xlsb, .xlsx, .xlsm, templates and Strict. An .xls or a .csv would lose the report.
        TakesSheets = Not (book.ProtectStructure Or book.Excel8CompatibilityMode Or book.MultiUserEditing)
    End Select
End Function

Public Function IsOpen(ByVal book As Workbook) As Boolean
    Dim other As Workbook
    On Error Resume Next ' A closed workbook may not even be compared.
    For Each other In Workbooks
        IsOpen = IsOpen Or (other Is book)
    Next other
    Err.Clear
End Function
