"""A Hugging Face encoder whose lower layers are frozen, and computed only once per window."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, Self

import torch
from torch import Tensor, nn

from tlpdesk.taggers.arrays import Indexes
from tlpdesk.taggers.layers import length_mask, padded

# Past this, the frozen layers' output for further windows is computed afresh in every epoch.
_MOST_CACHED_BYTES = 2 << 30
# Training multiplies in bfloat16 where the processor does. Emulating it is slower than float32.
_HAS_BFLOAT16 = bool(torch.cpu.get_capabilities().get("avx512_bf16"))


class Backbone(nn.Module):
    """`depth` drops the layers above it. A model with no plain stack of layers is used whole."""

    def __init__(self, model: Any, depth: int | None = None) -> None:
        super().__init__()
        self.model = model
        count = getattr(model.config, "num_hidden_layers", None)
        stacks = [m for m in model.modules() if isinstance(m, nn.ModuleList) and len(m) == count]
        if len(stacks) == 1 and depth:
            del stacks[0][depth:]
        self.layers: list[nn.Module] = list(stacks[0]) if len(stacks) == 1 else []
        # For each depth at which training may start, the vectors that enter there, by window.
        self._caches: dict[int, dict[bytes, Tensor]] = {}
        self._cached_bytes = 0
        # What a layer returns besides its vectors, or None if it returns them bare.
        self._extras: tuple[None, ...] | None = None

    def train(self, mode: bool = True) -> Self:
        """Frozen layers never use dropout, so that their output can be kept."""
        super().train(False)
        for layer in self.layers or [self.model]:
            layer.train(mode and _learns(layer))
        return self

    @contextmanager
    def tuning(self, count: int) -> Iterator[list[nn.Parameter]]:
        """Freezes everything, and gives the parameters of the top `count` layers, which the block
        may thaw together."""
        self.requires_grad_(False)
        depth = len(self.layers)
        self._caches = {cut: {} for cut in (depth - count, depth) if cut > 0}
        words = self.model.get_input_embeddings().weight
        top = nn.ModuleList(self.layers[-count:] or [self.model])
        try:
            yield [parameter for parameter in top.parameters() if parameter is not words]
        finally:
            self._caches, self._cached_bytes = {}, 0

    def forward(self, rows: Sequence[Indexes]) -> Tensor:
        """A vector for each token of each row, padded."""
        self._caches = {
            cut: cache for cut, cache in self._caches.items() if not _learns(self.layers[cut - 1])
        }
        keys = [row.tobytes() for row in rows]
        for cut, cache in reversed(self._caches.items()):
            if all(key in cache for key in keys):
                return self._replay(rows, self.layers[:cut], [cache[key] for key in keys])
        with ExitStack() as hooks:
            for cut, cache in self._caches.items():
                keep = partial(self._keep, cache, rows)
                hooks.enter_context(self.layers[cut - 1].register_forward_hook(keep))
            return self._run(rows)

    def _keep(
        self,
        cache: dict[bytes, Tensor],
        rows: Sequence[Indexes],
        layer: nn.Module,
        inputs: object,
        output: Tensor | tuple[Tensor, ...],
    ) -> None:
        """Keeps nothing where the layers above need more than one vector per token."""
        if not isinstance(output, Tensor):
            if any(extra is not None for extra in output[1:]):
                return
            output, self._extras = output[0], (None,) * (len(output) - 1)
        if output.shape[:2] != (len(rows), max(map(len, rows))):
            return
        for row, vectors in zip(rows, output, strict=True):
            if (key := row.tobytes()) not in cache and self._cached_bytes < _MOST_CACHED_BYTES:
                cache[key] = vectors[: len(row)].to("cpu", torch.bfloat16)
                self._cached_bytes += cache[key].nbytes

    def _replay(
        self, rows: Sequence[Indexes], frozen: list[nn.Module], cached: list[Tensor]
    ) -> Tensor:
        """Architectures differ in how they call their layers, so the model runs as usual while
        each frozen layer just hands on what the last of them gave before."""
        vectors = nn.utils.rnn.pad_sequence(cached, True).to(self.model.device, torch.float32)
        output = vectors if self._extras is None else (vectors, *self._extras)
        for layer in frozen:
            layer.forward = lambda *args, **kwargs: output
        try:
            return self._run(rows)
        finally:
            for layer in frozen:
                del layer.forward

    def _run(self, rows: Sequence[Indexes]) -> Tensor:
        device, padding = self.model.device, getattr(self.model.config, "pad_token_id", None)
        mask = length_mask(torch.tensor([len(row) for row in rows], device=device))
        tokens = padded(rows, device, padding or 0)
        with torch.autocast("cpu", enabled=_HAS_BFLOAT16 and torch.is_grad_enabled()):
            vectors: Tensor = self.model(input_ids=tokens, attention_mask=mask.long())[0]
        return vectors.float()


def _learns(layer: nn.Module) -> bool:
    return any(parameter.requires_grad for parameter in layer.parameters())
