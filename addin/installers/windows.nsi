; Sheetminer-Setup.exe. build_windows.py gathers the files and defines the names in capitals.
; What needs more than copying is done by sheetminer.excel.desktop.

Target amd64-unicode
RequestExecutionLevel user
ManifestDPIAware true
AllowSkipFiles off
!if ${COMPRESS} == yes
  SetCompressor /SOLID lzma
  SetCompressorDictSize 64
!else
  SetCompress off
!endif

!include LogicLib.nsh
!include MUI2.nsh

!define APPS "Software\Microsoft\Windows\CurrentVersion\Uninstall\Sheetminer"
; This folder is removed whole, so its name is one that no folder of the user's has.
!define RUNTIME "$INSTDIR\sheetminer-python"
!define MENU "$SMPROGRAMS\Sheetminer"
!define FAILED 2
!define WITHOUT_ADD_IN 3
!define IN_USE 4

Name Sheetminer
OutFile "${OUT}"
InstallDir "$LOCALAPPDATA\Programs\Sheetminer"
BrandingText "Sheetminer ${VERSION}"
VIProductVersion "${VERSION}.0"
VIAddVersionKey ProductName Sheetminer
VIAddVersionKey FileDescription "Sheetminer Setup"
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey LegalCopyright "MIT licence"

!define MUI_PAGE_CUSTOMFUNCTION_PRE SkipOnUpgrade
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!define MUI_FINISHPAGE_TEXT "Start Excel, and look for the Sheetminer tab.$\n$\nTo work in your browser instead, choose Sheetminer in the Start menu. The examples and Sheetminer Doctor are there too."
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

Var Earlier
Var Status
Var Said

; A silent run has no other way to say why.
!macro Tell text
  FileOpen $9 "$TEMP\Sheetminer-Setup.log" w
  FileWriteUTF16LE /BOM $9 "${text}"
  FileClose $9
  MessageBox MB_OK|MB_ICONEXCLAMATION "${text}" /SD IDOK
!macroend

!macro GiveUp code text
  !insertmacro Tell "${text}"
  SetErrorLevel ${code}
  Abort
!macroend

!macro Python folder action
  nsExec::ExecToStack '"${folder}\python.exe" -I -m sheetminer.excel.desktop ${action}'
  Pop $Status
  Pop $Said
!macroend

; An antivirus program or the indexer holds new files for a while, and their folder cannot be renamed until it lets go.
!macro Move from to
  ${For} $8 1 60
    ClearErrors
    Rename "${from}" "${to}"
    ${IfNot} ${Errors}
      ${Break}
    ${EndIf}
    Sleep 500
    SetErrors
  ${Next}
!macroend

!macro Restore
  ${If} ${FileExists} "${RUNTIME}.old"
  ${AndIfNot} ${FileExists} "${RUNTIME}"
    !insertmacro Move "${RUNTIME}.old" "${RUNTIME}"
  ${EndIf}
!macroend

!macro WaitUntilClosed
  ${Do}
    StrCpy $Said ""
    ${If} ${FileExists} "${RUNTIME}\python.exe"
      ClearErrors
      FileOpen $0 "${RUNTIME}\python.exe" a ; Windows refuses this while the program runs.
      ${If} ${Errors}
        StrCpy $Said "Sheetminer is running. Close its windows"
      ${EndIf}
      FileClose $0
    ${EndIf}
    FindWindow $0 XLMAIN
    ${If} $0 <> 0
      StrCpy $Said "Excel is open. Save your work and close it"
    ${EndIf}
    ${If} $Said == ""
      ${Break}
    ${EndIf}
    ${IfNot} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "$Said, then press Retry." /SD IDCANCEL IDRETRY`
      !insertmacro GiveUp ${IN_USE} "$Said, then run this again. Nothing has been changed."
    ${EndIf}
  ${Loop}
!macroend

Function .onInit
  ReadRegStr $Earlier HKCU "${APPS}" InstallLocation
  ${If} ${FileExists} "$Earlier\Uninstall.exe"
    StrCpy $INSTDIR $Earlier
  ${Else}
    StrCpy $Earlier ""
  ${EndIf}
FunctionEnd

Function SkipOnUpgrade
  ${If} $Earlier != ""
    Abort
  ${EndIf}
FunctionEnd

Function .onInstFailed
  SetOutPath $TEMP
  RMDir /r "${RUNTIME}.new"
  RMDir $INSTDIR
FunctionEnd

; The new version is unpacked and tried beside the old one, which is dropped only once the add-in is in place.
Section
  !insertmacro WaitUntilClosed
  !insertmacro Restore ; After a power cut between the two renames below.
  RMDir /r "${RUNTIME}.new"
  RMDir /r "${RUNTIME}.old"
  SetOutPath "${RUNTIME}.new"
  File /r "${WORK}/runtime/*"
  SetOutPath $INSTDIR

  DetailPrint "Trying the new version. This can take a minute."
  !insertmacro Python "${RUNTIME}.new" check
  ${If} $Status != 0
    !insertmacro GiveUp ${FAILED} "Sheetminer does not run on this computer, so nothing has been changed. An antivirus program or a policy may have stopped it.$\n$\n$Said"
  ${EndIf}

  !insertmacro WaitUntilClosed
  ClearErrors
  ${If} ${FileExists} "${RUNTIME}"
    !insertmacro Move "${RUNTIME}" "${RUNTIME}.old"
  ${EndIf}
  ${IfNot} ${Errors}
    !insertmacro Move "${RUNTIME}.new" "${RUNTIME}"
  ${EndIf}
  ${If} ${Errors}
    !insertmacro Restore
    !insertmacro GiveUp ${IN_USE} "Another program is using $INSTDIR, so nothing has been changed. Try again in a minute."
  ${EndIf}

  DetailPrint "Adding Sheetminer to Excel."
  !insertmacro Python "${RUNTIME}" install
  ${If} $Status == ${WITHOUT_ADD_IN}
    !insertmacro Tell "$Said"
    SetErrorLevel ${WITHOUT_ADD_IN}
  ${ElseIf} $Status != 0
    !insertmacro Move "${RUNTIME}" "${RUNTIME}.new"
    !insertmacro Restore
    !insertmacro GiveUp ${FAILED} "Sheetminer could not be installed. Any earlier version is still there.$\n$\n$Said"
  ${EndIf}
  RMDir /r "${RUNTIME}.old"

  SetOutPath "$INSTDIR\bin"
  File "${WORK}/sheetminer.exe"
  WriteUninstaller "$INSTDIR\Uninstall.exe"
  CreateDirectory "${MENU}"
  SetOutPath $PROFILE ; Where the shortcuts start.
  CreateShortcut "${MENU}\Sheetminer.lnk" "$INSTDIR\bin\sheetminer.exe" app
  CreateShortcut "${MENU}\Sheetminer Doctor.lnk" "$SYSDIR\cmd.exe" '/s /k ""$INSTDIR\bin\sheetminer.exe" addin doctor"'
  CreateShortcut "${MENU}\Sheetminer Examples.lnk" "$INSTDIR\Examples"
  WriteRegStr HKCU "${APPS}" DisplayName Sheetminer
  WriteRegStr HKCU "${APPS}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${APPS}" InstallLocation $INSTDIR
  WriteRegStr HKCU "${APPS}" UninstallString '"$INSTDIR\Uninstall.exe"'
  WriteRegStr HKCU "${APPS}" QuietUninstallString '"$INSTDIR\Uninstall.exe" /S'
  WriteRegDWORD HKCU "${APPS}" EstimatedSize ${KILOBYTES}
  WriteRegDWORD HKCU "${APPS}" NoModify 1
  WriteRegDWORD HKCU "${APPS}" NoRepair 1
SectionEnd

Section Uninstall
  !insertmacro WaitUntilClosed
  SetOutPath $TEMP
  !insertmacro Python "${RUNTIME}" uninstall
  ${If} $Status != 0 ; A Python that is broken must not leave Excel with a dead tab.
    Delete "$APPDATA\Microsoft\Excel\XLSTART\Sheetminer.xlam"
  ${EndIf}
  RMDir /r "${RUNTIME}"
  RMDir /r "${RUNTIME}.new"
  RMDir /r "${RUNTIME}.old"
  Delete "$INSTDIR\bin\sheetminer.exe"
  Delete "$INSTDIR\Uninstall.exe"
  Delete "${MENU}\Sheetminer.lnk"
  Delete "${MENU}\Sheetminer Doctor.lnk"
  Delete "${MENU}\Sheetminer Examples.lnk"
  ; Without /r, a folder goes only if nothing of the user's is in it.
  RMDir "${MENU}"
  RMDir "$INSTDIR\bin"
  RMDir "$INSTDIR\Examples"
  RMDir $INSTDIR
  DeleteRegKey HKCU "${APPS}"
SectionEnd
