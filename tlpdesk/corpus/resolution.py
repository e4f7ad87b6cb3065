"""How the layers of a passage settle into the corpus."""

from collections.abc import Mapping
from enum import StrEnum

from msgspec.structs import replace

from tlpdesk.corpus.annotation import EMPTY, Annotation, State
from tlpdesk.corpus.categories import filled_in

GOLD = "gold"


class Attention(StrEnum):
    """Why a passage needs a decision-maker."""

    DISPUTED = "disputed"
    QUESTION = "question"
    # An annotator has changed it since the ruling.
    CHANGED = "changed"


def resolve(layers: Mapping[str, Annotation]) -> Annotation:
    """Done gold, or else what everyone who finished agrees on. Only a DONE result is corpus.

    Where they disagree the result is DISPUTED, and where nobody finished it is gold's unfinished
    work. Words settle in the same way, by themselves.
    """
    gold = layers.get(GOLD, EMPTY)
    others = [annotation for layer, annotation in layers.items() if layer != GOLD]
    if not others:
        return gold
    settled = gold
    finished = [annotation for annotation in others if annotation.state is State.DONE]
    if finished and gold.state is not State.DONE:
        if len({annotation.claims() for annotation in finished}) == 1:
            settled = replace(finished[0], note=gold.note or finished[0].note, question="")
        else:
            settled = replace(gold, state=State.DISPUTED)
    if gold.state is not State.DONE and settled.state is State.DONE and gold.categories:
        # Those that were taken from a column hold where the annotators chose none.
        settled = replace(settled, categories=filled_in(settled.categories, gold.categories))
    cuts = {annotation.words for annotation in others if annotation.words is not None}
    agreed = cuts.pop() if len(cuts) == 1 else None
    words = agreed if gold.words is None else gold.words
    return replace(settled, words=words, picked=any(own.picked for own in layers.values()))


def overlay(current: Annotation, incoming: Annotation) -> Annotation:
    """Each kind of labelling comes from `incoming` only where it has something to say."""
    own = current if incoming.state is State.TODO else incoming
    categories = own.categories
    if State.TODO in (incoming.state, current.state):
        categories = filled_in(incoming.categories, current.categories)
    return replace(
        own,
        categories=categories,
        words=incoming.words or current.words,
        note=incoming.note or current.note,
        question=incoming.question or current.question,
    )


def contradicts(one: Annotation, other: Annotation) -> bool:
    return State.TODO not in (one.state, other.state) and one.claims() != other.claims()
