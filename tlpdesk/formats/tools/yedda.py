"""Reads YEDDA, which marks spans in the text itself: [@text#Label*]. Each line is a document."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from msgspec.structs import replace

from tlpdesk.corpus.annotation import Annotation, Span, State
from tlpdesk.corpus.record import Record
from tlpdesk.formats.inputs import InputFile
from tlpdesk.formats.tools import bundles
from tlpdesk.formats.tools.losses import Loss, Losses
from tlpdesk.formats.tools.marks import Layer, layered, record_ranges
from tlpdesk.text.characters import trim

_SUFFIXES = (".ann",)
_MARKUP = re.compile(r"\[([@$])|#([^#\[\]\n]{1,200}?)\*\]")
_STANDOFF = re.compile(r"[TREAMN#*]\S*\t")
_SAMPLE = 2**17


def _unmarked(content: str, lost: Losses) -> tuple[str, list[Span]]:
    """The text and its spans, which may nest. Brackets that do not pair up are text."""
    opened: list[re.Match[str]] = []
    pairs = []
    for match in _MARKUP.finditer(content):
        if match[1]:
            opened.append(match)
        elif opened and match[2].strip():
            pairs.append((opened.pop(), match))
    cuts = [(0, 0), *sorted(match.span() for pair in pairs for match in pair), (len(content), 0)]
    pieces, places, length = [], {}, 0
    for (_start, begin), (end, _end) in pairwise(cuts):
        pieces.append(content[begin:end])
        places[end] = length = length + end - begin
    spans = []
    for first, last in sorted(pairs, key=lambda pair: pair[0].start()):
        if first[1] == "$":
            lost[Loss.UNCONFIRMED] += 1
        else:
            spans.append(Span(places[first.start()], places[last.start()], last[2].strip()))
    return "".join(pieces), spans


def _lines(file: InputFile, lost: Losses) -> Iterator[tuple[int, str, list[Span]]]:
    """Lines that a span runs across stay together."""
    with file.open() as stream:
        text, spans = _unmarked(stream.read(), lost)
    placed = [replace(s, start=a, end=b) for s in spans for a, b in [trim(text, s.start, s.end)]]
    waiting = sorted((s for s in placed if s.start < s.end), key=lambda span: span.start)[::-1]
    lost[Loss.EMPTY] += len(spans) - len(waiting)
    begin, reach, own = 0, 0, list[Span]()
    for number, line in enumerate(re.finditer("\n|$", text), 1):
        while waiting and waiting[-1].start < line.start():
            own.append(waiting.pop())
            reach = max(reach, own[-1].end)
        if reach <= line.start():
            start, end = trim(text, begin, line.start())
            if start < end:
                moved = Annotation(spans=tuple(own)).shifted(-start).spans
                yield number, text[start:end], list(moved)
            begin, own = line.end(), []


def _is_marked(file: InputFile) -> bool:
    head = bundles.opening(file, _SAMPLE)
    lost = Losses()
    return not _STANDOFF.match(head.lstrip()) and bool(_unmarked(head, lost)[1] or lost)


def _first_line(file: InputFile) -> str:
    text = _unmarked(bundles.opening(file, _SAMPLE), Losses())[0]
    return "".join(text.strip().partition("\n")[0].split())


def is_yedda(file: InputFile) -> bool:
    if file.path.suffix.lower() in _SUFFIXES and file.path.is_file():
        return _is_marked(file)
    names = bundles.ending(bundles.names_in(file), _SUFFIXES)
    return any(bundles.member_is(file, name, _is_marked) for name in names[:3])


@bundles.also_zipped
def read_yedda(file: InputFile) -> Iterator[Record]:
    """Files that open with the same line are different annotators' copies."""
    lost = Losses()
    sources, lost[Loss.FILES] = bundles.members(file, _SUFFIXES)
    firsts = [_first_line(source) for source in sources]
    copies = Counter(firsts)
    if not file.path.is_dir():
        copies[firsts[0]] += bundles.has_twin(file, _first_line)
    stems = Counter(source.path.stem for source in sources)
    # Annotators type stray spaces as they work, so a line is known without its white space.
    found: dict[str, dict[Layer, tuple[int, str, list[Span]]]] = defaultdict(dict)
    team: dict[str, None] = {}
    for source, first in zip(sources, firsts, strict=True):
        name = source.path.stem if stems[source.path.stem] == 1 else source.path.parent.name
        layer = Layer(name.strip() or None) if copies[first] > 1 else Layer()
        team |= {layer.annotator: None} if layer.annotator else {}
        for number, text, spans in _lines(source, lost):
            found[file.row_id("".join(text.split()), layer=layer)][layer] = number, text, spans
    if team:
        bundles.notice_team(file, team)
    records: list[Record] = []
    for own in found.values():
        text = Counter(text for _number, text, _spans in own.values()).most_common(1)[0][0]
        layers = {}
        for layer, (_number, typed, spans) in own.items():
            lost[Loss.RESPACED] += typed != text
            moved = spans if typed == text else _respaced(spans, typed, text)
            layers[layer] = Annotation(State.DONE, tuple(moved))
        line = next(iter(own.values()))[0]
        records += layered(file.row_id(text), text, record_ranges(text), layers, line=line)
    lost.report(file)
    return iter(records)


def _respaced(spans: list[Span], typed: str, text: str) -> list[Span]:
    solid = ([at for at, c in enumerate(line) if not c.isspace()] for line in (typed, text))
    moved = dict(zip(*solid, strict=True))
    return [replace(s, start=moved[s.start], end=moved[s.end - 1] + 1) for s in spans]
