"""What mining proposes, as plain values."""

from collections.abc import Collection
from enum import StrEnum
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from tlpdesk.i18n import _


class Reason(StrEnum):
    """Why a variant or a narrower term is proposed."""

    MISSPELLING = "misspelling"
    ABBREVIATION = "abbreviation"
    SPACING = "spacing"
    INFLECTION = "inflection"
    DEFINED = "defined"
    SYNONYM = "synonym"
    OPPOSITE = "opposite"
    SIBLING = "sibling"
    PATTERN = "pattern"
    HEAD = "head"


CONTRASTS = (Reason.OPPOSITE, Reason.SIBLING)
REASONS = {
    Reason.MISSPELLING: _("Misspelling"),
    Reason.ABBREVIATION: _("Abbreviation"),
    Reason.SPACING: _("Spacing"),
    Reason.INFLECTION: _("Inflection"),
    Reason.DEFINED: _("Defined in the text"),
    Reason.SYNONYM: _("Used alike"),
    Reason.OPPOSITE: _("Likely an opposite"),
    Reason.SIBLING: _("Likely another thing"),
    Reason.PATTERN: _("Stated in the text"),
    Reason.HEAD: _("Same head"),
}


class Candidate(Struct, frozen=True):
    text: str
    count: int
    score: float


class Option(Struct, frozen=True):
    """`score` runs up to 1. `evidence` is the wording that states it, where there is any."""

    text: str
    reason: Reason
    score: float
    ticked: bool
    count: int = 0
    evidence: str = ""


class Group(Struct, frozen=True):
    """A term with its proposed variants, or with its proposed narrower terms."""

    text: str
    count: int
    options: tuple[Option, ...]
    is_term: bool = False

    @property
    def ticked(self) -> list[str]:
        return [option.text for option in self.options if option.ticked]

    def ticking(self, texts: Collection[str]) -> Self:
        """With just these options ticked."""
        options = (replace(option, ticked=option.text in texts) for option in self.options)
        return replace(self, options=tuple(options))


class Occurrence(Struct, frozen=True):
    passage: int
    before: str
    text: str
    after: str


class Occurrences(Struct, frozen=True):
    """`passages` holds them all, and `lines` a selection."""

    count: int
    passages: list[int]
    lines: list[Occurrence]


class Coverage(Struct, frozen=True):
    """Of the `letters` (Chinese characters too), `covered` lie in a term or an alias, and so many
    `passages` hold one. `read` passages were looked at, of the `total`."""

    covered: int
    letters: int
    passages: int
    read: int
    total: int

    def __str__(self) -> str:
        words = _(
            "Terms cover {text:.1%} of the text, and occur in {passages:.0%} of the passages."
        )
        summary = words.format(
            text=self.covered / max(self.letters, 1), passages=self.passages / max(self.read, 1)
        )
        sample = _("All counts are from a sample of {read:,} of {total:,} passages.")
        if self.read < self.total:
            summary += " " + sample.format(read=self.read, total=self.total)
        return summary
