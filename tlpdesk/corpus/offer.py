"""What is suggested for one passage."""

from msgspec import Struct

from tlpdesk.corpus.annotation import Span
from tlpdesk.corpus.linking import Link


class Offer(Struct, frozen=True):
    """`reasons` says of each span why it is suggested."""

    spans: tuple[Span, ...] = ()
    reasons: tuple[str, ...] = ()
    links: tuple[Link, ...] = ()
    categories: tuple[str, ...] = ()


NO_OFFER = Offer()
