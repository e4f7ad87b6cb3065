"""Reads off a regular expression the plain text that its matches must hold."""

from collections import deque

import regex

# Each takes a pass over all the text.
_MOST_TEXTS = 6
_DEEPEST = 20
# Only the everyday syntax is read. An expression with anything else is tried on every passage.
_TOKEN = regex.compile(
    r"""(?P<open>\((?:\?:|(?![?*]))) | (?P<close>\)) | (?P<bar>\|)
    | (?P<optional>(?:[?*]|\{0*(?:,\d*)?\}(?<!\{\}))[?+]?)
    | (?P<repeated>(?:\+|\{0*[1-9]\d*(?:,\d*)?\})[?+]?)
    | (?P<other>[.^$] | \\[bBdDsSwWAZ] | \\[pP]\{\w+\} | \[\^?(?:[^][\\]|\\.)+\] | [^\0-~\p{Han}])
    | \\(?P<plain>[!-/:-@\[-`{-~ ]) | (?P<plain>[^\\\[\]{}(])""",
    regex.VERBOSE,
)
Tokens = deque[tuple[str | None, str]]


def needed_texts(pattern: str) -> tuple[str, ...]:
    """Every match of this sound expression holds one of them. With none, nothing is known."""
    found = list(_TOKEN.finditer(pattern))
    if sum(len(token[0]) for token in found) < len(pattern) or pattern.count("(") > _DEEPEST:
        return ()
    return _of_branches(deque((token.lastgroup, token["plain"] or "") for token in found))


def _of_branches(tokens: Tokens) -> tuple[str, ...]:
    """Up to the bracket that closes them."""
    branches = [_of_sequence(tokens)]
    while tokens and tokens.popleft()[0] == "bar":
        branches.append(_of_sequence(tokens))
    texts = tuple(dict.fromkeys(text for branch in branches for text in branch))
    return texts if all(branches) and len(texts) <= _MOST_TEXTS else ()


def _of_sequence(tokens: Tokens) -> tuple[str, ...]:
    """Its longest run of plain characters, or what one of its groups needs if that says more."""
    choices: list[tuple[str, ...]] = []
    run = ""
    while tokens and tokens[0][0] not in ("bar", "close"):
        kind, character = tokens.popleft()
        inside = _of_branches(tokens) if kind == "open" else ()
        following = tokens[0][0] if tokens else None
        if following != "optional":
            run += character
            choices += filter(all, (inside, (run,)))
        if kind != "plain" or following == "optional":
            run = ""
    return max(filter(None, choices), key=lambda texts: min(map(len, texts)), default=())
