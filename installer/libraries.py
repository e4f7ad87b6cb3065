"""Which installed libraries belong in the bundle, and their licence notices."""

import re
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.metadata import Distribution, distribution, packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

PRODUCT = "tlpdesk[encoder,postgres]"
# torch asks for setuptools only to compile extensions, and hf-xet only speeds downloads up.
_UNUSED = {"setuptools", "hf-xet"}
_LICENCE_FILE = re.compile(r"(^|/)(licen[cs]es?|copying|notice)[^/]*(/|$)", re.IGNORECASE)
_COPYLEFT = re.compile(r"\bA?GPL|GNU (Affero )?General Public")


def required(root: str = PRODUCT) -> dict[str, Distribution]:
    """`root`, and all that it requires on this system, by name."""
    found: dict[str, Distribution] = {}
    seen: set[tuple[str, str]] = set()
    waiting = [Requirement(root)]
    while waiting:
        wanted = waiting.pop()
        name = canonicalize_name(wanted.name)
        for extra in ("", *wanted.extras):
            if name in _UNUSED or (name, extra) in seen:
                continue
            seen.add((name, extra))
            found[name] = distribution(name)
            needs = map(Requirement, found[name].requires or ())
            waiting += (n for n in needs if not n.marker or n.marker.evaluate({"extra": extra}))
    return dict(sorted(found.items()))


def strangers(bundled: Iterable[str]) -> list[str]:
    """The installed modules that no bundled library owns. Optional imports would pull them in."""
    names = set(bundled)
    return sorted(
        module
        for module, owners in packages_distributions().items()
        if module.isidentifier() and names.isdisjoint(map(canonicalize_name, owners))
    )


def licence(library: Distribution) -> str:
    """The name of its licence, from the most exact field that it fills in."""
    fields = library.metadata
    classifiers = (
        re.fullmatch(r"License :: .+ :: (.+)", c) for c in fields.get_all("Classifier", [])
    )
    return (
        fields.get("License-Expression")
        or " OR ".join(named[1] for named in classifiers if named)
        or fields.get("License", "").strip().partition("\n")[0]
    )


def is_allowed(terms: str) -> bool:
    """Whether it is known, and can be taken without the GPL or the AGPL."""
    choices = [terms] if " AND " in terms else terms.split(" OR ")
    return any(choice and not _COPYLEFT.search(choice) for choice in choices)


def refuse_unfit(libraries: dict[str, Distribution]) -> None:
    if any(name.startswith("nvidia-") for name in libraries):
        sys.exit("This torch brings several GB of CUDA. Install its CPU build, and build again.")
    for name, library in libraries.items():
        if name != "tlpdesk" and not is_allowed(terms := licence(library)):
            sys.exit(f"{name} cannot be bundled. Its licence is: {terms or 'not stated'}")


def _section(title: str, texts: Iterable[str]) -> str:
    return "\n\n".join((f"{'=' * 100}\n{title}\n{'=' * 100}", *dict.fromkeys(texts)))


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace").strip()


def _texts(library: Distribution) -> Iterator[str]:
    fields = library.metadata
    links = [*fields.get_all("Home-page", []), *fields.get_all("Project-URL", [])]
    yield "\n".join((f"Licence: {licence(library)}", *links))
    for file in library.files or ():
        if _LICENCE_FILE.search(file.as_posix()) and file.suffix not in (".py", ".pyc"):
            yield _read(Path(str(file.locate())))


def _debian_notice(library: Path) -> tuple[str, Path]:
    query = ["dpkg-query", "--search", f"*/{library.resolve().name}"]
    owner = subprocess.run(query, capture_output=True, text=True, check=True).stdout.split(":")[0]
    return owner, Path("/usr/share/doc", owner, "copyright")


def notices(libraries: dict[str, Distribution], system: Iterable[Path]) -> str:
    """`system` holds the shared libraries that were taken from Debian's packages."""
    places = (sysconfig.get_path("stdlib"), sys.base_prefix)
    python = next(file for place in places if (file := Path(place, "LICENSE.txt")).exists())
    sections = [_section(f"Python {sys.version.split()[0]}", [_read(python)])]
    for name, library in (libraries | {"pyinstaller": distribution("pyinstaller")}).items():
        if name != "tlpdesk":
            sections.append(_section(f"{library.name} {library.version}", _texts(library)))
    for owner, file in sorted(set(map(_debian_notice, system))):
        sections.append(_section(owner, [_read(file)]))
    return "\n\n\n".join(("tlpdesk includes the software below, on these terms.", *sections)) + "\n"
