Option Explicit

' The one dialog. It owns four buttons; Python describes every other control, and where each one goes.

Public Outcome As String
Private placed As Collection
Private described As Collection
Private watchers As Collection
Private job As Object
Private isFilling As Boolean
Private pageCount As Long
Private currentPage As Long

' The fields of a line that describes a control. A list's items follow them.
Private Const KIND As Long = 0, KEY As Long = 1, PAGE As Long = 2, BOX As Long = 3
Private Const FONT_SIZE As Long = 7, CONTENT As Long = 8, TIP As Long = 9, ITEMS As Long = 10

Public Sub Build(ByRef lines As Variant, ByVal asker As Object)
    Dim head As Variant, fields As Variant, n As Long
    head = Split(lines(0), Chr$(31))
    Me.Caption = head(2)
    Me.Width = Me.Width - Me.InsideWidth + Val(head(3))
    Me.Height = Me.Height - Me.InsideHeight + Val(head(4))
    pageCount = Val(head(5))
    Set placed = New Collection
    Set described = New Collection
    Set watchers = New Collection
    For n = 1 To UBound(lines)
        fields = Split(lines(n), Chr$(31))
        Place fields, n
    Next n
    If fields(KEY) = "prefilled" Then Set job = asker
    btnOK.Default = True
    btnCancel.Cancel = True
    ShowPage Val(head(6))
End Sub

Private Sub Place(ByVal fields As Variant, ByVal position As Long)
    Dim made As Object, watcher As FieldWatcher
    Select Case fields(KIND)
    Case "button"
        Set made = Me.Controls(fields(KEY))
        made.Caption = fields(CONTENT)
    Case "label", "hint", "problem"
        Set made = NewControl("Label", position)
        made.Caption = fields(CONTENT)
        If fields(KIND) = "hint" Then made.ForeColor = RGB(96, 96, 96)
        If fields(KIND) = "problem" Then made.ForeColor = RGB(176, 0, 32)
    Case "text", "find"
        Set made = NewControl("TextBox", position)
    Case "check"
        Set made = NewControl("CheckBox", position)
        made.Caption = fields(ITEMS)
        made.Value = (fields(CONTENT) = "yes")
    Case "many"
        Set made = NewControl("ListBox", position)
        made.IntegralHeight = False
        made.MultiSelect = 2
    Case Else
        Set made = NewControl("ComboBox", position)
        made.ListRows = 16
        If fields(KIND) = "one" Then made.Style = 2 Else made.MatchEntry = 2
    End Select
    made.Font.Size = Val(fields(FONT_SIZE))
    made.Move Val(fields(BOX)), Val(fields(BOX + 1)), Val(fields(BOX + 2)), Val(fields(BOX + 3))
    made.ControlTipText = fields(TIP)
    made.TabIndex = position - 1
    Fill made, fields
    placed.Add made
    described.Add fields
    If fields(KIND) = "find" Or fields(KIND) = "one" Or fields(KEY) = "exclude" Or Left$(fields(KEY), 1) = "@" Then
        Set watcher = New FieldWatcher
        watcher.Watch made, fields(KIND), Me, position
        watchers.Add watcher
    End If
End Sub

' The content of a list is a 1 or a 0 for each item.
Private Sub Fill(ByVal made As Object, ByRef fields As Variant)
    Dim n As Long
    If fields(KIND) = "many" Or fields(KIND) = "one" Or fields(KIND) = "open" Then
        made.Clear
        For n = ITEMS To UBound(fields)
            AddChoice made, fields(n), fields(KIND) = "many" And Mid$(fields(CONTENT), n - ITEMS + 1, 1) = "1"
        Next n
    End If
    If fields(KIND) = "open" Or fields(KIND) = "text" Then made.Text = fields(CONTENT)
    If fields(KIND) = "one" Then made.ListIndex = InStr(fields(CONTENT), "1") - 1
End Sub

' After a tab comes the reason why the item is not chosen, which has a column of its own.
Private Sub AddChoice(ByVal choices As Object, ByVal item As String, ByVal isChosen As Boolean)
    Dim parts As Variant
    parts = Split(item & vbTab, vbTab)
    choices.AddItem parts(0)
    If Len(parts(1)) > 0 Then
        choices.ColumnCount = 2
        choices.List(choices.ListCount - 1, 1) = parts(1)
    End If
    If isChosen Then choices.Selected(choices.ListCount - 1) = True
End Sub

' Python says what a run would use now that a field has changed, and the other fields show that.
Public Sub Follow(ByVal changed As Long)
    Dim redrawn As Variant, fields As Variant, n As Long
    If job Is Nothing Or isFilling Then Exit Sub
    isFilling = True
    For Each redrawn In job.DialogFor(Answers())
        fields = Split(redrawn, Chr$(31))
        For n = 1 To placed.Count
            If IsRefilled(fields, described(n)) Then
                described.Add fields, , , n
                described.Remove n
                If n <> changed Then Fill placed(n), fields
            End If
        Next n
    Next redrawn
    isFilling = False
End Sub

Private Function IsRefilled(ByRef fresh As Variant, ByVal old As Variant) As Boolean
    If fresh(KEY) <> old(KEY) Or fresh(KIND) <> old(KIND) Then Exit Function
    If Join(fresh, vbLf) = Join(old, vbLf) Then Exit Function
    IsRefilled = (fresh(KIND) = "one" Or fresh(KIND) = "many" Or fresh(KIND) = "open" Or fresh(KEY) = "prefilled")
End Function

' Narrows the list under a search box. What is chosen stays in sight, so no choice is hidden or lost.
Public Sub Search(ByVal position As Long)
    Dim choices As Object, fields As Variant, chosen As String, wanted As String, isChosen As Boolean, n As Long
    Dim column As String
    wanted = Trim$(placed(position).Text)
    Set choices = placed(position + 1)
    fields = described(position + 1)
    chosen = Chr$(31) & ValueOf(choices, fields)
    isFilling = True
    choices.Clear
    For n = ITEMS To UBound(fields)
        column = Split(fields(n) & vbTab, vbTab)(0)
        isChosen = (InStr(chosen, Chr$(31) & column & Chr$(31)) > 0)
        If isChosen Or InStr(1, column, wanted, vbTextCompare) > 0 Then AddChoice choices, fields(n), isChosen
    Next n
    isFilling = False
End Sub

Private Function NewControl(ByVal className As String, ByVal position As Long) As Object
    Set NewControl = Me.Controls.Add("Forms." & className & ".1", "Field" & position, True)
End Function

' Page 0 is on every page.
Private Sub ShowPage(ByVal wanted As Long)
    Dim n As Long, own As Long
    currentPage = wanted
    For n = 1 To placed.Count
        own = Val(described(n)(PAGE))
        placed(n).Visible = (own = 0 Or own = wanted)
    Next n
    btnMore.Visible = (pageCount > 1)
    If wanted < pageCount Then btnMore.Caption = "More options" Else btnMore.Caption = "Main options"
End Sub

' A name and a value for each field.
Public Function Answers() As Variant
    Dim found() As Variant, fields As Variant, n As Long, total As Long
    ReDim found(1 To placed.Count)
    For n = 1 To placed.Count
        fields = described(n)
        If Len(fields(KEY)) > 0 And fields(KIND) <> "button" Then
            total = total + 1
            found(total) = Array(fields(KEY), ValueOf(placed(n), fields))
        End If
    Next n
    ReDim Preserve found(1 To total)
    Answers = found
End Function

Private Function ValueOf(ByVal field As Object, ByRef fields As Variant) As String
    Dim n As Long
    Select Case fields(KIND)
    Case "check" ' CStr(True) would be in the user's language.
        If field.Value Then ValueOf = "yes" Else ValueOf = "no"
    Case "many"
        For n = 0 To field.ListCount - 1
            If field.Selected(n) Then ValueOf = ValueOf & field.List(n) & Chr$(31)
        Next n
    Case Else
        ValueOf = field.Text
    End Select
End Function

Private Sub Finish(ByVal how As String)
    Outcome = how
    Set job = Nothing
    Set watchers = Nothing ' They hold the dialog, which could otherwise never be freed.
    Me.Hide
End Sub

Private Sub btnOK_Click()
    Finish "run"
End Sub

Private Sub btnTable_Click()
    Finish "change"
End Sub

Private Sub btnCancel_Click()
    Finish ""
End Sub

Private Sub btnMore_Click()
    ShowPage currentPage Mod pageCount + 1
End Sub

Private Sub UserForm_QueryClose(Cancel As Integer, CloseMode As Integer)
    If CloseMode = 0 Then ' The window's own close button.
        Cancel = 1
        Finish ""
    End If
End Sub
