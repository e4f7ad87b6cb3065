"""Fetches and opens Hugging Face encoders. The only module that imports transformers."""

import logging
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, NamedTuple

import huggingface_hub
import msgspec
import torch
import transformers
from huggingface_hub import errors
from huggingface_hub.utils.tqdm import tqdm
from tokenizers import Tokenizer
from transformers.initialization import no_init_weights

from tlpdesk.errors import UserError
from tlpdesk.i18n import _
from tlpdesk.progress import Progress, Update
from tlpdesk.taggers.pretrained import CONFIG, WEIGHTS, is_name, local_folder

_SMALL_FILES = ("*.json", "*.txt", "*.model")


class Pretrained(NamedTuple):
    """`unknown` is the token for what the vocabulary lacks; `longest` the most tokens at once."""

    model: Any
    tokenizer: Tokenizer
    unknown: int | None
    longest: int


@contextmanager
def quietly() -> Iterator[None]:
    """No progress bars, advice or telemetry from the libraries."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY = True
    for name in ("transformers", "huggingface_hub"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    with warnings.catch_warnings(action="ignore"):
        transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        yield


def find(base: str, download: bool, progress: Progress) -> Path:
    """The folder that holds `base`. Uses the network only if it is missing and may be fetched."""
    if folder := local_folder(base):
        return folder
    if not is_name(base):
        raise UserError(
            _(
                "“{base}” is neither a folder nor the name of a model on Hugging Face, such as "
                "“google-bert/bert-base-chinese”."
            ).format(base=base)
        )
    if not download:
        raise UserError(
            _(
                "The pretrained model “{base}” is not on this computer. Allow it to be "
                "downloaded, or name a folder that holds it."
            ).format(base=base)
        )
    progress(Update(None, _("Downloading {base}").format(base=base)))
    try:
        with quietly():
            return _download(base, progress)
    except errors.RepositoryNotFoundError as error:
        raise UserError(
            _(
                "Hugging Face has no public model called “{base}”. Check the name, or name a "
                "folder that holds the model."
            ).format(base=base)
        ) from error
    except UserError:
        raise
    # The hub's client passes on whatever its HTTP library, its downloader or the disk raises.
    except Exception as error:
        raise UserError(
            _(
                "“{base}” could not be downloaded ({reason}). Check the name and the network, or "
                "name a folder that holds the model."
            ).format(base=base, reason=_reason(error))
        ) from error


def _download(base: str, progress: Progress) -> Path:
    message = _("Downloading {base}: {megabytes:.0f} MB")
    most = 0.0

    class Reporter(tqdm):
        """The client may keep two of these for one file, so the one that is ahead counts."""

        received = 0.0

        def update(self, n: float | None = 1) -> None:
            nonlocal most
            self.received += n or 0
            most = max(most, self.received)
            progress(Update(None, message.format(base=base, megabytes=most / 1e6)))

    names = [name for name in huggingface_hub.list_repo_files(base) if "/" not in name]
    weights = [found for p in WEIGHTS if (found := [n for n in names if fnmatch(n, p)])]
    if not weights or CONFIG not in names:
        raise _unusable(base, _("it has no configuration or no weights"))
    small = [n for n in names if n != CONFIG and any(fnmatch(n, p) for p in _SMALL_FILES)]
    # The configuration comes last, so that an interrupted download does not pass for finished.
    for name in (*small, *weights[0]):
        huggingface_hub.hf_hub_download(base, name, tqdm_class=Reporter)
    return Path(huggingface_hub.hf_hub_download(base, CONFIG)).parent


def open_pretrained(folder: Path, title: str) -> Pretrained:
    """Runs no code from the folder, and never uses the network."""
    if not (folder / CONFIG).is_file():
        raise _unusable(title, _("it has no {file}").format(file=CONFIG))
    local: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
    try:
        with quietly():
            tokenizer: Any = transformers.AutoTokenizer.from_pretrained(folder, **local)
            model, report = transformers.AutoModel.from_pretrained(
                folder, dtype=torch.float32, output_loading_info=True, **local
            )
            backend = getattr(tokenizer, "backend_tokenizer", None)
            if backend is None or len(tokenizer) <= len(tokenizer.all_special_ids):
                raise ValueError(_("it has no tokenizer that gives offsets"))
            if len(tokenizer) > model.get_input_embeddings().num_embeddings:
                raise ValueError(_("its tokenizer does not fit its weights"))
            if any("pooler" not in name for name in report["missing_keys"]):
                raise ValueError(_("some of its weights are missing"))
            if model.config.is_encoder_decoder:
                raise ValueError(_("it is a model for generating text"))
            sample = torch.tensor([backend.encode("a").ids])
            if model(input_ids=sample)[0].shape != (*sample.shape, model.config.hidden_size):
                raise ValueError(_("it gives no vector for each token"))
    # transformers has no exception of its own: a broken folder can raise any.
    except Exception as error:
        raise _unusable(title, _reason(error)) from error
    # RoBERTa and its kin keep two positions for themselves.
    positions = getattr(model.config, "max_position_embeddings", 0) - 2
    longest = min(tokenizer.model_max_length, positions) if positions > 0 else 1 << 30
    return Pretrained(model, backend, tokenizer.unk_token_id, longest)


def dump_config(model: Any) -> bytes:
    """Without the folder that the model came from, which is no business of whoever gets it."""
    config = msgspec.json.decode(model.config.to_json_string(use_diff=False))
    config.pop("_name_or_path", None)
    return msgspec.json.encode(config)


def build(config: bytes) -> Any:
    """The model that `dump_config` described, with its weights still to be filled in."""
    values = msgspec.json.decode(config, type=dict[str, Any])
    if values["model_type"] not in transformers.CONFIG_MAPPING:
        raise UserError(
            _(
                "This model is built on “{kind}”, which the installed transformers library does "
                "not know. Update the library."
            ).format(kind=values["model_type"])
        )
    # These keys can name code on the hub, and a model file comes from anyone.
    plain = {k: v for k, v in values.items() if not k.startswith("_") and "implementation" not in k}
    try:
        with quietly(), no_init_weights():
            return transformers.AutoModel.from_config(  # type: ignore[no-untyped-call]
                transformers.AutoConfig.for_model(**plain), trust_remote_code=False
            )
    except Exception as error:
        raise ValueError("the configuration makes no sense") from error


def read_tokenizer(member: bytes) -> Tokenizer:
    try:
        return Tokenizer.from_buffer(member)
    # The library raises bare Exception.
    except Exception as error:
        raise ValueError("the tokenizer makes no sense") from error


def _reason(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")


def _unusable(title: str, reason: str) -> UserError:
    return UserError(
        _(
            "“{base}” cannot be used as an encoder: {reason}. Choose a Hugging Face text encoder "
            "such as BERT, with its configuration, tokenizer and weights."
        ).format(base=title, reason=reason)
    )
