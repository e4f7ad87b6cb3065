"""Reads and writes CoNLL: one token and its tag a line, and a blank line between passages."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise

import regex

from tlpdesk.corpus.annotation import Annotation, Range, Span, State
from tlpdesk.corpus.record import Part, Record
from tlpdesk.corpus.tags import OUTSIDE, TagScheme, flatten, split_at_edges, to_spans, to_tags
from tlpdesk.formats.inputs import InputFile
from tlpdesk.formats.tools.losses import Loss, Losses
from tlpdesk.i18n import _
from tlpdesk.text.characters import HAN

TAG = regex.compile(r"[Oo]|[BIMESLUbimeslu][-_]\S.*")
_UNSPACED = regex.compile(r"[\p{Han}\u3000-\u303f\uff00-\uffef]")
_SOLID = regex.compile(r"[^\s\x1c-\x1f]+")
# A word never has a clause's punctuation inside it.
_CLAUSES = regex.compile(r"\p{Han}[，。；：！？]|[，。；：！？]\p{Han}")
_SAMPLE_SENTENCES = 200

_Sentence = list[tuple[int, list[str]]]


def looks_like_conll(file: InputFile) -> bool:
    """Whether a file of unknown kind ends each of its first lines with a tag."""
    with file.open() as stream:
        lines = [_cells(line) for line in islice(stream, 200) if not line.isspace()]
    return any(cells[-1] not in "Oo" for cells in lines) and all(
        len(cells) > 1 and TAG.fullmatch(cells[-1]) for cells in lines if cells[0][:1] != "#"
    )


def _cells(line: str) -> list[str]:
    line = line.rstrip()
    if "\t" in line:
        return [cell.strip(" ") for cell in line.split("\t")]
    # A line that is only a tag after white space tags a space, as files by character do.
    cells = [cell for cell in line.split(" ") if cell]
    return [" ", *cells] if len(cells) == 1 and line[0] == " " else cells


def _sentences(file: InputFile) -> Iterator[_Sentence]:
    rows: _Sentence = []
    with file.open() as stream:
        for number, line in enumerate(stream, 1):
            if line.isspace() or line.startswith("-DOCSTART-"):
                if rows:
                    yield rows
                rows = []
                continue
            cells = _cells(line)
            if len(cells) > 1 and TAG.fullmatch(cells[-1]):
                rows.append((number, cells))
            elif not line.startswith("#"):
                raise file.error(
                    _(
                        "Expected a token and then a tag such as O, B-Item or I-Item, but the "
                        "line is “{line}”."
                    ).format(line=line.strip()[:80]),
                    number,
                )
    if rows:
        yield rows


def read_conll(file: InputFile) -> Iterator[Record]:
    sentences = _sentences(file)
    sample = list(islice(sentences, _SAMPLE_SENTENCES))
    firsts = [cells[0] for rows in sample for _line, cells in rows]
    numbered = all(
        len(cells) > 2 and cells[0] == str(at)
        for rows in sample
        for at, (_line, cells) in enumerate(rows, 1)
    )
    by_character = not numbered and all(len(token) <= 1 for token in firsts)
    lost = Losses()
    for rows in chain(sample, sentences):
        _check_tokenised(file, rows)
        tokens = [cells[numbered] or " " for _line, cells in rows]
        text, ranges = join_tokens(tokens, by_character)
        # Numbered files (GermEval) hold nested spans in further columns. Elsewhere the earlier
        # columns are parts of speech and chunks.
        layers = min(len(cells) for _line, cells in rows) - 2 if numbered else 1
        spans: list[Span] = []
        for column in range(-layers, 0):
            tags = [cells[column] for _line, cells in rows]
            if all(map(TAG.fullmatch, tags)):
                spans += tagged_spans(ranges, tags)
        others = (cells[1 + numbered : -layers] for _line, cells in rows)
        lost[Loss.GRAMMAR] += sum(bool(set(cells) - {"_", "-X-"}) for cells in others)
        words = None if by_character else kept_words(text, ranges)
        part = Part(0, len(text), Annotation(State.DONE, tuple(spans), words=words))
        yield Record(file.row_id(text), text, (part,), line=rows[0][0])
    lost.report(file)


def _check_tokenised(file: InputFile, rows: _Sentence) -> None:
    for line, cells in rows:
        if cells[1:-1] == ["-X-", "_"] and cells[-1] != OUTSIDE and _CLAUSES.search(cells[0]):
            raise file.error(
                _(
                    "“{token}” has one tag for all of it, so the spans within it are lost. Label "
                    "Studio's CoNLL export splits only at spaces. Export JSON from it instead."
                ).format(token=cells[0][:80]),
                line,
            )


def tagged_spans(tokens: Iterable[Range], tags: Iterable[str]) -> list[Span]:
    return to_spans(tokens, [tag[0].upper() + tag[1:] for tag in tags])


def kept_words(text: str, tokens: Iterable[Range]) -> tuple[Range, ...] | None:
    """Chinese tokens are a segmentation. Others only repeat what the spaces show."""
    return tuple((a, b) for a, b in tokens if not text[a:b].isspace()) if HAN.search(text) else None


def find_tokens(text: str, tokens: Iterable[str]) -> list[Range] | None:
    """Where the tokens are, if the text is made of them and white space."""
    ranges, reached = [], 0
    for token in tokens:
        start = text.find(token, reached)
        if start < 0 or not token or text[reached:start].strip():
            return None
        ranges.append((start, reached := start + len(token)))
    return None if text[reached:].strip() else ranges


def join_tokens(tokens: Sequence[str], by_character: bool = False) -> tuple[str, list[Range]]:
    """Tokens are joined with spaces, except beside Chinese and in a file of single characters."""
    pieces: list[str] = []
    ranges = []
    reached = 0
    for before, token in pairwise(["", *tokens]):
        touching = _UNSPACED.match(before[-1:]) or _UNSPACED.match(token)
        if before.strip() and token.strip() and not by_character and not touching:
            pieces.append(" ")
            reached += 1
        pieces.append(token)
        ranges.append((reached, reached := reached + len(token)))
    return "".join(pieces), ranges


def solid_tokens(text: str, units: Iterable[Range], spans: Iterable[Span]) -> list[Range]:
    """The units, cut at white space and at the edges of spans."""
    pieces = split_at_edges(units, spans)
    return [match.span() for piece in pieces for match in _SOLID.finditer(text, *piece)]


def tagged_tokens(
    text: str, units: Iterable[Range], spans: Iterable[Span], scheme: TagScheme
) -> list[tuple[Range, str]]:
    flat = flatten(spans)
    tokens = solid_tokens(text, units, flat)
    return list(zip(tokens, to_tags(tokens, flat, scheme), strict=True))


def conll_lines(text: str, tagged: Iterable[tuple[Range, str]]) -> bytes:
    """White space in a label becomes "_", since readers split the line at it."""
    lines = [
        f"{text[start:end]}\t{tag if tag == OUTSIDE else '_'.join(tag.split())}\n"
        for (start, end), tag in tagged
    ]
    return ("".join(lines) + "\n").encode()
