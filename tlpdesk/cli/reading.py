"""The options that say how to read a file, which every command with a SOURCE or FILE shares."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, signature
from typing import Annotated, Any, Literal

from typer import Option

from tlpdesk.formats.inputs import ReadOptions
from tlpdesk.i18n import _

_FORMAT = _("How to read the file, such as lines, segmented or doccano. Normally it is recognised.")
# By their names in ReadOptions.
_OPTIONS: dict[str, tuple[Any, str]] = {
    "encoding": (str, _("Such as utf-8, gb18030 or big5. Normally it is recognised.")),
    "sheet": (str, _("The sheet of a spreadsheet.")),
    "text_column": (list[str], _("The column that holds the text. Repeat it to join several.")),
    "id_column": (str, _('The column that holds ids: normally "id", or "" for none.')),
    "offsets": (
        Literal["code-points", "utf-16"],
        _("For doccano: utf-16 if labelled by mouse, code-points if by script."),
    ),
}


def with_reading(command: Callable[..., None]) -> Callable[..., None]:
    """Put these options in the place of a command's parameter `reading`, if it has one. Where the
    command has a --format of its own, for what it writes, only --input-format is for reading."""
    own = dict(signature(command).parameters)
    if own.pop("reading", None) is None:
        return command
    flags = ["--input-format"] if "format" in own else ["--format", "--input-format"]
    options = {"input_format": Annotated[str | None, Option(*flags, help=_FORMAT)]} | {
        name: Annotated[kind | None, Option(help=words)] for name, (kind, words) in _OPTIONS.items()
    }
    added = [
        Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in options.items()
    ]

    @wraps(command, assigned=("__name__",))
    def run(input_format: str | None, **given: Any) -> None:
        reading = ReadOptions(input_format, **{name: given.pop(name) for name in _OPTIONS})
        command(reading=reading, **given)

    parameters = [*own.values(), *added]
    run.__signature__ = signature(command).replace(parameters=parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
