"""Reads brat: a .ann file beside its .txt, a folder of such pairs, or a folder per annotator."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

import msgspec
from msgspec import Struct

from tlpdesk.corpus.annotation import Annotation, Range, Span, State
from tlpdesk.corpus.record import Record
from tlpdesk.corpus.resolution import GOLD
from tlpdesk.errors import file_errors
from tlpdesk.formats.inputs import InputFile, ReadOptions
from tlpdesk.formats.tools import bundles
from tlpdesk.formats.tools.losses import Loss, Losses
from tlpdesk.formats.tools.marks import NEGATIONS, Layer, Marks, layered, sentences
from tlpdesk.i18n import _

CONFIG = "annotation.conf"
NAMES_MARK = "# tlpdesk: "

# Each kind of line, by the first character of its id. Group 1 is the id.
_LINES = {
    "T": re.compile(r"(\S+)\t(\S+) (\d{1,12} \d{1,12}(?:;\d{1,12} \d{1,12})*)(?:\t(.*)|\s*)"),
    "R": re.compile(r"(\S+)\t(\S+) +([^\s:]+:\S+) +([^\s:]+:\S+)\s*"),
    "E": re.compile(r"(\S+)\t\S+:(\S+)((?: +\S+:\S+)*)\s*"),
    "*": re.compile(r"(\S+)\t(\S+)((?: +\S+)+)\s*"),
    "#": re.compile(r"(\S+)\t\S+ (\S+)(?:\t(.*)|\s*)"),
    "N": re.compile(r"(\S+)\t.*"),
    **dict.fromkeys("AM", re.compile(r"(\S+)\t(\S+) (\S+) *(.*?)\s*")),
}

# A document's .ann files, by annotator.
_Copies = dict[str | None, Path]


class Names(Struct, omit_defaults=True):
    """What our own export had to rename, as it notes in a comment of its annotation.conf."""

    labels: dict[str, str] = {}
    documents: dict[str, str] = {}
    annotators: dict[str, str] = {}
    is_team: bool = False


@dataclass
class _Mention:
    line: int
    label: str
    pieces: list[Range]
    quote: str


@dataclass
class _Standoff:
    """One .ann file as written: everything goes by its id. A link is (id, head, tail, label)."""

    mentions: dict[str, _Mention] = field(default_factory=dict)
    triggers: dict[str, str] = field(default_factory=dict)
    links: list[tuple[str, str, str, str]] = field(default_factory=list)
    negated: set[str] = field(default_factory=set)
    notes: list[tuple[str, str]] = field(default_factory=list)


def is_brat(file: InputFile) -> bool:
    return bool(bundles.ending(bundles.names_in(file), (".ann",)))


@bundles.also_zipped
def read_brat(file: InputFile) -> Iterator[Record]:
    """brat needs an .ann file for every text, so an empty one says that no work was done."""
    lost, names = Losses(), _names(file.path)
    for name, copies in _documents(file, names, lost).items():
        text = None
        layers = {}
        for folder, path in copies.items():
            source = InputFile(path, file.options)
            standoff = _parse(source, lost)
            beside = _beside(source)
            own = _read(beside)
            if text not in (None, own):
                raise beside.error(
                    _("The annotators' copies of this text differ. Give each the same text.")
                )
            text = own
            _align(source, beside, text, list(standoff.mentions.values()))
            annotator = None if folder in (None, GOLD) else names.annotators.get(folder, folder)
            layers[Layer(annotator)] = _annotation(standoff, text, names, lost)
        if text and text.strip():
            lost[Loss.UNMARKED] += not any(layer.spans for layer in layers.values())
            ranges = sentences(text) or [(0, len(text))]
            yield from layered(names.documents.get(name, name), text, ranges, layers)
        else:
            lost[Loss.BLANK] += 1
    lost.report(file)


def _names(path: Path) -> Names:
    """brat looks for its configuration in the folders above a document too."""
    folder = path.absolute() if path.is_dir() else path.absolute().parent
    for config in (folder / CONFIG, folder.parent / CONFIG):
        if config.is_file():
            first = _read(InputFile(config)).partition("\n")[0]
            with suppress(msgspec.DecodeError, RecursionError):
                names = msgspec.json.decode(first.removeprefix(NAMES_MARK), type=Names)
                names.is_team &= config.parent == folder
                return names
    return Names()


def _documents(file: InputFile, names: Names, lost: Losses) -> dict[str, _Copies]:
    folder = file.path
    if not folder.is_dir():
        return {folder.stem: {None: folder.with_suffix(".ann") if _is_text(folder) else folder}}
    visible = [Path(path) for path in bundles.listing(file)]
    stems = [path.with_suffix("") for path in visible if path.suffix == ".ann"]
    if not stems:
        raise file.error(_("There is no .ann file in this folder. Choose brat's data folder."))
    texts = {path.with_suffix("") for path in visible if _is_text(path)}
    if not file.folder:  # Otherwise the reader of that folder takes them.
        lost[Loss.TEXTS] = len(texts - set(stems))
        lost[Loss.FILES] = sum(path.suffix not in (".ann", ".txt", ".conf") for path in visible)
    paths = {stem: folder / f"{stem}.ann" for stem in stems}
    if team := _by_annotator(paths, file.options, is_known=names.is_team):
        people = sorted({str(annotator) for copies in team.values() for annotator in copies})
        file.notice(_("Each folder is an annotator: {names}.").format(names=", ".join(people)))
        return team
    return {stem.as_posix(): {None: path} for stem, path in paths.items()}


def _is_text(path: Path) -> bool:
    return path.suffix == ".txt"


def _by_annotator(
    paths: dict[Path, Path], options: ReadOptions, *, is_known: bool
) -> dict[str, _Copies]:
    """Where the paths first part ways, the folders are annotators if they share documents. Names
    alone do not tell: every collection may number its own documents from 1."""
    depth = 0
    while all(len(name.parts) > depth + 1 for name in paths):
        if is_known or len({name.parts[depth] for name in paths}) > 1:
            break
        depth += 1
    else:
        return {}
    documents: dict[str, _Copies] = defaultdict(dict)
    for name, path in paths.items():
        documents["/".join(name.parts[depth + 1 :])][name.parts[depth]] = path
    alike = []
    for copies in documents.values():
        if len(copies) > 1 and not is_known:
            files = [path.with_suffix(".txt") for path in copies.values()]
            texts = {_read(InputFile(path, options)) for path in files if path.is_file()}
            alike.append(len(texts) < len(copies))
    return dict(sorted(documents.items())) if is_known or 2 * sum(alike) > len(alike) else {}


def _read(file: InputFile) -> str:
    with file.open() as stream:
        return stream.read()


def _beside(source: InputFile) -> InputFile:
    path = source.path.with_suffix(".txt")
    if not path.is_file():
        raise source.error(
            _("Its text is missing. Put {name} in the same folder.").format(name=path.name)
        )
    return InputFile(path, source.options)


def _parse(source: InputFile, lost: Losses) -> _Standoff:
    found = _Standoff()
    for number, line in enumerate(_read(source).split("\n"), 1):
        if not line.strip():
            continue
        kind = line[0]
        if not (match := kind in _LINES and _LINES[kind].fullmatch(line)):
            raise source.error(
                _(
                    "Expected a brat line such as “T1<tab>Item 0 4<tab>pump”, but it is “{line}”."
                ).format(line=line.strip()[:80]),
                number,
            )
        name, *cells = match.groups("")
        if kind == "T":
            if name in found.mentions:
                raise source.error(
                    _("The id {name} is used twice. Renumber one.").format(name=name), number
                )
            pieces = [(int(a), int(b)) for a, b in map(str.split, cells[1].split(";"))]
            found.mentions[name] = _Mention(number, cells[0], pieces, cells[2])
        elif kind == "R":
            ends = sorted(cells[1:], key=lambda end: end.startswith("Arg2:"))
            head, tail = (end.partition(":")[2] for end in ends)
            found.links.append((name, head, tail, cells[0]))
        elif kind == "E":
            found.triggers[name] = cells[0]
            for role, _colon, target in (argument.rpartition(":") for argument in cells[1].split()):
                # brat numbers the repeats of a role: Theme, Theme2.
                found.links.append((name, name, target, role.rstrip("0123456789") or role))
        elif kind == "*":
            found.links += ((name, *ends, cells[0]) for ends in pairwise(cells[1].split()))
        elif kind == "#":
            found.notes.append((cells[0], cells[1].strip()))
        elif kind == "N":
            lost[Loss.REFERENCES] += 1
        elif cells[0].lower() not in NEGATIONS:
            lost[Loss.ATTRIBUTES] += 1
        elif cells[2].lower() not in ("false", "no", "0"):
            found.negated.add(cells[1])
    return found


def _readings(beside: InputFile, text: str) -> Iterator[list[int]]:
    """The places that the file's offsets may count, though `text` lacks them: a byte order mark,
    and the CR of each CRLF, or of each line end if the text was converted afterwards."""
    yield []
    with file_errors(beside.path):
        raw = beside.path.read_bytes().decode(beside.encoding())
    ends = [match.start() for match in re.finditer("\n", text)]
    crlf = [at for at, end in zip(ends, re.findall("\r\n?|\n", raw), strict=True) if len(end) > 1]
    for doubled in (crlf, [], ends):
        for mark in ([], [0]):
            yield [at + before for before, at in enumerate(mark + doubled)]


def _align(source: InputFile, beside: InputFile, text: str, mentions: Sequence[_Mention]) -> None:
    """Move the mentions to the first reading under which every quotation matches."""

    def moved(mention: _Mention, extra: list[int]) -> list[Range]:
        return [(a - bisect_left(extra, a), b - bisect_left(extra, b)) for a, b in mention.pieces]

    def sliced(pieces: list[Range]) -> str:
        return " ".join(text[start:end] for start, end in pieces)

    def fits(mention: _Mention, pieces: list[Range]) -> bool:
        inside = all(start <= end <= len(text) for start, end in pieces)
        return inside and sliced(pieces).split() == mention.quote.split()

    failures = []
    for extra in _readings(beside, text):
        wrong = [mention for mention in mentions if not fits(mention, moved(mention, extra))]
        if not wrong:
            for mention in mentions:
                mention.pieces = moved(mention, extra)
            return
        failures.append((len(wrong), wrong[0], sliced(moved(wrong[0], extra))))
    _count, mention, there = min(failures, key=lambda failure: failure[0])
    raise source.error(
        _(
            "The span quotes “{quote}”, but at its offsets {name} has “{there}”. Restore the text "
            "that was annotated, or correct the offsets."
        ).format(quote=mention.quote[:80], name=beside.path.name, there=there[:80]),
        mention.line,
    )


def _annotation(found: _Standoff, text: str, names: Names, lost: Losses) -> Annotation:
    """An event goes by its trigger. Where events share one and only some are negated, their
    relations carry the negation instead."""
    notes = defaultdict(list)
    for target, note in found.notes:
        notes[found.triggers.get(target, target)].append(note)
    affirmed = {trigger for event, trigger in found.triggers.items() if event not in found.negated}
    negated = found.negated | (set(found.triggers.values()) - affirmed)
    marks = Marks(lost, State.DONE if found.mentions else State.TODO)
    for name, mention in found.mentions.items():
        pieces = sorted(mention.pieces)
        start, end = pieces[0][0], max(end for _start, end in pieces)
        # A span across a line break has to be written in pieces.
        lost[Loss.GAPS] += any(text[a[1] : b[0]].strip() for a, b in pairwise(pieces))
        label = names.labels.get(mention.label, mention.label)
        note = "\n".join(notes.pop(name, ()))
        marks.add(Span(start, end, label, negated=name in negated, note=note), name)
    lost[Loss.STRAY_NOTES] += sum(map(len, notes.values()))
    for name, *ends, label in found.links:
        head, tail = (found.triggers.get(end, end) for end in ends)
        denied = name in negated and found.triggers.get(name) not in negated
        marks.link(head, tail, names.labels.get(label, label), denied)
    return marks.annotation()
