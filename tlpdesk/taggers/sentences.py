"""Vectors for texts from BERT and Sentence-BERT models, and BERT's words for a blank."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import huggingface_hub
import numpy as np
import torch
import transformers
from safetensors import SafetensorError
from safetensors.torch import load_file
from tokenizers import Encoding
from torch import Tensor

from tlpdesk.errors import UserError
from tlpdesk.i18n import _
from tlpdesk.progress import Progress, Update
from tlpdesk.taggers import hub
from tlpdesk.taggers.pretrained import WEIGHTS
from tlpdesk.vectors.pooling import missing_files, read_pooling
from tlpdesk.vectors.representations import NotOffered
from tlpdesk.vectors.results import MASK
from tlpdesk.vectors.words import Matrix

_BATCH_TOKENS = 2048
_MOST_TOKENS = 512
_ACTIVATIONS: dict[str, Any] = {"Identity": torch.clone, "Tanh": torch.tanh, "ReLU": torch.relu}


def fetch(base: str, progress: Progress) -> None:
    """Download the model, and the files of its pooling, which lie in folders of their own."""
    folder = hub.find(base, True, progress)
    for name in () if Path(base).expanduser().is_dir() else missing_files(folder):
        try:
            with hub.quietly():
                huggingface_hub.hf_hub_download(base, name, revision=folder.name)
        # The hub's client passes on whatever its HTTP library or the disk raises.
        except Exception as error:
            raise UserError(
                _(
                    "{file} of “{base}” could not be downloaded. Check the network, or name a "
                    "folder that holds the model."
                ).format(file=name, base=base)
            ) from error


class SentenceEncoder:
    """A text longer than the model takes is cut into windows, whose vectors are averaged."""

    def __init__(self, folder: Path, title: str) -> None:
        self._folder, self._title = folder, title
        self._pooling = read_pooling(folder)
        self._model, self._tokenizer, self._unknown, longest = hub.open_pretrained(folder, title)
        self._model.eval()
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(min(self._pooling.longest or _MOST_TOKENS, longest))
        try:
            self._layers = [(load_file(path), _ACTIVATIONS[f]) for path, f in self._pooling.layers]
            self._dimensions = len(self._pool(torch.zeros(1, self._model.config.hidden_size)))
        except (OSError, KeyError, RuntimeError, SafetensorError) as error:
            raise UserError(
                _("The last layers of “{base}” cannot be read. Choose another model.").format(
                    base=title
                )
            ) from error
        self.memory = sum(parameter.nbytes for parameter in self._model.parameters())
        weights = next(found for p in WEIGHTS if (found := list(folder.glob(p))))
        self.size = sum(path.stat().st_size for path in weights)
        self.pooling = "+".join(self._pooling.modes)

    def texts(self, texts: Sequence[str], progress: Progress) -> Matrix:
        distinct = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        cased = [text.lower() if self._pooling.lower_case else text for text in distinct]
        whole = self._tokenizer.encode_batch(cased)
        windows = [(row, w) for row, own in enumerate(whole) for w in (own, *own.overflowing)]
        found = np.zeros((len(distinct), self._dimensions), np.float32)
        tokens = np.zeros((len(distinct), 1), np.float32)
        for at, states in self._states([window for _row, window in windows], progress):
            found[windows[at][0]] += self._pool(states).numpy() * len(states)
            tokens[windows[at][0]] += len(states)
        found /= np.maximum(tokens, 1)
        return found[[distinct[text] for text in texts]]

    def spans(self, places: Sequence[tuple[str, int, int]], progress: Progress) -> Matrix:
        """The mean of the tokens' vectors from start to end of each text."""
        windows, inside = [], []
        encoded = self._tokenizer.encode_batch([text for text, _start, _end in places])
        for own, (_text, start, end) in zip(encoded, places, strict=True):
            options = [
                ([at for at, (a, b) in enumerate(window.offsets) if a < end and b > start], window)
                for window in (own, *own.overflowing)
            ]
            tokens, window = max(options, key=lambda option: len(option[0]))
            windows.append(window)
            inside.append(tokens or [0])
        found = np.zeros((len(places), self._model.config.hidden_size), np.float32)
        for at, states in self._states(windows, progress):
            found[at] = states[inside[at]].mean(0).numpy()
        return found

    def whole(self, words: Sequence[str]) -> list[bool]:
        """Which words the model neither breaks into pieces nor fails to spell."""
        encoded = self._tokenizer.encode_batch(list(words), add_special_tokens=False)
        return [
            0 < len(own.ids) == len(set(own.word_ids)) and self._unknown not in own.ids
            for own in encoded
        ]

    @torch.inference_mode()
    def fill(self, sentence: str, count: int) -> list[tuple[str, float]]:
        """Several blanks, as a Chinese word of several characters needs, are filled left to right,
        each after the first with its likeliest token."""
        model, mask = self._filler
        text = sentence.replace(MASK, self._tokenizer.id_to_token(mask) or MASK)
        encoded = self._tokenizer.encode(text)
        if encoded.overflowing:
            raise UserError(_("The sentence is too long for this model. Shorten it."))
        tokens = torch.tensor([encoded.ids])
        blanks = (tokens[0] == mask).nonzero()[:, 0].tolist()
        # Many of the likeliest tokens are punctuation, which is left out below.
        every = model(input_ids=tokens).logits[0, blanks[0]].softmax(0)
        chances, first = every.topk(min(3 * count, len(every)))
        tokens = tokens.repeat(len(first), 1)
        tokens[:, blanks[0]] = first
        for blank in blanks[1:]:
            more, tokens[:, blank] = model(input_ids=tokens).logits[:, blank].softmax(1).max(1)
            chances *= more
        found: dict[str, float] = {}
        for row in chances.argsort(descending=True).tolist():
            word = self._tokenizer.decode(tokens[row, blanks].tolist()).strip()
            if any(map(str.isalnum, word)) and "##" not in word:
                found.setdefault(
                    word if word.isascii() else word.replace(" ", ""), chances[row].item()
                )
        return list(found.items())[:count]

    @cached_property
    def _filler(self) -> tuple[Any, int]:
        refusal = NotOffered(
            _(
                "{name} was not made to fill in blanks. Use a plain BERT model, such as "
                "google-bert/bert-base-uncased."
            ).format(name=self._title)
        )
        masks = [self._tokenizer.token_to_id(name) for name in (MASK, "<mask>")]
        if (
            masks == [None, None]
            or type(self._model.config) not in transformers.MODEL_FOR_MASKED_LM_MAPPING
        ):
            raise refusal
        with hub.quietly():
            model, report = transformers.AutoModelForMaskedLM.from_pretrained(
                self._folder,
                dtype=torch.float32,
                output_loading_info=True,
                local_files_only=True,
                trust_remote_code=False,
            )
        if report["missing_keys"]:
            raise refusal
        return model.eval(), next(mask for mask in masks if mask is not None)

    def _states(self, windows: list[Encoding], progress: Progress) -> Iterator[tuple[int, Tensor]]:
        """Each window's number, with a vector for each of its tokens. Like lengths go together."""
        sizes = [len(window) for window in windows]
        order = sorted(filter(sizes.__getitem__, range(len(sizes))), key=lambda at: -sizes[at])
        padding = getattr(self._model.config, "pad_token_id", None) or 0
        start, done, total = 0, 0, sum(sizes)
        while start < len(order):
            progress(Update(done / total, _("Encoding with {name}").format(name=self._title)))
            batch = order[start : start + max(_BATCH_TOKENS // sizes[order[start]], 1)]
            rows = [torch.tensor(windows[at].ids) for at in batch]
            tokens = torch.nn.utils.rnn.pad_sequence(rows, True, padding)
            mask = torch.arange(tokens.shape[1]) < torch.tensor([[sizes[at]] for at in batch])
            with torch.inference_mode():
                states = self._model(input_ids=tokens, attention_mask=mask.long())[0]
            for at, own in zip(batch, states, strict=True):
                done += sizes[at]
                yield at, own[: sizes[at]]
            start += len(batch)

    def _pool(self, states: Tensor) -> Tensor:
        vector = torch.cat([_pooled(mode, states) for mode in self._pooling.modes])
        for weights, activation in self._layers:
            vector = weights["linear.weight"].float() @ vector + weights.get("linear.bias", 0)
            vector = activation(vector)
        return vector


def _pooled(mode: str, states: Tensor) -> Tensor:
    match mode:
        case "cls":
            return states[0]
        case "lasttoken":
            return states[-1]
        case "max":
            return states.amax(0)
        case "mean_sqrt_len_tokens":
            return states.sum(0) / torch.tensor(len(states)).sqrt()
        case "weightedmean":
            places = torch.arange(1.0, len(states) + 1)
            return places @ states / places.sum()
    return states.mean(0)
