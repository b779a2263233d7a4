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
Private placer As ResultPlacer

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
        If Not Reader.IsOpen(home) Then Err.Raise 1000, , title & " did not finish, and its workbook has been closed. " & head(7)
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
        Set placer = New ResultPlacer
        Tell placer.BringIn(home, table, head, Split(lines(1), Chr$(31)))
    Case "remove"
        Set placer = New ResultPlacer
        placer.RemoveReport home, head(1)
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
    If Not home Is Nothing Then HomeFacts = Array(home.Name, home.Date1904, Reader.TakesSheets(home), report, Reader.SheetsOf(home))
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
    Dim hidden As String, sums As String, shares As String, beside As Variant
    Set sheet = block.Worksheet
    If withValues Then
        values = Reader.ValuesWithTimes(block)
        merged = Reader.MergedAreas(block)
        hidden = Reader.FilteredRows(block)
        sums = Reader.SummingCells(block)
        shares = Reader.PercentColumns(block)
        beside = Reader.Surroundings(block)
    End If
    If sheet.Parent.Name <> home.Name Then record = Reader.RecordFor(sheet)
    around = Reader.Trimmed(Reader.TableAround(block.Cells(1, 1))).Address(False, False)
    RangeFacts = Array(sheet.Parent.Name, sheet.Name, block.Address(False, False), around, Reader.StampOf(sheet), record, hidden, values, merged, sums, shares, beside)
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

Private Sub Tell(ByVal news As String)
    If Len(news) = 0 Then Exit Sub
    RestoreSettings
    If Not unattended Then MsgBox news, vbInformation, "Sheetminer"
End Sub

Private Sub TidyUp()
    On Error Resume Next
    If Not placer Is Nothing Then placer.TidyUp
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
