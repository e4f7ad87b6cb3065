"""Reads WebAnno TSV 3: one file, or INCEpTION's export with a file for each document and user."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePath

from tlpdesk.corpus.annotation import Annotation, Range, Span, State
from tlpdesk.corpus.record import Record
from tlpdesk.formats.inputs import InputFile
from tlpdesk.formats.tools import bundles
from tlpdesk.formats.tools.losses import Loss, Losses
from tlpdesk.formats.tools.marks import NEGATIONS, Layer, Marks, layered
from tlpdesk.formats.tools.webanno_rows import Sheet, TsvLayer, read_sheet, split, unescape
from tlpdesk.i18n import _

ANNOTATION, CURATION, CURATOR, UNTOUCHED = "annotation", "curation", "CURATION_USER", "INITIAL_CAS"
_SUFFIXES = (".tsv", ".tsv3")
_GRAMMAR = re.compile(r"dkpro\.core\.api\.(?:lexmorph|syntax|segmentation|transform)\.")
_LABEL_FEATURES = ("label", "value", "referencetype", "type", "tag")
_NUMBERED = re.compile(r"((?:\\.|[^\\])*?)\[(\d+)(?:_(\d+))?\]", re.DOTALL)
_CHAINED = re.compile(r"(.*)->(\d{1,9})-(\d{1,9})", re.DOTALL)


@dataclass
class _Mention:
    layer: TsvLayer
    start: int
    end: int
    values: dict[str, str]
    slots: list[tuple[str, str]] = field(default_factory=list)


def _is_tsv3(file: InputFile) -> bool:
    return bundles.opening(file, 64).lstrip('\n "').startswith("#FORMAT=WebAnno")


def _in_project(name: PurePath) -> bool:
    return name.parent.parent.name in (ANNOTATION, CURATION)


def is_webanno(file: InputFile) -> bool:
    if file.path.is_file() and not bundles.is_zip(file):
        return file.path.suffix.lower() in (*_SUFFIXES, ".txt") and _is_tsv3(file)
    names = bundles.names_in(file)
    tables = bundles.ending(names, _SUFFIXES)
    own = [name for name in tables if _in_project(file.path / name)]
    # A folder of mixed files is read one file at a time.
    if own or (tables and bundles.is_zip(file)):
        return bundles.member_is(file, (own or tables)[0], _is_tsv3)
    return 0 < len(tables) == len(names) and all(
        bundles.member_is(file, n, _is_tsv3) for n in names
    )


@bundles.also_zipped
def read_webanno(file: InputFile) -> Iterator[Record]:
    lost = Losses()
    sources, lost[Loss.FILES] = bundles.members(file, _SUFFIXES)
    copies = _copies(file, sources)
    for name, own in copies.items():
        first = None
        layers = {}
        for user, source in own.items():
            sheet = read_sheet(source)
            first = first or sheet
            if sheet.text != first.text:
                raise source.error(
                    _("The annotators' copies of this text differ. Give each the same text.")
                )
            # Every file of a project holds what came with the text, so this one is no one's work.
            if user != UNTOUCHED or len(own) == 1:
                layer = Layer(None if user in (CURATOR, UNTOUCHED) else user.strip() or None)
                layers[layer] = _annotation(sheet, lost)
        lost[Loss.UNMARKED] += not any(layer.spans for layer in layers.values())
        if first and first.sentences:
            yield from layered(name, first.text, first.sentences, layers)
        else:
            lost[Loss.BLANK] += 1
    lost.report(file)


def _first_sentence(file: InputFile) -> str:
    return bundles.opening(file, 2**14).partition("#Text=")[2].partition("\n")[0]


def _copies(file: InputFile, sources: list[InputFile]) -> dict[str, dict[str, InputFile]]:
    """Each document's files, by user. INCEpTION has a folder for each document. Teams that gather
    files by hand have one for each person. Names alone do not tell, so the texts must agree."""
    copies: dict[str, dict[str, InputFile]] = defaultdict(dict)
    keys = [(source.path.name, _first_sentence(source)) for source in sources]
    counts = Counter(keys)
    for source, key in zip(sources, keys, strict=True):
        path = source.path.absolute()
        name = PurePath(file.name) if source is file else source.path.relative_to(file.path)
        if _in_project(path) and (
            not bundles.neighbours(path) or bundles.has_twin(source, _first_sentence)
        ):
            is_gold = path.parent.parent.name == CURATION
            copies[path.parent.name][CURATOR if is_gold else path.stem] = source
        elif counts[key] > 1 and name.parent.name:
            copies[name.stem][name.parent.as_posix()] = source
        else:
            copies[name.with_suffix("").as_posix()][CURATOR] = source
    return copies


def _numbered(value: str) -> tuple[str, str, str]:
    """A value, and the numbers that tell stacked or long annotations apart: L[3] or 1-2[3_4]."""
    found = _NUMBERED.fullmatch(value) if value.endswith("]") else None
    return (found[1], found[2], found[3] or "") if found else (value, "", "")


def _stacks(layer: TsvLayer, cells: list[str]) -> list[dict[str, str]]:
    """The annotations that a layer has on one row, each with its value in every column."""
    own = cells[layer.first : layer.first + max(1, len(layer.columns))]
    stacks = [[] if cell in ("_", "") else split(cell, "|") for cell in own]
    names = layer.columns or [""]
    return [
        {name: stack[at] for name, stack in zip(names, stacks, strict=True) if at < len(stack)}
        for at in range(max(map(len, stacks)))
    ]


def _label(layer: TsvLayer, values: dict[str, str], lost: Losses) -> tuple[str, bool]:
    """The label, or else the layer's name, and whether it is negated."""
    columns = {name.lower(): name for name in layer.columns}
    main = next((columns[name] for name in _LABEL_FEATURES if name in columns), None)
    given = {name: value for name, value in values.items() if value not in ("*", "_", "")}
    main = main or next((name for name, v in given.items() if v not in ("true", "false")), "")
    label = given.pop(main, "")
    negations = [value for name, value in given.items() if name.lower() in NEGATIONS]
    lost[Loss.ATTRIBUTES] += len(given) - len(negations)
    return unescape(label).strip() or layer.name.rpartition(".")[2], "true" in negations


def _annotation(sheet: Sheet, lost: Losses) -> Annotation:
    marks = Marks(lost)
    mentions: dict[tuple[str, str], _Mention] = {}
    for address, (start, end), cells in sheet.rows:
        for layer in sheet.layers:
            stacks = _stacks(layer, cells)
            if _GRAMMAR.search(layer.name):
                lost[Loss.GRAMMAR] += len(stacks)
            elif layer.kind == "RL":
                for stack in stacks:
                    _link(layer, address, stack, marks)
            else:
                for at, stack in enumerate(stacks):
                    number, mention = _mention(layer, (start, end), stack)
                    key = layer.name, number or (f"{address}|{at}" if at else address)
                    known = mentions.setdefault(key, mention)
                    known.start, known.end = min(known.start, start), max(known.end, end)
    starts = [start for start, _end in sheet.sentences]
    anywhere = {place: (name, place) for name, place in reversed(mentions)}
    for key, mention in mentions.items():
        name, place = key
        if mention.layer.kind == "CH":
            chain, _dash, position = place.partition("-")
            kind = mention.values.pop("referenceRelation", "*")
            after = name, f"{chain}-{int(position) + 1}" if position.isdecimal() else ""
            if after in mentions:
                homes = {bisect_right(starts, end.start) for end in (mention, mentions[after])}
                if len(homes) == 1:
                    marks.link(key, after, "" if kind == "*" else unescape(kind))
                else:
                    lost[Loss.CHAINS] += 1
        label, negated = _label(mention.layer, mention.values, lost)
        marks.add(Span(mention.start, mention.end, label, negated=negated), key)
        for role, target in mention.slots:
            kind, _colon, place = target.partition(":")
            marks.link(
                key, (kind, place) if (kind, place) in mentions else anywhere.get(place), role
            )
    marks.state = State.DONE if marks.spans else State.TODO
    return marks.annotation()


def _mention(layer: TsvLayer, place: Range, stack: dict[str, str]) -> tuple[str, _Mention]:
    """With the number that ties its rows together, if it has one. A slot is two columns: the
    roles, and then the addresses of their fillers."""
    mention, number = _Mention(layer, *place, {}), ""
    roles: list[str] | None = None
    for column, given in stack.items():
        if roles is not None:
            for role, target in zip(roles, split(given, ";"), strict=False):
                address, filler, _second = _numbered(target)
                if target != "*":
                    name = "" if role == "*" else unescape(role)
                    mention.slots.append((name, f"{column}:{filler or address}"))
            roles = None
            continue
        value, own, _second = _numbered(given)
        if layer.kind == "CH":
            own = ""
            if chained := _CHAINED.fullmatch(value):
                value, own = chained[1], f"{int(chained[2])}-{int(chained[3])}"
        number = number or own
        if column.startswith("ROLE_"):
            roles = split(value, ";")
        else:
            mention.values[column] = value
    return number, mention


def _link(layer: TsvLayer, address: str, stack: dict[str, str], marks: Marks) -> None:
    """A relation sits on its target's row, and its last column gives its source's."""
    base = layer.columns[-1] if layer.columns else ""
    source, head, tail = _numbered(stack.pop(base, ""))
    label, negated = _label(layer, {k: _numbered(v)[0] for k, v in stack.items()}, marks.lost)
    ends = ((head, source), (tail, address))
    keys = [(base.removeprefix("BT_"), row if n in ("", "0") else n) for n, row in ends]
    marks.link(keys[0], keys[1], label, negated)
