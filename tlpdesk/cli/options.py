"""The arguments and options that several commands share."""

import sys
from collections.abc import Iterable
from glob import escape, glob
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from tlpdesk.i18n import _

ProjectPath = Annotated[
    str, Argument(metavar="PROJECT", help=_("A .tlp file, or a postgresql:// URL."))
]
SourcePath = Annotated[
    str, Argument(metavar="SOURCE", help=_("A project, or any file that import reads."))
]
ModelPath = Annotated[Path, Argument(metavar="MODEL", help=_("A model file."))]
Part = Annotated[
    Literal["train", "dev", "test"] | None, Option(help=_("Use only this side of the 8:1:1 split."))
]
Changed = Annotated[
    Literal["keep", "replace", "add"] | None,
    Option(help=_("Where a document has changed: keep the old, replace it, or add the new.")),
]
Json = Annotated[bool, Option("--json", help=_("Print JSON."))]


def expanded(names: Iterable[str | Path]) -> list[str]:
    """Windows's shells leave * and ? to the program. Brackets are only part of a name there."""
    if sys.platform != "win32":
        return list(map(str, names))
    return [
        found
        for name in map(str, names)
        for found in sorted(glob(name.replace("[", escape("[")))) or [name]  # noqa: PTH207
    ]
