"""A format that can be read: one row of the table of readers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from tlpdesk.corpus.record import Record
from tlpdesk.formats.inputs import InputFile


@dataclass(frozen=True)
class Reader:
    """Where formats share a suffix, `recognises` tells from the start of a file, or from a folder's
    names, whether it is in this one. A `binary` format has no single text encoding."""

    name: str
    title: str
    suffixes: tuple[str, ...]
    read: Callable[[InputFile], Iterator[Record]]
    recognises: Callable[[InputFile], bool] | None = None
    binary: bool = False
