"""Reads how a Sentence-BERT folder says that its tokens' vectors become one. Loads no library."""

from pathlib import Path, PurePosixPath
from typing import Any

from msgspec import MsgspecError, Struct, json

from tlpdesk.errors import UserError
from tlpdesk.i18n import _

_NEEDS = {"Pooling": ["config.json"], "Dense": ["config.json", "model.safetensors"]}
# In the order in which their vectors are joined.
_MODES = {
    "cls": "pooling_mode_cls_token",
    "max": "pooling_mode_max_tokens",
    "mean": "pooling_mode_mean_tokens",
    "mean_sqrt_len_tokens": "pooling_mode_mean_sqrt_len_tokens",
    "weightedmean": "pooling_mode_weightedmean_tokens",
    "lasttoken": "pooling_mode_lasttoken",
}


class _Module(Struct):
    path: str
    type: str

    @property
    def kind(self) -> str:
        return self.type.rpartition(".")[2]


class Pooling(Struct, frozen=True):
    """`layers` follow the pooling: each is a file of weights, and the name of its activation.
    A plain BERT says nothing, and gets the mean of its tokens."""

    modes: tuple[str, ...] = ("mean",)
    layers: tuple[tuple[Path, str], ...] = ()
    longest: int | None = None
    lower_case: bool = False


def _read(path: Path, type: Any = dict[str, Any]) -> Any:
    try:
        return json.decode(path.read_bytes(), type=type)
    except (OSError, MsgspecError) as error:
        raise UserError(
            _("{path} is missing or damaged. Copy or download the whole model again.").format(
                path=path
            )
        ) from error


def _modules(folder: Path) -> list[_Module]:
    listing = folder / "modules.json"
    found: list[_Module] = _read(listing, list[_Module]) if listing.exists() else []
    return [module for module in found if module.kind not in ("Transformer", "Normalize")]


def missing_files(folder: Path) -> list[str]:
    """Those that the pooling needs, as paths inside the folder."""
    names = (
        PurePosixPath(m.path, name) for m in _modules(folder) for name in _NEEDS.get(m.kind, ())
    )
    return [str(name) for name in names if not (folder / name).is_file()]


def read_pooling(folder: Path) -> Pooling:
    modes, layers = Pooling().modes, []
    for module in _modules(folder):
        config = _read(folder / module.path / "config.json") if module.kind in _NEEDS else {}
        if module.kind == "Dense":
            activation = str(config.get("activation_function", "Tanh")).rpartition(".")[2]
            layers.append((folder / module.path / "model.safetensors", activation))
            continue
        named = config.get("pooling_mode") or [m for m, key in _MODES.items() if config.get(key)]
        modes = (named,) if isinstance(named, str) else tuple(named)
        if not modes or not _MODES.keys() >= set(modes):
            raise UserError(
                _(
                    "{path} pools its words in a way that is not supported. Choose another model."
                ).format(path=folder / module.path)
            )
    settings = folder / "sentence_bert_config.json"
    config = _read(settings) if settings.exists() else {}
    lower_case = bool(config.get("do_lower_case"))
    return Pooling(modes, tuple(layers), config.get("max_seq_length"), lower_case)
