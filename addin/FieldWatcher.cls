Option Explicit

' Tells the dialog when a field changes. A control that is added at run time has no other way to.

Private WithEvents box As MSForms.TextBox
Private WithEvents combo As MSForms.ComboBox
Private WithEvents several As MSForms.ListBox
Private owner As Object
Private place As Long

Public Sub Watch(ByVal field As Object, ByVal kind As String, ByVal dialog As Object, ByVal position As Long)
    Set owner = dialog
    place = position
    If kind = "find" Then Set box = field
    If kind = "one" Or kind = "open" Then Set combo = field
    If kind = "many" Then Set several = field
End Sub

Private Sub box_Change()
    owner.Search place
End Sub

Private Sub combo_Change()
    owner.Follow place
End Sub

Private Sub several_Change()
    owner.Follow place
End Sub
