"""Finds the other names that the text itself gives its terms."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile

import regex

from tlpdesk.terms.grammar import BEFORE_A_NOUN, is_content, joined, tag, word_set
from tlpdesk.terms.statements import Statement, clause_after, clause_before, noun_phrase, quoted
from tlpdesk.terms.wording import MOST_WORDS, Wording
from tlpdesk.text.characters import HAN

_BRACKETED = regex.compile(r" ?\(([a-z][a-z/-]{1,8})\)")
_ALSO_CALLED = regex.compile(
    r"[,(]? ?(?:(?:以下|下文|也|又|亦)?(?:简称|俗称)|[又也亦][称叫])[为作做]?[:“\"]?"
    r"|[ ,(]+(?:also (?:called|known as)|a\.k\.a\.?) "
)
_NUMERAL = regex.compile("c{0,3}x{0,3}(?:i[vx]|v?i{0,3})")
# Brackets hold these too, and they are in capitals, but they are no names: 试验压力(MPa).
_REMARKS = word_set("""
    mpa gpa kva kwh mwh khz mhz ghz rpm psi ppm gpm lpm cfm vac vdc hrc hrb hbw max min lhs rhs
""")
_JOINING = word_set("和 及 或 以及 是 为 即 了")


def definitions(wording: Wording) -> list[Statement]:
    """As in "pressure relief valve (PRV)", "钨极氩弧焊(TIG)" and "手工电弧焊,简称手弧焊". None is
    sure where the text gives one short form two meanings, or one term two short forms."""
    found = [*_in_brackets(wording), *_also_called(wording)]
    partners = defaultdict(set)
    for term, other, _evidence, sure in found:
        if sure:
            partners[term].add(other.removesuffix("s"))
            partners[other].add(term.removesuffix("s"))
    return [
        each._replace(sure=each.sure and len(partners[each.term]) == len(partners[each.other]) == 1)
        for each in found
    ]


def _in_brackets(wording: Wording) -> Iterator[Statement]:
    for text in wording.texts:
        for cue in _BRACKETED.finditer(text) if "(" in text else ():
            before, short = clause_before(text, cue.start()), cue[1]
            if HAN.match(before[-1:]):
                term, sure = _named(wording, before) if len(short) > 2 else ("", False)
                # Initials need more characters than they have letters. Else it is a gloss of
                # the last word, or only the end of the term was found.
                sure = sure and len(short) < len(term) and short not in _REMARKS
                sure = sure and "/" not in short
            else:
                term, sure = _spelt_out(wording.cut(before), short), True
            if term and not _NUMERAL.fullmatch(short):
                # An alias matches in any case, so "AR" would take in the argon of "Ar".
                sure = sure and wording.acronyms.get(short, True)
                yield Statement(term, short, quoted(text, cue, term, ""), sure)


def _also_called(wording: Wording) -> Iterator[Statement]:
    for text in wording.texts:
        for cue in _ALSO_CALLED.finditer(text):
            term, sure = _named(wording, clause_before(text, cue.start()))
            after = clause_after(text, cue.end())
            other = noun_phrase(wording, after, last=False)
            if term and other and term != other:
                yield Statement(term, other, quoted(text, cue, term, other), sure)


def _named(wording: Wording, before: str) -> tuple[str, bool]:
    """The term that is being given another name, and whether it is plain where that starts. It
    may occur only here, and its head alone (电弧焊 of 钨极惰性气体保护电弧焊) is a broader thing,
    so Chinese is cut back only to a verb."""
    term = noun_phrase(wording, before, last=True)
    words = wording.cut(before.strip('“”"'))[::-1]
    run = list(takewhile(is_content, words[: MOST_WORDS + 2]))
    while run and tag(run[-1]).startswith(("v", "d", "a")):
        run.pop()
    if not HAN.search(term):
        return term, True
    whole = joined(tuple(run[::-1])) if run else ""
    # Where its end recurs without it, the start is as often the sentence's: 大鼠 or 血清.
    is_padded = len(whole) > len(term) and term in wording.phrases
    term = max(term, whole, key=len)
    rest = words[len(wording.cut(term)) :]
    opens = not rest or not rest[0].isalnum() or rest[0] in BEFORE_A_NOUN | _JOINING
    return term, opens and not is_padded


def _spelt_out(words: list[str], short: str) -> str:
    """The last few words, if their initials make the short form."""
    letters = short.replace("/", "").replace("-", "")
    for count in range(2, min(len(words), MOST_WORDS + 2) + 1):
        parts = " ".join(words[-count:]).replace("-", " ").split()
        initials = "".join(part[0] for part in parts if part not in ("of", "and", "the"))
        if letters in (initials, initials + "s") and is_content(words[-count]):
            return " ".join(words[-count:])
    return ""
