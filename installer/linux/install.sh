#!/bin/sh
# Installs tlpdesk for this user: the program, a menu entry, the .tlp file type and the command.
# With --remove it takes them away again. Projects and settings are never touched.
set -eu

here=$(cd "$(dirname "$0")" && pwd -P)
data=${XDG_DATA_HOME:-$HOME/.local/share}
home=$HOME/.local/lib/tlpdesk
command=$HOME/.local/bin/tlpdesk
entry=$data/applications/tlpdesk.desktop
icon=$data/icons/hicolor/scalable/apps/tlpdesk.svg
type=$data/mime/packages/tlpdesk.xml

add() {
    for file in "$home" "$command" "$entry" "$icon" "$type"; do mkdir -p "${file%/*}"; done
    # An earlier version goes only once the new one is whole.
    trap 'rm -rf "$home.part"' EXIT
    rm -rf "$home.part"
    cp -RP "$here" "$home.part" || { chmod -R u+w "$home.part"; exit 1; }
    chmod -R u+w "$home.part"
    rm -rf "$home"
    mv "$home.part" "$home"
    ln -sf "$home/tlpdesk" "$command"
    cp "$home/tlpdesk.svg" "$icon"
    cp "$home/tlpdesk.xml" "$type"
    # A desktop entry escapes its command twice: as an argument, and then as a string.
    program=$(printf %s "$home/tlpdesk" | sed -e 's/["`$\\]/\\&/g' -e 's/\\/\\\\/g' -e 's/%/%%/g')
    {
        grep -v '^Exec=' "$home/tlpdesk.desktop"
        printf 'Exec="%s" open %%f\n' "$program"
    } >"$entry"
    echo "tlpdesk is in the applications menu. Its command is $command"
}

case ${1-} in
"") add ;;
--remove)
    rm -rf "$home"
    rm -f "$command" "$entry" "$icon" "$type"
    echo "tlpdesk is removed. Your projects and settings are where they were."
    ;;
*)
    echo "Usage: $0 [--remove]" >&2
    exit 2
    ;;
esac

refresh() { if [ -d "$2" ] && command -v "$1" >/dev/null; then "$1" "$2" >/dev/null 2>&1; fi; }
refresh update-mime-database "$data/mime"
refresh update-desktop-database "$data/applications"
