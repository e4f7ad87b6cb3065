"""When a likely reading of a word is only offered, since one Enter would merge it everywhere."""

from tlpdesk.terms.contrasts import american
from tlpdesk.terms.spelling import Shape, squashed
from tlpdesk.terms.wording import Wording
from tlpdesk.vectors.recipe import STOP_WORDS

# Read off the wrong ticks in work orders, abstracts and synthesis procedures.
_SHORT, _SHORT_IN_PROSE = 4, 5
_USES_OF_A_SLIP_IN_PROSE = 2
_PLAIN = 0.6
_USES_SEEN = 30


def is_doubtful(wording: Wording, word: str, target: str, shape: Shape, chance: float) -> bool:
    if shape is Shape.RESPACED or american(word) == american(target):
        return False
    uses, is_slip = wording.count(word), shape in (Shape.SLIP, Shape.TWO_SLIPS)
    if is_slip and wording.is_prose:
        # Edited text has more rare words than slips: "phosphonate" is no "phosphate".
        is_rare = uses <= _USES_OF_A_SLIP_IN_PROSE and not wording.acronyms.get(word)
        if shape is Shape.TWO_SLIPS or len(word) <= _SHORT_IN_PROSE or not is_rare:
            return True
    if _is_piece(wording, word):
        return True
    if word.startswith(target) and len(rest := word.removeprefix(target)) > 1:
        return rest in STOP_WORDS  # "systemat" is two words.
    return uses == 1 and len(squashed(word)) <= _SHORT and chance < _PLAIN


def _is_piece(wording: Wording, word: str) -> bool:
    """Whether it mostly makes a word with its neighbour. With "dip" for an alias, "dip stick"
    would turn into "dipstick stick"."""
    starts, words = wording.find([word]).starts[:_USES_SEEN], wording.words
    sides = zip(wording.ids[starts - 1], wording.ids[starts + 1], strict=True)
    joins = (wording.count(words[a] + word) or wording.count(word + words[b]) for a, b in sides)
    return 2 * sum(map(bool, joins)) > len(starts)
