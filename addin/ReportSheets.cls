Option Explicit

' The sheets of one report in a workbook: what they held at first, and their removal.
' This is the only code that deletes a sheet, and Confirmed has always asked before it does.

Private book As Workbook
Private members As Collection
Private oldNames As Collection
Private record As Worksheet

Public Sub Find(ByVal inBook As Workbook, ByVal reportId As String)
    Dim sheet As Worksheet
    Set book = inBook
    Set members = New Collection
    Set oldNames = New Collection
    For Each sheet In book.Worksheets
        If Reader.IdOf(sheet) = reportId Then
            members.Add sheet
            If Reader.IsRecord(sheet) Then Set record = sheet
        End If
    Next sheet
End Sub

' Keeps a fingerprint of each sheet in the record. Without one, Confirmed says that it cannot tell of edits.
Public Sub Seal()
    On Error Resume Next
    record.Range("B2").Value = Python.Ask("seal", Described(True))
    Err.Clear
End Sub

' `doing` is "remove" or "replace".
Public Function Confirmed(ByVal doing As String) As Boolean
    Dim seals As String, question As String
    If members.Count = 0 Then Exit Function
    If Not record Is Nothing Then seals = CStr(record.Range("B2").Value2)
    question = Python.Ask("removal", Array(doing, seals, Described(True), Described(False), DefinedNames()))
    If Left$(question, 4) = "say" & Chr$(31) Then Err.Raise 1000, , Mid$(question, 5)
    Confirmed = (MsgBox(question, vbYesNo + vbExclamation + vbDefaultButton2, "Sheetminer") = vbYes)
End Function

' Frees their names for the report that replaces them. They go only once that has arrived.
Public Sub SetAside()
    Dim n As Long
    For n = 1 To members.Count
        oldNames.Add members(n).Name
        members(n).Name = "Replaced " & Format$(Now, "hhnnss") & " " & n
    Next n
End Sub

' Undoes SetAside, if the new report did not arrive.
Public Sub PutBack()
    Dim n As Long
    For n = 1 To oldNames.Count
        members(n).Name = oldNames(n)
    Next n
End Sub

Public Sub Remove()
    Dim sheet As Worksheet
    Set oldNames = New Collection
    Application.DisplayAlerts = False
    For Each sheet In members
        sheet.Delete
    Next sheet
End Sub

' The report's own sheets, or else all the others: a name, whether it shows, and what it holds.
Private Function Described(ByVal own As Boolean) As Variant
    Dim found() As Variant, sheet As Worksheet, shows As Boolean, n As Long
    ReDim found(0 To book.Worksheets.Count)
    For Each sheet In book.Worksheets
        If IsMember(sheet) = own Then
            n = n + 1
            shows = (sheet.Visible = xlSheetVisible)
            If own And Not shows And Reader.IsWorkings(sheet) Then
                found(n) = Array(sheet.Name, shows, Empty)
            Else
                found(n) = Array(sheet.Name, shows, Contents(sheet, own))
            End If
        End If
    Next sheet
    Described = found
End Function

' Another's sheet matters only for its formulas. HasFormula is Null where some cells have one.
Private Function Contents(ByVal sheet As Worksheet, ByVal own As Boolean) As Variant
    Dim used As Range, some As Variant
    Set used = sheet.UsedRange
    some = used.HasFormula
    If IsNull(some) Then some = True
    On Error Resume Next ' A protected sheet may hide its formulas.
    If own Or some Then Contents = Array(CDbl(used.Row), CDbl(used.Column), CDbl(sheet.Shapes.Count), used.Formula)
    Err.Clear
End Function

Private Function IsMember(ByVal sheet As Worksheet) As Boolean
    Dim member As Worksheet
    For Each member In members
        IsMember = IsMember Or (member.Name = sheet.Name)
    Next member
End Function

Private Function DefinedNames() As Variant
    Dim found() As Variant, n As Long
    ReDim found(0 To book.Names.Count)
    For n = 1 To book.Names.Count
        found(n) = Array(book.Names(n).Name, book.Names(n).RefersTo)
    Next n
    DefinedNames = found
End Function
