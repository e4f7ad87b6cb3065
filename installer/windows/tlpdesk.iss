; Inno Setup 6.3's recipe for the Windows installer. It has not been run.
; It packs dist\tlpdesk, and installs for one user, so it needs no administrator.

#define Bundle "..\..\dist\tlpdesk"
#define Window "{app}\tlpdesk-window.exe"
#ifndef Version
  #error Pass the version, as in: iscc /DVersion=0.1.0 installer\windows\tlpdesk.iss
#endif

[Setup]
AppId=tlpdesk
AppName=tlpdesk
AppVersion={#Version}
DefaultDirName={autopf}\tlpdesk
DisableProgramGroupPage=yes
PrivilegesRequired=lowest
PrivilegesRequiredOverridesAllowed=dialog
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
MinVersion=10.0.17763
ChangesAssociations=yes
SetupIconFile=..\..\build\tlpdesk\tlpdesk.ico
UninstallDisplayIcon={#Window}
OutputDir=..\..\dist
OutputBaseFilename=tlpdesk-{#Version}-setup
SolidCompression=yes
WizardStyle=modern

[Tasks]
Name: desktopicon; Description: "{cm:CreateDesktopIcon}"; Flags: unchecked

[InstallDelete]
; An earlier version's libraries would be loaded along with the new ones.
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "{#Bundle}\*"; DestDir: "{app}"; Flags: ignoreversion recursesubdirs

[Icons]
Name: "{autoprograms}\tlpdesk"; Filename: "{#Window}"
Name: "{autodesktop}\tlpdesk"; Filename: "{#Window}"; Tasks: desktopicon

[Registry]
Root: HKA; Subkey: "Software\Classes\.tlp"; ValueType: string; ValueData: "tlpdesk.project"; Flags: uninsdeletevalue
Root: HKA; Subkey: "Software\Classes\tlpdesk.project"; ValueType: string; ValueData: "tlpdesk project"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\tlpdesk.project\DefaultIcon"; ValueType: string; ValueData: "{#Window},0"
Root: HKA; Subkey: "Software\Classes\tlpdesk.project\shell\open\command"; ValueType: string; ValueData: """{#Window}"" open ""%1"""

[Run]
Filename: "{#Window}"; Description: "{cm:LaunchProgram,tlpdesk}"; Flags: nowait postinstall skipifsilent
