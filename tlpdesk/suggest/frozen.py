"""Runs a pretrained encoder, unchanged, for the live learner. The only module here with torch."""

from collections.abc import Sequence

import numpy as np
import torch

from tlpdesk.progress import Progress
from tlpdesk.suggest.encoding import Vectors
from tlpdesk.taggers import hub
from tlpdesk.taggers.backbone import Backbone
from tlpdesk.taggers.units import Units
from tlpdesk.taggers.windows import Windower

_WINDOW = 192
# The top layers serve pretraining's own task. Tuned on building code validation passages.
_DEPTH = 0.75


class Frozen:
    def __init__(self, base: str, download: bool, progress: Progress) -> None:
        found = hub.open_pretrained(hub.find(base, download, progress), base)
        self.width: int = found.model.config.hidden_size
        layers = getattr(found.model.config, "num_hidden_layers", 0)
        self._backbone = Backbone(found.model, round(_DEPTH * layers)).eval()
        self._windower = Windower(found.tokenizer, min(_WINDOW, found.longest), 0, folds=True)

    def __call__(self, texts: Sequence[str]) -> list[Vectors]:
        units = Units(texts)
        vectors = np.zeros((len(units), self.width), np.float16)
        with torch.inference_mode():
            for window in self._windower(units):
                states = self._backbone([window.tokens])[0].numpy()
                vectors[window.start : window.stop] = states[window.ends].mean(1)
        return np.split(vectors, units.bounds[1:-1])[: len(texts)]
