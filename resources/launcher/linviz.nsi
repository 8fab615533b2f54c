; The Windows installer, for one user and without administrator rights.
; tools/installer.py defines the names in capitals that are not defined here.

Target ${PROCESSOR}-unicode
SetCompressor /SOLID lzma
ManifestDPIAware true
RequestExecutionLevel user

!include LogicLib.nsh
!include MUI2.nsh

!define ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\linviz"
!define CLASSES "Software\Classes"
!define FILE_TYPE "linviz.experiment"
!define PROGRAM "$INSTDIR\linviz.exe"
!define UNINSTALLER "$INSTDIR\uninstall.exe"

Name "linviz"
BrandingText "linviz ${VERSION}"
OutFile "${OUTPUT}"
; The user's work is elsewhere, in $LOCALAPPDATA\linviz, which this script never touches.
InstallDir "$LOCALAPPDATA\Programs\linviz"
InstallDirRegKey HKCU "${ENTRY}" InstallLocation

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_WELCOMEPAGE_TEXT "This installs linviz ${VERSION} for you alone, and adds it to the \
  Start menu. It needs no administrator rights.$\n$\nAny other version is replaced. Your work \
  and your settings stay."
!define MUI_FINISHPAGE_RUN "${PROGRAM}"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "This removes the program. Your experiments stay, and so do \
  your settings, downloads and automatically saved work, in $LOCALAPPDATA\linviz."
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; Windows lets nobody write to a program while it runs.
!macro WaitUntilClosed FILE
  ${DoWhile} ${FileExists} "$INSTDIR\${FILE}"
    ClearErrors
    FileOpen $0 "$INSTDIR\${FILE}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${IfNot} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION \
        "linviz is running. Close it, then choose Retry." /SD IDCANCEL IDRETRY`
      Abort "Nothing was changed, because linviz is running."
    ${EndIf}
  ${Loop}
!macroend

!macro AnnounceFileTypes
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)" ; SHCNE_ASSOCCHANGED
!macroend

Section Install
  !insertmacro WaitUntilClosed linviz.exe
  !insertmacro WaitUntilClosed linviz-cli.exe
  ; Only the installed version knows its files. With _?=, its uninstaller can be waited for.
  ${If} ${FileExists} "${UNINSTALLER}"
    ExecWait '"${UNINSTALLER}" /S _?=$INSTDIR'
  ${EndIf}

  ; The uninstaller comes first, so that an installation that is cut short can be removed.
  SetOutPath "$INSTDIR"
  WriteUninstaller "${UNINSTALLER}"
  WriteRegStr HKCU "${ENTRY}" DisplayName "linviz"
  WriteRegStr HKCU "${ENTRY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${ENTRY}" DisplayIcon "${PROGRAM}"
  WriteRegStr HKCU "${ENTRY}" InstallLocation "$INSTDIR"
  WriteRegStr HKCU "${ENTRY}" UninstallString '"${UNINSTALLER}"'
  WriteRegStr HKCU "${ENTRY}" QuietUninstallString '"${UNINSTALLER}" /S'
  WriteRegDWORD HKCU "${ENTRY}" EstimatedSize ${KILOBYTES}
  WriteRegDWORD HKCU "${ENTRY}" NoModify 1
  WriteRegDWORD HKCU "${ENTRY}" NoRepair 1
  File /r "${APP_FILES}"

  ; The shortcut starts linviz in this folder, so that nothing is saved beside the program.
  SetOutPath "$DOCUMENTS"
  CreateShortcut "$SMPROGRAMS\linviz.lnk" "${PROGRAM}"

  WriteRegStr HKCU "${CLASSES}\.linviz" "" "${FILE_TYPE}"
  WriteRegStr HKCU "${CLASSES}\${FILE_TYPE}" "" "linviz experiment"
  WriteRegStr HKCU "${CLASSES}\${FILE_TYPE}\DefaultIcon" "" "${PROGRAM},0"
  WriteRegStr HKCU "${CLASSES}\${FILE_TYPE}\shell\open\command" "" '"${PROGRAM}" "%1"'
  !insertmacro AnnounceFileTypes
SectionEnd

Section Uninstall
  !insertmacro WaitUntilClosed linviz.exe
  !insertmacro WaitUntilClosed linviz-cli.exe
  !include "${REMOVALS}"
  Delete "${UNINSTALLER}"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\linviz.lnk"

  ReadRegStr $0 HKCU "${CLASSES}\.linviz" ""
  ${If} $0 == "${FILE_TYPE}" ; Another program may have taken the extension over.
    DeleteRegValue HKCU "${CLASSES}\.linviz" ""
    DeleteRegKey /ifempty HKCU "${CLASSES}\.linviz"
  ${EndIf}
  DeleteRegKey HKCU "${CLASSES}\${FILE_TYPE}"
  DeleteRegKey HKCU "${ENTRY}"
  !insertmacro AnnounceFileTypes
SectionEnd
