"""Tells opposites and siblings, which look alike and are used alike, from variants."""

import re

from rapidfuzz.distance import Postfix, Prefix

from tlpdesk.terms.grammar import is_english
from tlpdesk.terms.proposals import Reason
from tlpdesk.terms.spelling import squashed

# Whole words, and the parts in which two words differ: inlet and outlet, 进油管 and 出油管.
_OPPOSITES = """
    left:right l:r lft:rht lt:rt front:rear front:back f:r fore:aft forward:reverse fwd:rev in:out
    in:ex im:ex in:de en:dis up:down upper:lower top:bottom high:low hi:lo h:l over:under min:max
    minimum:maximum inner:outer on:off open:close open:closed start:stop hot:cold male:female
    positive:negative pos:neg north:south east:west sub:super hyper:hypo pre:post primary:secondary
    supply:return suction:discharge intake:exhaust horizontal:vertical ac:dc port:starboard
    左:右 上:下 前:后 内:外 进:出 进:回 进:排 入:出 高:低 正:负 正:反 阴:阳 开:关 开:闭 合:分 冷:热
    大:小 长:短 主:副 主:从 升:降 增:减 交:直 干:湿 横:纵 凸:凹 吸:排 送:收 有:无 粗:细 软:硬 强:弱
"""
# Science names different things with these, and a general dictionary lacks most such words.
_SIBLINGS = """
    macro:micro inter:intra endo:exo mono:di di:tri di:de uni:bi ethyl:methyl ate:ite ate:ide
    ite:ide ane:ene ene:yne
"""
_PAIRS = {
    frozenset(pair.split(":")): reason
    for pairs, reason in ((_OPPOSITES, Reason.OPPOSITE), (_SIBLINGS, Reason.SIBLING))
    for pair in pairs.split()
}
_NEGATIONS = frozenset(("un", "non", "dis", "de", "anti", "in", "im", "非", "不", "无"))
_NUMBER = re.compile(r"\d+|[一二三四五六七八九十甲乙丙丁]")


def contrast(one: str, other: str) -> Reason | None:
    """Whether the spelling alone shows that two folded words name different things."""
    if _NUMBER.findall(one) != _NUMBER.findall(other):
        return Reason.SIBLING
    one, other = map(squashed, _differing_parts(one, other))
    short, long = sorted((one, other), key=len)
    if any(long == prefix + short for prefix in _NEGATIONS) or long == short + "nt":
        return Reason.OPPOSITE
    # A single letter tells two codes apart (LH, RH), but in a long word it is a slip.
    is_code = not one.isascii() or len(long) < 4
    for pair in _differences(one, other):
        if pair in _PAIRS and (is_code or min(map(len, pair)) > 1):
            return _PAIRS[pair]
    if is_code and one.isascii() and len(one) == len(other) and sorted(one) != sorted(other):
        return Reason.SIBLING
    return None


def _differing_parts(one: str, other: str) -> tuple[str, str]:
    """Of two compounds that are the same but for one part, that part."""
    ones, others = one.split("-"), other.split("-")
    differing = [pair for pair in zip(ones, others, strict=False) if pair[0] != pair[1]]
    return differing[0] if len(ones) == len(others) and len(differing) == 1 else (one, other)


def _differences(one: str, other: str) -> list[frozenset[str]]:
    """What is left of the two without some or all of the beginning and end that they share."""
    start = Prefix.similarity(one, other)
    end = Postfix.similarity(one[start:], other[start:])
    return [
        frozenset((one[a : len(one) - b], other[a : len(other) - b]))
        for a in range(start + 1)
        for b in range(end + 1)
    ]


def are_two_words(one: str, other: str) -> bool:
    """Whether both are in the dictionary, as "belt" and "bolt" are, and are not merely its British
    and American spellings."""
    one, other = _differing_parts(one, other)
    return is_english(one) and is_english(other) and american(one) != american(other)


def american(word: str) -> str:
    for endings in (("is", "iz"), ("our", "or"), ("tre", "ter"), ("yre", "ire")):
        word = word.replace(*endings)
    return word
