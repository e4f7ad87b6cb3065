"""A recipe's regular-expression replacements, which can neither hang nor lose the offsets."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import regex
from msgspec import Struct

from tlpdesk.corpus.annotation import Range
from tlpdesk.errors import UserError
from tlpdesk.i18n import _

TIMEOUT = 1.0  # seconds, for one pattern on one text
# A text may become this many times as long, plus the slack, so that rules cannot fill the memory.
_GROWTH, _SLACK = 20, 1000


class Replacement(Struct, frozen=True):
    r"""`text` may use the pattern's groups, as \1."""

    pattern: str
    text: str = ""


class Rewriter:
    def __init__(self, replacements: Sequence[Replacement], *, ignore_case: bool) -> None:
        self._rules = []
        for rule in replacements:
            with _faults(rule):
                if not rule.pattern:
                    raise regex.error(_("it is empty"))
                pattern = regex.compile(rule.pattern, regex.IGNORECASE if ignore_case else 0)
                # An empty branch always matches, which tests the groups that `text` refers to.
                regex.sub(f"|{rule.pattern}", rule.text, "", count=1)
            self._rules.append((pattern, rule))

    def __call__(self, text: str) -> str:
        limit = len(text) * _GROWTH + _SLACK
        for pattern, rule in self._rules:
            with _faults(rule):
                text = pattern.sub(rule.text, text, timeout=TIMEOUT)
                if len(text) > limit:
                    raise regex.error(_("it makes the text far longer"))
        return text

    def traced(self, text: str) -> tuple[str, list[Range] | None]:
        """The new text and, if it differs, the stretch of `text` behind each of its characters."""
        if (rewritten := self(text)) == text:
            return text, None
        length = len(text)
        origins = [(at, at + 1) for at in range(length)]
        for pattern, rule in self._rules:
            moved: list[Range] = []
            reached = 0
            # A pattern may search from the end, with (?r).
            for match in sorted(pattern.finditer(text), key=lambda match: match.span()):
                a, b = match.span()
                start = origins[a][0] if a < len(origins) else length
                whole = start, origins[b - 1][1] if a < b else start
                moved += origins[reached:a] + [whole] * len(match.expand(rule.text))
                reached = b
            text, origins = pattern.sub(rule.text, text), moved + origins[reached:]
        return rewritten, origins


@contextmanager
def _faults(rule: Replacement) -> Iterator[None]:
    try:
        yield
    except TimeoutError as error:
        message = _("The pattern “{pattern}” takes too long. Simplify it, or remove it.")
        raise UserError(message.format(pattern=rule.pattern)) from error
    except (regex.error, IndexError, OverflowError, RecursionError) as error:
        message = _(
            "“{pattern}” cannot be replaced by “{text}”: {reason}. Correct the rule, or remove it. "
            "A \\ before a mark such as ( or + makes it plain text."
        )
        raise UserError(
            message.format(pattern=rule.pattern, text=rule.text, reason=error)
        ) from error
