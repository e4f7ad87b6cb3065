"""Brings the forms of one problem or action together, such as "leak", "leaking" and "leakage".

Items are never stemmed, since a "bearing" is no "bear".
"""

from collections.abc import Iterable, Sequence

import networkx as nx
from Stemmer import Stemmer

# What a stemmer does not bring together.
_IRREGULAR = {"broken": "break", "broke": "break", "worn": "wear", "torn": "tear"}
_IRREGULAR |= {"leakage": "leak", "leaky": "leak", "failure": "fail", "faulty": "fault"}
_IRREGULAR |= {"failures": "fail", "blown": "blew", "corrosion": "corrode", "noisy": "noise"}


def headwords(spellings: Iterable[tuple[str, str]], preferred: Sequence[str]) -> dict[str, str]:
    """`spellings` pairs each name with a text that goes by it. Names whose texts share their stems
    are one, and go by whichever is first in `preferred`."""
    stem, groups = Stemmer("english").stemWord, nx.utils.UnionFind(preferred)
    owners: dict[str, str] = {}
    for name, text in spellings:
        stems = " ".join(stem(_IRREGULAR.get(word, word)) for word in text.lower().split())
        groups.union(name, owners.setdefault(stems, name))
    heads: dict[str, str] = {}
    return {name: heads.setdefault(groups[name], name) for name in preferred}
