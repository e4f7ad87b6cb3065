"""Keeps built vectors in the user's folder, under a digest of all that they were made from."""

import hashlib
import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from msgspec import MsgspecError, Struct, json
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from tlpdesk.errors import UserError
from tlpdesk.formats.atomic import replacing
from tlpdesk.vectors.results import Cost
from tlpdesk.vectors.words import Subwords, WordVectors

_MOST_BYTES = 4 << 30


class _About(Struct):
    words: list[str]
    guessed: frozenset[str]
    runs: tuple[int, int] | None
    seconds: float


@dataclass(frozen=True)
class Cache:
    """With no `folder` nothing is kept."""

    folder: Path | None = None

    def get(
        self, key: object, make: Callable[[], WordVectors], load: Callable[[], object] = tuple
    ) -> tuple[WordVectors, Cost]:
        """A file that is damaged is made afresh, and one that cannot be written is done without.
        `load` readies the library or model that `make` uses, and is no part of its time."""
        name = hashlib.blake2b(json.encode(key), digest_size=16).hexdigest()
        path = self.folder / f"{name}.safetensors" if self.folder else None
        if path:
            with suppress(OSError, KeyError, MsgspecError, SafetensorError):
                os.utime(path)
                return _load(path)
        load()
        started = time.perf_counter()
        vectors = make()
        seconds = time.perf_counter() - started
        if path:
            with suppress(OSError, UserError):
                _save(path, vectors, seconds)
                _prune(path)
        return vectors, _cost(vectors, seconds)


def _arrays(vectors: WordVectors) -> dict[str, np.ndarray]:
    subwords = vectors.subwords.matrix if vectors.subwords else None
    named = {"matrix": vectors.matrix, "context": vectors.context, "subwords": subwords}
    return {name: np.ascontiguousarray(own) for name, own in named.items() if own is not None}


def _cost(vectors: WordVectors, seconds: float) -> Cost:
    """Its size is that of the vectors as they are exported, in binary."""
    memory = sum(array.nbytes for array in _arrays(vectors).values())
    size = vectors.matrix.nbytes + len(" \n".join(vectors.words).encode(errors="replace"))
    return Cost(seconds, memory, size, len(vectors.matrix), vectors.dimensions)


def _save(path: Path, vectors: WordVectors, seconds: float) -> None:
    runs = (vectors.subwords.shortest, vectors.subwords.longest) if vectors.subwords else None
    about = json.encode(_About(vectors.words, vectors.guessed, runs, seconds))
    with replacing(path) as out:
        out.write(save(_arrays(vectors) | {"about": np.frombuffer(about, np.uint8)}))


def _load(path: Path) -> tuple[WordVectors, Cost]:
    arrays = load_file(path)
    about = json.decode(arrays["about"].tobytes(), type=_About)
    subwords = Subwords(arrays["subwords"], *about.runs) if about.runs else None
    context = arrays.get("context")
    vectors = WordVectors(about.words, arrays["matrix"], context, subwords, about.guessed)
    return vectors, _cost(vectors, about.seconds)


def _prune(newest: Path) -> None:
    """Delete the files that have gone unused for longest, until the rest fit."""
    kept = 0
    files = {path: path.stat() for path in newest.parent.glob("*.safetensors")}
    for path in sorted(files, key=lambda path: -files[path].st_mtime):
        kept += files[path].st_size
        if kept > _MOST_BYTES and path != newest:
            path.unlink()
