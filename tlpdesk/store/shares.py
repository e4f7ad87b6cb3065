"""Keeps a project file on a network share to one PC at a time.

SQLite's write-ahead log is safe only among processes that share memory, which those of two PCs do
not. So a PC that opens the project leaves its name in a file beside it, and others stay out.
"""

import platform
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from tlpdesk.errors import UserError, file_errors
from tlpdesk.i18n import _

_REMOTE = re.compile(
    r"nfs4?|cifs|smb3|smbfs|afpfs|webdav|davfs|afs|9p|ceph|lustre|vboxsf|virtiofs|prl_fs"
    r"|fuse\.(sshfs|gvfsd-fuse|kio-fuse|rclone|glusterfs|vmhgfs-fuse)"
)


def _mounts() -> dict[Path, str]:
    """The kind of file system at each mount point."""
    if sys.platform == "darwin":
        listed = subprocess.run(["/sbin/mount"], capture_output=True, errors="replace").stdout
        found = re.findall(r" on (/.*) \((\w+)", listed)
    else:
        listed = Path("/proc/self/mounts").read_text("utf-8", "surrogateescape")
        found = re.findall(r"(?m)^\S+ (\S+) (\S+)", listed)
    return {Path(point.replace(r"\040", " ")): kind for point, kind in found}


def is_on_share(path: Path) -> bool:
    """`path` is resolved, which on Windows turns a mapped drive into \\\\server\\share."""
    if sys.platform == "win32":
        return path.drive.startswith("\\\\")
    with suppress(OSError):  # Some containers do not list their mounts.
        mounts = _mounts()
        return bool(_REMOTE.fullmatch(next((mounts[p] for p in path.parents if p in mounts), "")))
    return False


def _marker(path: Path) -> Path:
    return Path(f"{path}-pc")


def refuse_claimed(path: Path) -> None:
    marker = _marker(path)
    with file_errors(marker), suppress(FileNotFoundError):
        if (holder := marker.read_text("utf-8", "replace")) != platform.node():
            raise UserError(
                _(
                    "{path} is on a network share, and the PC “{pc}” has it open. Two PCs at once "
                    "would damage it, so close it there first. If that PC is switched off, delete "
                    "{marker}."
                ).format(path=path, pc=holder, marker=marker.name)
            )


def claim(path: Path) -> None:
    with file_errors(path), suppress(FileExistsError):
        marker = _marker(path).open("x", encoding="utf-8")
        try:
            with marker:
                marker.write(platform.node())
        except OSError:
            release(path)
            raise
    refuse_claimed(path)


def release(path: Path) -> None:
    with suppress(OSError):
        _marker(path).unlink()
