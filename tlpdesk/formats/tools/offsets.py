"""Converts between code points and the UTF-16 units that browsers and Java count."""

import re
from bisect import bisect_left

from tlpdesk.corpus.annotation import Range
from tlpdesk.errors import UserError
from tlpdesk.i18n import _

_WIDE = re.compile("[\U00010000-\U0010ffff]")


class Offsets:
    def __init__(self, text: str) -> None:
        self.text = text
        self._points = [] if text.isascii() else [match.start() for match in _WIDE.finditer(text)]
        self._units = [at + before for before, at in enumerate(self._points)]

    def to_units(self, point: int) -> int:
        return point + bisect_left(self._points, point)

    def as_points(self, start: int, end: int) -> Range | None:
        """None if the text has no such range."""
        return (start, end) if 0 <= start <= end <= len(self.text) else None

    def as_units(self, start: int, end: int) -> Range | None:
        """In code points. None also if an end falls inside a character."""
        first, last = (at - bisect_left(self._units, at) for at in (start, end))
        is_whole = (self.to_units(first), self.to_units(last)) == (start, end)
        return self.as_points(first, last) if is_whole else None

    def quoted(self, start: int, end: int, quote: str | None) -> Range:
        """The range in code points or, where only that covers the tool's own quotation, in units.
        Tools differ in how they quote white space."""
        for place in (self.as_points(start, end), self.as_units(start, end)):
            if place and (quote is None or _solid(quote) == _solid(self.text[slice(*place)])):
                return place
        if quote is None:
            raise self.outside(start, end)
        raise UserError(
            _(
                "A span quotes “{quote}”, but at its offsets the text has “{there}”. Restore the "
                "text that was annotated, or correct the offsets."
            ).format(quote=quote[:80], there=self.text[start:end][:80])
        )

    def outside(self, start: int, end: int) -> UserError:
        return UserError(
            _(
                "The span from {start} to {end} does not fit its text, which has {length} "
                "characters. Restore the text that was annotated, or correct the offsets."
            ).format(start=start, end=end, length=len(self.text))
        )


def _solid(text: str) -> str:
    return "".join(text.replace("\\n", "").replace("\\r", "").split())
