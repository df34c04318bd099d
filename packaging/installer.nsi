; A per-user installer of the folder that build.py makes: makensis -DVERSION=1.2.3 packaging/installer.nsi
!ifndef NSIS_WIN32_MAKENSIS
    Target amd64-unicode ; so that it runs on a Wine with no 32-bit half
!endif
Unicode true
!include LogicLib.nsh
!include MUI2.nsh

!define NAME "Descent Lab"
!define BUILT "..\build\windows"
!define PROGRAM "$INSTDIR\${NAME}.exe"
!define ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\DescentLab"
!define KIND "DescentLab.Experiment"

Name "${NAME}"
OutFile "..\dist\DescentLab-${VERSION}-setup.exe"
InstallDir "$LOCALAPPDATA\Programs\${NAME}"
InstallDirRegKey HKCU "${ENTRY}" "InstallLocation"
RequestExecutionLevel user
ManifestDPIAware true
SetCompressor /SOLID lzma
BrandingText "${NAME} ${VERSION}"
VIProductVersion "${VERSION}.0"
VIAddVersionKey "ProductName" "${NAME}"
VIAddVersionKey "FileDescription" "${NAME} setup"
VIAddVersionKey "FileVersion" "${VERSION}"

!define MUI_ICON "${BUILT}\app.ico"
!define MUI_UNICON "${BUILT}\app.ico"
!define MUI_FINISHPAGE_RUN "${PROGRAM}"
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
; Windows' own language chooses between them.
!insertmacro MUI_LANGUAGE English
!insertmacro MUI_LANGUAGE SimpChinese

LangString Running ${LANG_ENGLISH} "${NAME} is running. Save your work and close it, then press Retry."
LangString Running ${LANG_SIMPCHINESE} "${NAME} 正在运行。请先保存并关闭它，再单击“重试”。"
LangString Shared ${LANG_ENGLISH} "That folder holds another program. Choose an empty one."
LangString Shared ${LANG_SIMPCHINESE} "该文件夹中已有其他程序。请选择一个空文件夹。"
LangString Experiment ${LANG_ENGLISH} "${NAME} experiment"
LangString Experiment ${LANG_SIMPCHINESE} "${NAME} 实验"

; A program that is running cannot be opened for writing.
!macro WaitUntilClosed file
    ${DoWhile} ${FileExists} "${file}"
        ClearErrors
        FileOpen $0 "${file}" a
        ${IfNot} ${Errors}
            FileClose $0
            ${Break}
        ${EndIf}
        ${If} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "$(Running)" /SD IDCANCEL IDCANCEL`
            SetErrorLevel 2
            Quit
        ${EndIf}
    ${Loop}
!macroend

; Only what was installed: the user may have saved files of their own here.
!macro RemoveProgram
    !insertmacro WaitUntilClosed "${PROGRAM}"
    !insertmacro WaitUntilClosed "$INSTDIR\descent-lab.exe"
    RMDir /r "$INSTDIR\_internal"
    RMDir /r "$INSTDIR\licences"
    Delete "${PROGRAM}"
    Delete "$INSTDIR\descent-lab.exe"
!macroend

Section
    ${If} ${FileExists} "$INSTDIR\descent-lab.exe"
    ${OrIf} ${FileExists} "$INSTDIR\_internal\resources\lessons\*.*"
        !insertmacro RemoveProgram
    ${ElseIf} ${FileExists} "$INSTDIR\_internal\*.*"
    ${OrIf} ${FileExists} "$INSTDIR\licences\*.*"
        MessageBox MB_OK|MB_ICONSTOP "$(Shared)" /SD IDOK
        Abort
    ${EndIf}
    SetOutPath "$INSTDIR"
    File /r "${BUILT}\DescentLab\*"
    WriteUninstaller "$INSTDIR\uninstall.exe"
    CreateShortcut "$SMPROGRAMS\${NAME}.lnk" "${PROGRAM}"

    WriteRegStr HKCU "Software\Classes\.descent" "" "${KIND}"
    WriteRegStr HKCU "Software\Classes\${KIND}" "" "$(Experiment)"
    WriteRegStr HKCU "Software\Classes\${KIND}\DefaultIcon" "" "${PROGRAM},0"
    WriteRegStr HKCU "Software\Classes\${KIND}\shell\open\command" "" '"${PROGRAM}" "%1"'
    System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"

    WriteRegStr HKCU "${ENTRY}" "DisplayName" "${NAME}"
    WriteRegStr HKCU "${ENTRY}" "DisplayVersion" "${VERSION}"
    WriteRegStr HKCU "${ENTRY}" "DisplayIcon" "${PROGRAM}"
    WriteRegStr HKCU "${ENTRY}" "InstallLocation" "$INSTDIR"
    WriteRegStr HKCU "${ENTRY}" "UninstallString" '"$INSTDIR\uninstall.exe"'
    WriteRegDWORD HKCU "${ENTRY}" "NoModify" 1
    WriteRegDWORD HKCU "${ENTRY}" "NoRepair" 1
SectionEnd

Section Uninstall
    !insertmacro RemoveProgram
    Delete "$INSTDIR\uninstall.exe"
    RMDir "$INSTDIR"
    Delete "$SMPROGRAMS\${NAME}.lnk"
    ReadRegStr $0 HKCU "Software\Classes\.descent" ""
    ${If} $0 == "${KIND}"
        DeleteRegKey HKCU "Software\Classes\.descent"
    ${EndIf}
    DeleteRegKey HKCU "Software\Classes\${KIND}"
    DeleteRegKey HKCU "${ENTRY}"
    System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
SectionEnd
