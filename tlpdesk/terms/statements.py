"""Finds what the text itself says of the kinds of its terms."""

from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

import regex

from tlpdesk.terms.grammar import is_content, is_noun, joined, singulars, tag
from tlpdesk.terms.wording import MOST_WORDS, Wording

_REACH = 120
# The broader term stands before each of these, and a list of narrower ones after it.
_BEFORE_KINDS = regex.compile(
    r",? (?:such as|including|especially|e\.g\.,?|for example,?) "
    r"|,?(?:主要|通常|一般|大致|[可又还应]以?|至少)*(?:包括|分为|分成):?|,(?:例如|比如|诸如|如(?![果图表下何]))"
)
# And here the list comes first.
_AFTER_KINDS = regex.compile(
    r",? (?:and|or) other | (?:is an?|are) (?:kind|type|form)s? of "
    r"|(?:以?及|和|或)其[他它]|是一种|等(?![等于效级离温压同价])(?:[几多两三四各][种类])?"
)
_ALSO_FOR_PARTS = regex.compile("包括|including")
_PARTICIPLE = regex.compile(r"\w\w[^e\W]ed$")
_SEPARATOR = regex.compile(r"(,? (?:and|or) |, ?|、|以?及|和|或者?)")
_CLAUSE_END = regex.compile(r"[.;:。!?()\n]|(?<=\p{Han}),")


class Statement(NamedTuple):
    """`other` is another name for `term`, or a kind of it. `evidence` is the wording."""

    term: str
    other: str
    evidence: str
    sure: bool


def kinds(wording: Wording) -> Iterator[Statement]:
    """As in "defects such as cracks and pores" and "裂纹、气孔等缺陷"."""
    for text in wording.texts:
        for pattern, list_first in ((_BEFORE_KINDS, False), (_AFTER_KINDS, True)):
            for cue in pattern.finditer(text):
                sides = clause_before(text, cue.start()), clause_after(text, cue.end())
                listed, named = sides if list_first else sides[::-1]
                if cue[0] == "是一种":
                    named = named.rpartition("的")[2]
                term = noun_phrase(wording, named, last=not list_first)
                items = list(_items(wording, listed, backwards=list_first)) if term else []
                # One item alone is as often the rest of the sentence, and 包括 also lists parts.
                is_plain = len(items) > 1 or "kind" in cue[0] or "type" in cue[0]
                is_plain = is_plain and not _ALSO_FOR_PARTS.search(cue[0])
                # What follows 等 may be what happens to the list: 膨胀阀等堵塞.
                is_plain = is_plain and is_noun(wording.cut(term)[-1]) if items else False
                for item in () if _PARTICIPLE.search(term) else items:
                    wide, narrow = _singular(wording, term), _singular(wording, item)
                    if not wide.endswith(narrow):
                        ends = (item, term) if list_first else (term, item)
                        sure = is_plain or narrow.endswith(wide)
                        yield Statement(wide, narrow, quoted(text, cue, *ends), sure)


def clause_before(text: str, at: int) -> str:
    return str(_CLAUSE_END.split(text[max(at - _REACH, 0) : at])[-1]).strip()


def clause_after(text: str, at: int) -> str:
    return str(_CLAUSE_END.split(text[at : at + _REACH])[0]).strip()


def quoted(text: str, cue: regex.Match[str], first: str, last: str) -> str:
    start = text.rfind(first, 0, cue.start())
    end = text.find(last, cue.end())
    return text[cue.start() if start < 0 else start : cue.end() if end < 0 else end + len(last)]


def _items(wording: Wording, listed: str, *, backwards: bool) -> Iterator[str]:
    """From the cue outwards, up to the item that the rest of the sentence runs into."""
    parts = _SEPARATOR.split(listed)[:: -1 if backwards else 1]
    for at in range(0, len(parts), 2):
        words = wording.cut(parts[at])
        if not (item := noun_phrase(wording, parts[at], last=backwards)):
            return
        rest = words[len(wording.cut(item)) :]
        # In Chinese the head comes last, so what stands before 的 is not the item.
        if not backwards and "的" in rest:
            return
        yield item
        runs_on = len(words) > len(wording.cut(item)) + (words[0] in ("a", "an", "the"))
        if runs_on or (not backwards and at and parts[at - 1].strip() not in ",、"):
            return


def noun_phrase(wording: Wording, text: str, *, last: bool) -> str:
    """The noun phrase that ends the text, or starts it. A long run of content words has taken in
    a verb, so it is cut back to the longest part that recurs."""
    words = wording.cut(text.strip('“”"'))
    if words and words[0] in ("a", "an", "the"):
        del words[0]
    step = -1 if last else 1
    run = list(takewhile(is_content, words[::step]))[:MOST_WORDS]
    for size in range(len(run), 0, -1):
        part = tuple(run[:size][::step])
        found = joined(part)
        is_whole = size == len(words) and size < 4
        if len(found) > 1 and (is_whole or found in wording.phrases or size == 1):
            return found if is_noun(part[-1]) or tag(part[-1])[0] in "vl" else ""
    return ""


def _singular(wording: Wording, phrase: str) -> str:
    start, space, head = phrase.rpartition(" ")
    return next((start + space + word for word in singulars(head) if wording.count(word)), phrase)
