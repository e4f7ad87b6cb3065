"""A frozen pretrained encoder's view of each unit of a text, computed ahead and cached."""

from collections import OrderedDict
from collections.abc import Iterable
from importlib import import_module

import numpy as np
from numpy.typing import NDArray

from tlpdesk.progress import Progress, silent
from tlpdesk.taggers import pretrained

Vectors = NDArray[np.float16]

_MOST_CACHED_BYTES = 256 << 20


class Encoder:
    """`base` is a name on the Hugging Face hub or a folder. `download` allows fetching it."""

    def __init__(self, base: str, download: bool, progress: Progress = silent) -> None:
        pretrained.require_installed()
        self.base = base
        # By name, so that no chain of imports leads from the window to torch.
        self._network = import_module("tlpdesk.suggest.frozen").Frozen(base, download, progress)
        self._cache: OrderedDict[str, Vectors] = OrderedDict()
        self._cached_bytes = 0

    @property
    def width(self) -> int:
        return int(self._network.width)

    def has(self, text: str) -> bool:
        return text in self._cache

    def prepare(self, texts: Iterable[str]) -> None:
        """Computes what is missing. The texts that were asked for longest ago make room."""
        wanted = list(dict.fromkeys(texts))
        missing = [text for text in wanted if text not in self._cache]
        for text, vectors in zip(missing, self._network(missing) if missing else (), strict=True):
            self._cache[text] = vectors
            self._cached_bytes += vectors.nbytes
        for text in wanted:
            self._cache.move_to_end(text)
        while self._cached_bytes > _MOST_CACHED_BYTES and len(self._cache) > 1:
            self._cached_bytes -= self._cache.popitem(last=False)[1].nbytes

    def vectors(self, text: str) -> Vectors:
        """A row for each unit of the text."""
        self.prepare([text])
        return self._cache[text]
