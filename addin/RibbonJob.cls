Option Explicit

' One click of the ribbon. Python decides each step and this class carries it out: read a range, show
' a dialog, wait, bring sheets in, or say something. sheetminer.excel.ribbon.replies writes the steps.

Private home As Workbook
Private report As String
Private tool As String
Private title As String
Private answers As Variant
Private unattended As Boolean
Private unfinished As String

Private table As Range
Private chosenBy As String
Private tableSent As Boolean

Private gathered As Variant
Private earlier As ReportSheets
Private rendered As Workbook
Private renderedPath As String

Private oldStatus As Variant
Private oldAlerts As Boolean
Private oldEvents As Boolean
Private oldUpdating As Boolean

' A button's tag is its first action, its tool and its title.
Public Sub Perform(ByVal tag As String)
    Dim parts As Variant
    parts = Split(tag, "|")
    tool = parts(1)
    title = parts(2)
    oldStatus = Application.StatusBar
    Advance parts(0), True
End Sub

' Lines of a name and its answer, in place of the dialog.
Public Sub AnswerWith(ByVal text As String)
    Dim lines As Variant, pairs() As Variant, n As Long
    unattended = True
    If Len(text) = 0 Then Exit Sub
    lines = Split(text, Chr$(30))
    ReDim pairs(0 To UBound(lines))
    For n = 0 To UBound(lines)
        pairs(n) = Split(lines(n), "=", 2)
    Next n
    answers = pairs
End Sub

Public Sub Poll()
    Advance unfinished, False
End Sub

Public Sub Abandon()
    On Error Resume Next
    Python.Ask "stop", ""
    RestoreStatus
    Set Waiting = Nothing
End Sub

' Takes steps until the click is done, or until Python needs time. Then the macro ends, so that Excel is free.
Private Sub Advance(ByVal action As String, ByVal isNew As Boolean)
    Dim problem As String
    Set Waiting = Nothing
    oldAlerts = Application.DisplayAlerts
    oldEvents = Application.EnableEvents
    oldUpdating = Application.ScreenUpdating
    On Error GoTo failed
    Application.EnableCancelKey = xlErrorHandler
    If isNew Then
        Set home = ActiveWorkbook
        If Not home Is Nothing Then report = Reader.StampOf(home.ActiveSheet)
        If action = "dialog" Or action = "run" Then FindTable
    Else
        action = Obey(action, Python.Ask("progress", ""))
    End If
    Do While Len(action) > 0
        action = NextAction(action)
    Loop
finish:
    TidyUp
    If Len(problem) = 0 Then Exit Sub
    If unattended Then Application.StatusBar = Left$("Failed: " & problem, 250) Else MsgBox problem, vbExclamation, "Sheetminer"
    Exit Sub
failed:
    If Err.Number = 18 Then ' The Esc key.
        Abandon
    Else
        problem = Err.Description
    End If
    Resume finish
End Sub

Private Function Doing(ByVal action As String) As String
    Doing = "Sheetminer: " & IIf(action = "dialog", "preparing ", "running ") & title & "..."
End Function

Private Function NextAction(ByVal action As String) As String
    Application.StatusBar = Doing(action)
    Application.Cursor = xlWait
    Application.DisplayAlerts = False ' Or a slow reply brings "Excel is waiting for another application".
    NextAction = Obey(action, ReplyTo(action))
End Function

Private Function ReplyTo(ByVal action As String) As String
    ReplyTo = Python.Ask("ribbon", Array(action, tool, HomeFacts(), TableFacts(), answers, SecondTables(), GatheredSheets()))
End Function

' The lines of the open dialog, had it been drawn with these answers. After a failure there are none, and OK tells of it.
Public Function DialogFor(ByVal given As Variant) As Variant
    Dim reply As String
    On Error Resume Next
    answers = given
    reply = ReplyTo("dialog")
    Do While Err.Number = 0 And Left$(reply, 4) = "wait"
        Application.Wait Now + TimeSerial(0, 0, 1)
        reply = Python.Ask("progress", "")
    Loop
    If Err.Number = 0 And Left$(reply, 6) = "dialog" Then DialogFor = Split(reply, Chr$(30)) Else DialogFor = Array()
    Err.Clear
End Function

' Gives the action to ask about next, if there is one.
Private Function Obey(ByVal action As String, ByVal reply As String) As String
    Dim lines As Variant, head As Variant
    lines = Split(reply, Chr$(30))
    head = Split(lines(0), Chr$(31))
    Select Case head(0)
    Case "read"
        Locate head(1), head(2), head(3), head(4)
        Obey = action
    Case "gather"
        gathered = head
        Obey = action
    Case "dialog"
        tool = head(1)
        title = head(2)
        If unattended Then Err.Raise 1000, , head(7)
        If Not IsOpen(home) Then Err.Raise 1000, , title & " did not finish, and its workbook has been closed. " & head(7)
        RestoreSettings
        If Not home Is ActiveWorkbook Then home.Activate
        Obey = Interview(lines)
    Case "wait"
        Application.StatusBar = Left$(Doing(action) & " " & head(1), 250)
        unfinished = action
        tableSent = False ' The user may now edit it.
        Set Waiting = Me
        Later "SheetminerPoll", 1
    Case "sheets"
        BringIn head, Split(lines(1), Chr$(31))
    Case "remove"
        RemoveReport head(1)
    Case Else
        Err.Raise 1000, , head(1)
    End Select
End Function

Private Sub FindTable()
    If home Is Nothing Then Exit Sub
    If TypeName(home.ActiveSheet) <> "Worksheet" Then Exit Sub
    If TypeName(Selection) = "Range" Then
        If Selection.Areas.Count = 1 And Not IsOneCell(Selection) Then
            UseTable Selection, "selection"
            Exit Sub
        End If
    End If
    UseTable Reader.TableAround(ActiveCell), "click"
End Sub

Private Function IsOneCell(ByVal block As Range) As Boolean
    IsOneCell = (block.Address = block.Cells(1, 1).MergeArea.Address)
End Function

Private Sub UseTable(ByVal block As Range, ByVal how As String)
    If block Is Nothing Then Set table = Nothing Else Set table = Reader.Trimmed(block)
    chosenBy = how
    tableSent = False
End Sub

' With no address, the whole sheet; with one cell, the table round it. What is gone gives no table.
Private Sub Locate(ByVal bookName As String, ByVal sheetName As String, ByVal address As String, ByVal how As String)
    Dim sheet As Worksheet, block As Range
    On Error Resume Next
    Set sheet = Workbooks(bookName).Worksheets(sheetName)
    If Len(address) = 0 Then Set block = sheet.UsedRange Else Set block = sheet.Range(address)
    On Error GoTo 0
    If Not block Is Nothing Then
        If IsOneCell(block) Then Set block = Reader.TableAround(block.Cells(1, 1))
    End If
    UseTable block, how
End Sub

Private Function Interview(ByRef lines As Variant) As String
    Dim dialog As OptionsDialog, picked As Range, current As String
    Set dialog = New OptionsDialog
    dialog.Build lines, Me
    dialog.Show
    Interview = dialog.Outcome
    answers = dialog.Answers()
    Unload dialog
    If Interview <> "change" Then Exit Function
    Interview = "dialog"
    If Not table Is Nothing Then current = table.Address(True, True, Application.ReferenceStyle, True)
    On Error Resume Next ' Cancel returns False, which is not a range.
    Set picked = Application.InputBox("Select the table with its header row, or one cell in it.", title, current, Type:=8)
    On Error GoTo 0
    If picked Is Nothing Then Exit Function
    If picked.Areas.Count > 1 Or IsOneCell(picked) Then
        UseTable Reader.TableAround(picked.Cells(1, 1)), "click"
    Else
        UseTable picked, "cells"
    End If
End Function

Private Function HomeFacts() As Variant
    If Not home Is Nothing Then HomeFacts = Array(home.Name, home.Date1904, TakesSheets(), report, Reader.SheetsOf(home))
End Function

Private Function TakesSheets() As Boolean
    If Not IsOpen(home) Then Exit Function
    Select Case home.FileFormat
    Case 50 To 54, 61 ' .xlsb, .xlsx, .xlsm, templates and Strict. An .xls or a .csv would lose the report.
        TakesSheets = Not (home.ProtectStructure Or home.Excel8CompatibilityMode Or home.MultiUserEditing)
    End Select
End Function

Private Function IsOpen(ByVal book As Workbook) As Boolean
    Dim other As Workbook
    On Error Resume Next ' A closed workbook may not even be compared.
    For Each other In Workbooks
        IsOpen = IsOpen Or (other Is book)
    Next other
    Err.Clear
End Function

' While Python worked, the user may have closed or protected the workbook, or taken a sheet's name.
Private Function StillTakes(ByVal book As Workbook) As Boolean
    Dim ours As Object, theirs As Object
    If Not TakesSheets() Then Exit Function
    For Each ours In book.Sheets
        For Each theirs In home.Sheets
            If LCase$(ours.Name) = LCase$(theirs.Name) Then Exit Function
        Next theirs
    Next ours
    StillTakes = True
End Function

Private Function TableFacts() As Variant
    If table Is Nothing Then
        TableFacts = Array(chosenBy, Empty)
    Else
        TableFacts = Array(chosenBy, RangeFacts(table, Not tableSent))
        tableSent = True
    End If
End Function

Private Function RangeFacts(ByVal block As Range, ByVal withValues As Boolean) As Variant
    Dim sheet As Worksheet, values As Variant, record As Variant, around As String, merged As String
    Dim hidden As String, sums As String, shares As String
    Set sheet = block.Worksheet
    If withValues Then
        values = Reader.ValuesWithTimes(block)
        merged = Reader.MergedAreas(block)
        hidden = Reader.FilteredRows(block)
        sums = Reader.SummingCells(block)
        shares = Reader.PercentColumns(block)
    End If
    If sheet.Parent.Name <> home.Name Then record = Reader.RecordFor(sheet)
    around = Reader.Trimmed(Reader.TableAround(block.Cells(1, 1))).Address(False, False)
    RangeFacts = Array(sheet.Parent.Name, sheet.Name, block.Address(False, False), around, Reader.StampOf(sheet), record, hidden, values, merged, sums, shares)
End Function

' An answer whose name starts with @ is a sheet's name, or a range.
Private Function SecondTables() As Variant
    Dim found() As Variant, block As Range, n As Long
    If Not IsArray(answers) Then Exit Function
    ReDim found(LBound(answers) To UBound(answers))
    For n = LBound(answers) To UBound(answers)
        If Left$(answers(n)(0), 1) = "@" Then
            Set block = Nothing
            On Error Resume Next
            Set block = home.Worksheets(answers(n)(1)).UsedRange
            If block Is Nothing Then Set block = Application.Range(answers(n)(1))
            On Error GoTo 0
            If Not block Is Nothing Then found(n) = RangeFacts(Reader.Trimmed(block), True)
        End If
    Next n
    SecondTables = found
End Function

' The sheets that Python asked for. They follow the reply's first field, which stays empty here.
Private Function GatheredSheets() As Variant
    Dim found() As Variant, sheet As Worksheet, n As Long
    If Not IsArray(gathered) Then Exit Function
    ReDim found(0 To UBound(gathered))
    For n = 1 To UBound(gathered)
        Set sheet = home.Worksheets(gathered(n))
        If sheet.Visible = xlSheetVisible Then found(n) = RangeFacts(Reader.Trimmed(sheet.UsedRange), True)
    Next n
    GatheredSheets = found
End Function

Private Sub RemoveReport(ByVal reportId As String)
    Dim doomed As New ReportSheets
    If home.ProtectStructure Then Err.Raise 1000, , "This workbook's structure is protected, so no sheet can be removed."
    doomed.Find home, reportId
    If doomed.Confirmed("remove") Then doomed.Remove
End Sub

' The fields are the sheet and the cells of the scores, a fingerprint of their rows, the findings and the headings.
' Gives why they cannot go beside the table, which the user was free to change while Python worked.
Private Function PutBeside(ByRef fields As Variant) As String
    Dim scores As Range, free As Range, n As Long
    PutBeside = "the table has changed"
    On Error GoTo refused ' Its sheet may be gone, or protected.
    If Python.Ask("fingerprint", Reader.ValuesWithTimes(table)) <> fields(3) Then Exit Function
    Set scores = rendered.Worksheets(fields(1)).Range(fields(2))
    Set free = table.Cells(1, table.Columns.Count + 1).Resize(scores.Rows.Count, scores.Columns.Count)
    PutBeside = "the cells to its right are not empty"
    free.Worksheet.Parent.Activate
    If Application.WorksheetFunction.CountA(free) > 0 Then Exit Function
    PutBeside = "its sheet cannot be written to"
    scores.Copy free
    PutBeside = ""
    For n = 5 To UBound(fields)
        free.Cells(1, n - 4).Value = "'" & fields(n)
    Next n
    free.EntireColumn.AutoFit
refused:
End Function

' The fields are the file, where its sheets go, the mark for its record, and the names of those to hide.
' `how` says whether they are added, replace a report, or give only their scores.
Private Sub BringIn(ByRef fields As Variant, ByRef how As Variant)
    Dim destination As Workbook, sheet As Worksheet, first As String, obstacle As String, n As Long
    Dim arrived As New ReportSheets, replaces As Boolean
    renderedPath = fields(1)
    If how(0) = "replace" And TakesSheets() Then
        Set earlier = New ReportSheets
        earlier.Find home, how(1)
        replaces = earlier.Confirmed("replace")
    End If
    Application.ScreenUpdating = False
    Application.EnableEvents = False
    Application.DisplayAlerts = False
    Set rendered = Workbooks.Open(renderedPath, 0, True)
    If how(0) = "beside" Then
        obstacle = PutBeside(how)
        If Len(obstacle) = 0 Then
            rendered.Close False
            Set rendered = Nothing
            Tell how(4)
            Exit Sub
        End If
    End If
    If replaces Then earlier.SetAside
    first = rendered.Worksheets(1).Name
    ' All at once, so that links and formulas between the sheets stay among them.
    If fields(2) = "here" And StillTakes(rendered) Then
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
    If Len(obstacle) > 0 Then Tell "The scores are on new sheets, and not beside the table, because " & obstacle & "."
End Sub

Private Sub Tell(ByVal news As String)
    RestoreSettings
    If Not unattended Then MsgBox news, vbInformation, "Sheetminer"
End Sub

Private Sub TidyUp()
    On Error Resume Next
    If Not rendered Is Nothing Then rendered.Close False
    If Not earlier Is Nothing Then earlier.PutBack
    If Len(renderedPath) > 0 Then Kill renderedPath
    RestoreSettings
    Application.EnableCancelKey = xlInterrupt
End Sub

Private Sub RestoreSettings()
    Application.Cursor = xlDefault
    Application.DisplayAlerts = oldAlerts
    Application.EnableEvents = oldEvents
    Application.ScreenUpdating = oldUpdating
    If Waiting Is Nothing Then RestoreStatus
End Sub

Private Sub RestoreStatus()
    ' While Excel has the status bar it reads as False, which must not be put back as a word.
    If VarType(oldStatus) = vbString And UCase$(oldStatus) <> "FALSE" Then
        Application.StatusBar = oldStatus
    Else
        Application.StatusBar = False
    End If
End Sub
