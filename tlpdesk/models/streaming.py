"""Tags a stream of texts of any length in flat memory, on every core where that pays."""

import gc
import multiprocessing
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from functools import cache
from itertools import chain, islice, tee
from pathlib import Path
from typing import TypeVar

import msgspec

from tlpdesk.corpus.annotation import Annotation, Example
from tlpdesk.corpus.record import Part, Record
from tlpdesk.errors import UserError
from tlpdesk.i18n import _
from tlpdesk.lifetime import end_with_parent
from tlpdesk.models.renaming import Rename
from tlpdesk.taggers.model import Model, identify, load

T = TypeVar("T")

_BATCH_CHARACTERS = 100_000
_BATCH_TEXTS = 4000
# Input shorter than this many batches is done before other processes could have started.
_SERIAL_BATCHES = 4
# The one process that reads and writes cannot feed more than this many.
_MOST_WORKERS = 8
_NAMED = 8


def all_cores() -> int:
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return count or 1


def _batches(items: Iterable[T], length: Callable[[T], int]) -> Iterator[list[T]]:
    batch: list[T] = []
    size = 0
    for item in items:
        batch.append(item)
        size += length(item)
        if size >= _BATCH_CHARACTERS or len(batch) >= _BATCH_TEXTS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


@cache
def _loaded(path: Path) -> Model:
    model = load(path)
    gc.freeze()  # What is loaded by now stays, so the collector need not look at it again.
    return model


def _tag_batch(path: Path, texts: list[str]) -> bytes:
    return msgspec.msgpack.encode(_loaded(path).tag(texts))


def tag_texts(path: Path, texts: Iterable[str], workers: int) -> Iterator[Annotation]:
    """`path` is the model's file. A neural model spreads its own work over the cores, so it runs
    in this process."""
    batches = _batches(texts, len)
    first = list(islice(batches, _SERIAL_BATCHES))
    if workers < 2 or identify(path)[0].neural or len(first) < _SERIAL_BATCHES:
        model = load(path)
        for batch in chain(first, batches):
            yield from model.tag(batch)
        return
    workers = min(workers, _MOST_WORKERS)
    decode = msgspec.msgpack.Decoder(list[Annotation]).decode
    waiting: deque[Future[bytes]] = deque()
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(workers, context, initializer=end_with_parent) as pool:
        for batch in chain(first, batches):
            waiting.append(pool.submit(_tag_batch, path, batch))
            if len(waiting) > 2 * workers:
                yield from decode(waiting.popleft().result())
        for future in waiting:
            yield from decode(future.result())


def relate_examples(path: Path, examples: Iterable[Example]) -> Iterator[Annotation]:
    """Each example's spans, with the model's relations. Reading them takes about as long as
    relating them, so other processes would gain little."""
    from tlpdesk.taggers.pairfeatures import family

    model = load(path)
    model.require_relations()
    met: set[str] = set()
    for batch in _batches(examples, lambda example: len(example.text)):
        met.update(span.label for example in batch for span in example.annotation.spans)
        yield from (Annotation(own.state, own.spans, own.relations) for own in model.relate(batch))
    given, known = ({*map(family, labels)} for labels in (met, model.labels))
    if given and given.isdisjoint(known):
        words = _(
            "The model links only spans labelled {known}, and the input has {met}. Rename its "
            "labels, or leave out --keep-spans."
        )
        names = [", ".join(sorted(own)[:_NAMED]) for own in (known, given)]
        raise UserError(words.format(known=names[0], met=names[1]))


def tag_records(
    path: Path,
    records: Iterable[Record],
    workers: int,
    rename: Rename | None = None,
    *,
    keep_spans: bool = False,
) -> Iterator[Record]:
    """The records with the model's annotations in place of their own."""
    ahead, behind = tee(records)
    if keep_spans:
        examples = (Example(r.text_of(part), part.annotation) for r in ahead for part in r.parts)
        found = relate_examples(path, examples)
    else:
        found = tag_texts(path, (r.text_of(part) for r in ahead for part in r.parts), workers)
    found = map(rename, found) if rename else found
    _kind, name = identify(path)
    for record in behind:
        parts = [Part(part.start, part.end, next(found), part.heading) for part in record.parts]
        yield Record(record.id, record.text, tuple(parts), record.meta, model=name)
    # What is wrong with the input as a whole is only known at its end.
    next(found, None)
