Option Explicit

' Puts a click's result in the workbook: on new sheets, in place of an earlier report, or beside its rows.

Private earlier As ReportSheets
Private rendered As Workbook
Private renderedPath As String

' The fields are the file, where its sheets go, the mark for its record, and the names of those to hide.
' `how` says whether they are added, replace a report, or give only their scores. Gives any news for the user.
Public Function BringIn(ByVal home As Workbook, ByVal table As Range, ByRef fields As Variant, ByRef how As Variant) As String
    Dim destination As Workbook, sheet As Worksheet, first As String, obstacle As String, n As Long
    Dim arrived As New ReportSheets, replaces As Boolean, overwrites As Boolean
    renderedPath = fields(1)
    If how(0) = "replace" And Reader.TakesSheets(home) Then
        Set earlier = New ReportSheets
        earlier.Find home, how(1)
        replaces = earlier.Confirmed("replace")
    ElseIf how(0) = "beside" Then
        If Len(how(6)) > 0 Then overwrites = (MsgBox(how(6), vbYesNo + vbQuestion + vbDefaultButton2, "Sheetminer") = vbYes)
    End If
    Application.ScreenUpdating = False
    Application.EnableEvents = False
    Application.DisplayAlerts = False
    Set rendered = Workbooks.Open(renderedPath, 0, True)
    If how(0) = "beside" Then
        obstacle = PutBeside(table, how, overwrites)
        If Len(obstacle) = 0 Then
            rendered.Close False
            Set rendered = Nothing
            BringIn = how(4)
            Exit Function
        End If
    End If
    If replaces Then earlier.SetAside
    first = rendered.Worksheets(1).Name
    ' All at once, so that links and formulas between the sheets stay among them.
    If fields(2) = "here" And StillTakes(home) Then
        rendered.Worksheets.Copy After:=home.Sheets(home.Sheets.Count)
        Set destination = home
    Else
        rendered.Worksheets.Copy
        Set destination = ActiveWorkbook
    End If
    rendered.Close False
    Set rendered = Nothing
    destination.Activate
    destination.Worksheets(first).Select ' This ungroups them, or the next edit would land on every one.
    For n = 4 To UBound(fields)
        Set sheet = destination.Worksheets(fields(n))
        If Reader.IsRecord(sheet) Then sheet.Range("B1").Value = fields(3)
        sheet.Visible = xlSheetHidden
    Next n
    If replaces And destination Is home Then earlier.Remove
    If Len(fields(3)) > 0 Then
        arrived.Find destination, Reader.IdOf(destination.Worksheets(first))
        arrived.Seal
    End If
    If Len(obstacle) > 0 Then BringIn = "The scores are on new sheets, and not beside the table, because " & obstacle & "."
End Function

Public Sub RemoveReport(ByVal home As Workbook, ByVal reportId As String)
    Dim doomed As New ReportSheets
    If home.ProtectStructure Then Err.Raise 1000, , "This workbook's structure is protected, so no sheet can be removed."
    doomed.Find home, reportId
    If doomed.Confirmed("remove") Then doomed.Remove
End Sub

Public Sub TidyUp()
    On Error Resume Next
    If Not rendered Is Nothing Then rendered.Close False
    If Not earlier Is Nothing Then earlier.PutBack
    If Len(renderedPath) > 0 Then Kill renderedPath
    Err.Clear
End Sub

' While Python worked, the user may have closed or protected the workbook, or taken a sheet's name.
Private Function StillTakes(ByVal home As Workbook) As Boolean
    Dim ours As Object, theirs As Object
    If Not Reader.TakesSheets(home) Then Exit Function
    For Each ours In rendered.Sheets
        For Each theirs In home.Sheets
            If LCase$(ours.Name) = LCase$(theirs.Name) Then Exit Function
        Next theirs
    Next ours
    StillTakes = True
End Function

' The fields are the sheet and the cells of the scores, a fingerprint of their rows, the findings, how many of the
' table's last columns are earlier scores, the question about those, and each heading if they stay and if they go.
' Gives why they cannot go beside the table, which the user was free to change while Python worked.
Private Function PutBeside(ByVal table As Range, ByRef fields As Variant, ByVal overwrites As Boolean) As String
    Dim scores As Range, place As Range, old As Long, wide As Long, n As Long
    PutBeside = "the table has changed"
    On Error GoTo refused ' Its sheet may be gone, or protected.
    If Python.Ask("fingerprint", Reader.ValuesWithTimes(table)) <> fields(3) Then Exit Function
    Set scores = rendered.Worksheets(fields(1)).Range(fields(2))
    If overwrites Then old = CLng(fields(5))
    wide = scores.Columns.Count
    Set place = table.Cells(1, table.Columns.Count - old + 1).Resize(scores.Rows.Count, wide)
    PutBeside = "the cells to its right are not empty"
    place.Worksheet.Parent.Activate
    If wide > old Then
        If Application.WorksheetFunction.CountA(place.Offset(0, old).Resize(, wide - old)) > 0 Then Exit Function
    End If
    PutBeside = "its sheet cannot be written to"
    scores.Copy place
    PutBeside = ""
    If old > wide Then place.Offset(0, wide).Resize(, old - wide).Clear
    For n = 1 To wide
        place.Cells(1, n).Value = "'" & fields(5 + 2 * n + IIf(overwrites, 1, 0))
    Next n
    place.EntireColumn.AutoFit
refused:
End Function
