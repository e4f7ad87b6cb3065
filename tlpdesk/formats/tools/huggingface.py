"""Reads and writes Hugging Face style JSONL: `tokens` and `ner_tags`, with the split."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

import msgspec

from tlpdesk.corpus.annotation import Annotation, State
from tlpdesk.corpus.record import Part, Record
from tlpdesk.corpus.tags import OUTSIDE, TagScheme
from tlpdesk.errors import UserError
from tlpdesk.formats.conll import TAG, find_tokens, join_tokens, kept_words, tagged_spans
from tlpdesk.formats.inputs import InputFile
from tlpdesk.formats.limits import decode_json
from tlpdesk.formats.tools import bundles
from tlpdesk.formats.tools.losses import Loss, Losses
from tlpdesk.formats.tools.objects import (
    JSON_SUFFIXES,
    Object,
    first_objects,
    given_id,
    json_line,
    metadata,
    objects,
    placed,
)
from tlpdesk.formats.tools.outgoing import tagged_passages
from tlpdesk.formats.writer import Export, Files
from tlpdesk.i18n import _

# The key of a document's metadata that places it on a side of the split.
_SPLIT = "split"
_SIDE = re.compile(
    r"(?<![a-z])(?:(?P<train>train(?:ing)?)|(?P<dev>dev|val|valid(?:ation)?)|(?P<test>test))"
    r"(?![a-z])"
)
_TAG_KEYS = ("ner_tags", "tags", "labels")
_GRAMMAR_KEYS = ("pos_tags", "chunk_tags")
_NAME_FILES = ("labels.txt", "labels.json", "label.json", "dataset_info.json", "dataset_infos.json")
_CARD = "README.md"
_CARD_NAMES = re.compile(r"name: *(?:ner_tags|tags|labels)\s+(?:[a-z_]+:\s+)+((?:'?\d+'?: .+\s+)+)")


def _tag_key(task: Object) -> str | None:
    has_tokens = isinstance(task.get("tokens"), list) and "spans" not in task
    return next((k for k in _TAG_KEYS if has_tokens and isinstance(task.get(k), list)), None)


def _is_tagged(file: InputFile) -> bool:
    """`labels` or `tags` may also be a text's categories, which do not go token by token."""
    task = next(iter(first_objects(file)), {})
    key = _tag_key(task)
    return key is not None and (key == _TAG_KEYS[0] or len(task[key]) == len(task["tokens"]))


def is_hugging_face(file: InputFile) -> bool:
    if file.path.is_file() and not bundles.is_zip(file):
        return _is_tagged(file)
    names = [name for name in bundles.names_in(file) if name.name not in (*_NAME_FILES, _CARD)]
    return (
        bool(names)
        and all(name.suffix.lower() in JSON_SUFFIXES and _side(name.stem) for name in names)
        and bundles.member_is(file, names[0], _is_tagged)
    )


def _side(name: object) -> str | None:
    sides = {match.lastgroup for match in _SIDE.finditer(str(name).lower())}
    return sides.pop() if len(sides) == 1 else None


def _names_within(value: Any) -> list[str] | None:
    """The tags' names in a list, a map either way round, or a dataset's description."""
    if isinstance(value, list):
        return value if all(isinstance(name, str) for name in value) else None
    if not isinstance(value, dict):
        return None
    for numbered in (value, {str(number): name for name, number in value.items()}):
        names = [numbered.get(str(number)) for number in range(len(value))]
        if names and (found := _names_within(names)):
            return found
    keys = [key for key in ("features", *_TAG_KEYS, "feature", "names") if key in value]
    inner = [value[keys[0]]] if keys else [v for v in value.values() if isinstance(v, dict)][:1]
    return _names_within(inner[0]) if inner else None


def _tag_names(path: Path) -> list[str]:
    """From the files beside the data, or in the folder above it."""
    for folder in path.absolute().parents[:2]:
        for beside in (InputFile(folder / name) for name in (*_NAME_FILES, _CARD)):
            if not beside.path.is_file():
                continue
            with beside.open() as stream:
                content = stream.read()
            if beside.path.suffix == ".json":
                names = _names_within(decode_json(beside, content))
            elif beside.path.suffix == ".txt":
                names = [line.strip() for line in content.strip().split("\n")]
            else:
                listed = _CARD_NAMES.search(content)
                names = re.findall(r"\d'?: +['\"]?([^'\"\n]+)", listed[1]) if listed else None
            if names:
                return names
    raise UserError(
        _(
            "The tags are numbers, and nothing here names them. Put the dataset's "
            "dataset_info.json in this folder, or a labels.txt with a name on each line, from 0."
        )
    )


@bundles.also_zipped
def read_hugging_face(file: InputFile) -> Iterator[Record]:
    lost = Losses()
    for source in bundles.members(file, JSON_SUFFIXES)[0]:
        if source.path.name not in _NAME_FILES:
            yield from _records(file, source, lost)
    lost.report(file)


def _records(whole: InputFile, file: InputFile, lost: Losses) -> Iterator[Record]:
    names = cache(lambda: _tag_names(file.path))
    named_side = _side(file.path.stem)
    seen: set[str | int] = set()
    sample = [task.get("tokens") for task in first_objects(file)]
    by_character = all(len(str(t)) <= 1 for own in sample if isinstance(own, list) for t in own)
    for number, (line, task) in enumerate(objects(file), 1):
        key = _tag_key(task) or _TAG_KEYS[0]
        with placed(file, line, number):
            tokens = msgspec.convert(task.get("tokens"), list[str])
            given = msgspec.convert(task.get(key), list[str | int])
            if len(given) != len(tokens):
                message = _("There are {tokens} tokens but {tags} tags. Give each token one.")
                raise UserError(message.format(tokens=len(tokens), tags=len(given)))
            tags = [_tag(tag, names) for tag in given]
        text, words = task.get("text"), None
        if not (isinstance(text, str) and (ranges := find_tokens(text, tokens))):
            text, ranges = join_tokens([token or " " for token in tokens], by_character)
            words = None if by_character else kept_words(text, ranges)
        if not text.strip():
            lost[Loss.BLANK] += 1
            continue
        lost[Loss.GRAMMAR] += len(tokens) * any(other in task for other in _GRAMMAR_KEYS)
        meta = metadata(task, {"id", "text", "tokens", key, *_GRAMMAR_KEYS})
        if task.get("text") not in (None, "", text):
            meta["text"] = task["text"]
        if side := _side(task.get(_SPLIT, "")) or named_side:
            meta[_SPLIT] = side
        name = given_id(file, task.get("id"))
        if name is None:
            name = whole.row_id(text)
        elif side and (name in seen or (_SPLIT not in task and str(name).isdigit())):
            name = f"{side}-{name}"  # Each side numbers its own sentences from 0.
        seen.add(name)
        annotation = Annotation(State.DONE, tuple(tagged_spans(ranges, tags)), words=words)
        yield Record(name, text, (Part(0, len(text), annotation),), meta, line=line)


def _tag(tag: str | int, names: Callable[[], list[str]]) -> str:
    """A name with no prefix, as in the IO scheme, continues a span."""
    if isinstance(tag, int) or (tag.isdecimal() and len(tag) < 9):
        if not 0 <= int(tag) < len(names()):
            message = _("There is a tag {tag}, but only {count} names, numbered from 0.")
            raise UserError(message.format(tag=tag, count=len(names())))
        tag = names()[int(tag)]
    tag = tag.strip() or OUTSIDE
    return tag if TAG.fullmatch(tag) else f"I-{tag}"


def _lines(records: Iterable[Record], export: Export) -> Iterator[tuple[str, bytes]]:
    """Every line has the same keys and types, as `datasets` needs. `text` keeps the spacing."""
    side_of = export.options.side
    for record, part, tagged in tagged_passages(records, TagScheme.BIO, export):
        text = record.text_of(part)
        side = side_of(text) if side_of else "train"
        side = "validation" if side == "dev" else side
        task = {
            "id": f"{record.id}#{part.start}" if part.start else str(record.id),
            "tokens": [text[start:end] for (start, end), _tag in tagged],
            "ner_tags": [tag for _place, tag in tagged],
            "text": text,
            _SPLIT: side,
        }
        yield side, json_line(task)


def write_hugging_face(records: Iterable[Record], out: BinaryIO, export: Export) -> None:
    out.writelines(line for _side, line in _lines(records, export))


def hugging_face_files(records: Iterable[Record], export: Export) -> Files:
    sides: dict[str, list[bytes]] = defaultdict(list)
    for side, line in _lines(records, export):
        sides[side].append(line)
    return ((f"{side}.jsonl", b"".join(lines)) for side, lines in sides.items())
