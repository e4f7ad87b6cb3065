"""The table of model kinds. A kind's module, and its libraries, load on first use."""

from dataclasses import dataclass
from importlib import import_module

from tlpdesk.errors import UserError
from tlpdesk.i18n import _
from tlpdesk.taggers.base import Tagger


@dataclass(frozen=True)
class Kind:
    name: str
    title: str
    home: str
    neural: bool = False
    # The least number of inner spans, and their least share of all spans, that it learns from.
    nesting: tuple[int, float] | None = None
    segments: bool = False
    takes_vectors: bool = False

    def learns_nested(self, inner: int, spans: int) -> bool:
        return self.nesting is not None and inner >= max(self.nesting[0], self.nesting[1] * spans)

    def tagger(self) -> type[Tagger]:
        module, name = self.home.split(":")
        tagger: type[Tagger] = getattr(import_module(f"tlpdesk.taggers.{module}"), name)
        return tagger


KINDS = {
    kind.name: kind
    for kind in (
        Kind("hmm", _("HMM"), "hmm:HmmTagger"),
        Kind("crf", _("CRF"), "crf:CrfTagger", nesting=(10, 0.05)),
        Kind("bilstm", _("BiLSTM"), "bilstm:BilstmTagger", neural=True, takes_vectors=True),
        Kind(
            "bilstm-crf", _("BiLSTM-CRF"), "bilstm:BilstmCrfTagger", neural=True, takes_vectors=True
        ),
        Kind("encoder", _("Encoder"), "encoder:EncoderTagger", neural=True, nesting=(0, 0)),
        Kind("segmenter", _("Segmenter"), "segmenter:SegmenterTagger", segments=True),
    )
}


def find_kind(name: str) -> Kind:
    if name not in KINDS:
        raise UserError(
            _("There is no kind of model called “{name}”. Choose one of: {kinds}.").format(
                name=name, kinds=", ".join(KINDS)
            )
        )
    return KINDS[name]
