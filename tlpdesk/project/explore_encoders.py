"""Finds, fetches and opens the pretrained models that representations use."""

from importlib import import_module
from pathlib import Path
from typing import Any

from tlpdesk.errors import UserError
from tlpdesk.i18n import _
from tlpdesk.progress import Progress
from tlpdesk.taggers import pretrained
from tlpdesk.vectors.encoded import Encoder
from tlpdesk.vectors.pooling import missing_files


def _sentences() -> Any:
    """It loads torch, which the window's process must never reach."""
    pretrained.require_installed()
    return import_module("tlpdesk.taggers.sentences")


class Encoders:
    """Only `fetch` uses the network."""

    def __init__(self) -> None:
        self._open: dict[Path, Encoder] = {}

    def needs_download(self, base: str) -> bool:
        folder = pretrained.local_folder(base)
        if folder is None:
            return pretrained.is_name(base)
        return folder != Path(base).expanduser() and bool(missing_files(folder))

    def fetch(self, base: str, progress: Progress) -> None:
        _sentences().fetch(base, progress)

    def folder(self, base: str) -> Path:
        pretrained.require_installed()
        folder = pretrained.local_folder(base)
        if folder is None or self.needs_download(base):
            raise UserError(
                _(
                    "The pretrained model “{base}” is not on this computer. Allow it to be "
                    "downloaded, or name a folder that holds it."
                ).format(base=base)
            )
        return folder

    def open(self, base: str) -> Encoder:
        folder = self.folder(base)
        if folder not in self._open:
            self._open[folder] = _sentences().SentenceEncoder(folder, base)
        return self._open[folder]
