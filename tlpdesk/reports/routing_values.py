"""The values of task routing, and the dictionaries as users type them."""

import re
from collections.abc import Mapping

from msgspec import Struct

from tlpdesk.corpus.annotation import Span
from tlpdesk.errors import UserError
from tlpdesk.i18n import _
from tlpdesk.text.characters import fold

MOST_POINTS, MOST_DEPARTMENTS, LONGEST_ENTRY = 999, 200, 100
_BETWEEN = re.compile(r"[\r\n;；、，]|(?<!\d),|,(?!\d{3})")
_WHOLE = re.compile(r"\+?([1-9][0-9]{0,2})(?:[.,]00?)?")
_POINTS = re.compile(r"(.*?)\s*[=\t]\s*([-+]?[\d.]*)")


class Department(Struct, frozen=True):
    """`entries` is its dictionary: each word or phrase, with the points that it counts for."""

    name: str
    threshold: int = 1
    entries: dict[str, int] = {}


class Trial(Struct, frozen=True):
    """How rules learnt from a column did on rows that they had not seen. A row is right if just
    its own departments were named, and partly right if some were, or others too."""

    column: str
    commonest: int
    right: int = 0
    partly: int = 0
    unassigned: int = 0
    wrong: int = 0

    @property
    def rows(self) -> int:
        return self.right + self.partly + self.unassigned + self.wrong

    def __str__(self) -> str:
        words = _(
            "Learnt from {column}. Cross-validated on {n:,} rows: {right:.1%} right, {partly:.1%} "
            "partly right, {unassigned:.1%} unassigned, {wrong:.1%} wrong. Always giving the "
            "commonest answer is right on {commonest:.1%}."
        )
        if self.right <= self.commonest:
            words += " " + _("So the text does not tell the departments apart yet.")
        names = "right", "partly", "unassigned", "wrong", "commonest"
        shares = {name: getattr(self, name) / self.rows for name in names}
        return words.format(column=self.column, n=self.rows, **shares)


class Rules(Struct, frozen=True):
    """With `several`, a task goes to every department that reaches its threshold. Without, it goes
    to the one that is furthest past it, or to all that tie for that."""

    departments: tuple[Department, ...] = ()
    several: bool = True
    trial: Trial | None = None

    def check(self) -> None:
        names = [fold(own.name).strip() for own in self.departments]
        if len(names) > MOST_DEPARTMENTS:
            raise UserError(_("There can be {n} departments at most.").format(n=MOST_DEPARTMENTS))
        for own, name in zip(self.departments, names, strict=True):
            if not name or names.count(name) > 1:
                raise UserError(_("Give each department a name of its own."))
            for what, points in [(own.name, own.threshold), *own.entries.items()]:
                if not (isinstance(points, int) and 0 < points <= MOST_POINTS):
                    raise _bad_points(what)
            for entry in own.entries:
                is_one = len(entry) <= LONGEST_ENTRY and not _BETWEEN.search(entry)
                if not (is_one and any(map(str.isalnum, entry))):
                    message = _("“{entry}” is not a word or a phrase of up to {n} characters.")
                    raise UserError(message.format(entry=entry[:30], n=LONGEST_ENTRY))


class Clue(Struct, frozen=True):
    """A place in a task that has an entry of a department's dictionary."""

    start: int
    end: int
    entry: str
    points: int
    negated: bool = False


class Count(Struct, frozen=True):
    """One department's case. Negated clues are kept to be shown, and give no points."""

    department: str
    points: int
    threshold: int
    clues: tuple[Clue, ...]


class Route(Struct, frozen=True):
    """`departments` is empty if the task is unassigned. `counts` has each department with a clue,
    the strongest first."""

    text: str
    departments: tuple[str, ...]
    counts: tuple[Count, ...]
    entities: tuple[Span, ...] = ()

    @property
    def verdict(self) -> str:
        return " | ".join(self.departments) or _("unassigned")

    def words(self, count: Count) -> str:
        """Its clues as the task writes them."""

        def said(clue: Clue) -> str:
            written = " ".join(self.text[clue.start : clue.end].split())
            if clue.negated:
                return _("{words} (negated)").format(words=written)
            return f"{written} +{clue.points}"

        return ", ".join(map(said, count.clues))

    @property
    def reasons(self) -> list[str]:
        """Why each department is named or, if none is, how near the nearest came."""
        named = [own for own in self.counts if own.department in self.departments]
        words = _("{department} has {points} and needs {threshold}: {words}")
        return [
            words.format(
                department=own.department,
                points=own.points,
                threshold=own.threshold,
                words=self.words(own),
            )
            for own in named or self.counts[:1]
        ] or [_("No dictionary has any of its words.")]


def _bad_points(what: str) -> UserError:
    message = _("Give “{what}” a whole number from 1 to {most}.")
    return UserError(message.format(what=what, most=MOST_POINTS))


def parse_points(typed: str, what: str) -> int:
    if not (whole := _WHOLE.fullmatch(fold(typed))):
        raise _bad_points(what)
    return int(whole[1])


def split_entries(typed: str) -> list[str]:
    return list(filter(None, map(str.strip, _BETWEEN.split(typed))))


def parse_entries(typed: str) -> dict[str, int]:
    """One entry a line, or between commas. "crack = 2" counts for two points, as it does with a
    tab, which is how two columns of a spreadsheet are pasted."""
    entries = {}
    for piece in split_entries(typed):
        entry, points = piece, "1"
        if found := _POINTS.fullmatch(fold(piece)):
            entry, points = piece[: found.end(1)], found[2]
        entries[" ".join(entry.split())] = parse_points(points, entry)
    return entries


def typed_entries(entries: Mapping[str, int]) -> str:
    def line(text: str, points: int) -> str:
        return text if points == 1 and not _POINTS.fullmatch(fold(text)) else f"{text} = {points}"

    return "\n".join(line(*entry) for entry in entries.items())
