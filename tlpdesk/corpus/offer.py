"""What is suggested for one passage."""

from typing import NamedTuple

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


# It is here because the window imports the module of whatever it receives.
class Answer(NamedTuple):
    """`notices` say why a model or an encoder is not in use."""

    offers: dict[int, Offer]
    notices: list[str]
