"""What the live learner proposes for one passage. The window imports this, so it stays light."""

from msgspec import Struct

from tlpdesk.corpus.annotation import Span


class Proposal(Struct, frozen=True):
    """Each span has a confidence, and the reason at the same place says why it is suggested."""

    spans: tuple[Span, ...] = ()
    reasons: tuple[str, ...] = ()
