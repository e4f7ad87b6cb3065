"""What a failure report is asked, and what it answers. Importing it loads no pandas."""

from typing import Literal

from msgspec import Struct

from tlpdesk.i18n import _

Rank = Literal["items", "problems", "actions"]
RANKS: dict[Rank, str] = {
    "problems": _("Items and problems"),
    "actions": _("Items and actions"),
    "items": _("Items"),
}
# The name under which the date's month can be grouped by, as a column can.
# These two are stored in setups, so they are the same in every language.
MONTH = "(month)"
BLANK = "(blank)"


class Setup(Struct, frozen=True, omit_defaults=True):
    """None is guessed, and an empty value means none. A label stands for those below it too.

    `group` is the column to rank within, normally the asset's. `styles` holds the user's answers
    about columns that can be read in two ways. `where` keeps only rows with these values, and
    `since` and `until` those in these months, written as "2024-03".
    """

    items: tuple[str, ...] | None = None
    problems: tuple[str, ...] | None = None
    actions: tuple[str, ...] | None = None
    amount: str | None = None
    date: str | None = None
    asset: str | None = None
    group: str | None = None
    rank: Rank | None = None
    by_count: bool = False
    predictions: bool = True
    styles: dict[str, str] = {}
    where: dict[str, str] = {}
    since: str = ""
    until: str = ""


class Bar(Struct, frozen=True):
    """`detail` is the problem or the action. `amount` is None where no row has one. `predicted`
    rows have this only from a model. `reach` is the running share: the rows of this bar and
    those above it, of the rows in any bar, each counted once."""

    item: str
    detail: str
    rows: int
    amount: float | None
    predicted: int
    reach: float | None

    @property
    def name(self) -> str:
        return pair_name(self.item, self.detail)


def pair_name(item: str, detail: str) -> str:
    return f"{item} · {detail}" if detail else item


class Ranking(Struct, frozen=True):
    """`rows` and `amount` are of all the group's rows, with a bar or not. `group` is None for the
    whole report, and `kinds` counts the bars that there would be with no limit."""

    group: str | None
    rows: int
    amount: float | None
    bars: list[Bar]
    kinds: int


class Coverage(Struct, frozen=True):
    """Of all `rows`, those `covered` by some bar, with their `share` of the amount. `predicted`
    of them rest on a model, and `untagged` rows have text that nobody and no model has read."""

    rows: int
    covered: int
    predicted: int
    untagged: int
    share: float | None


class Question(Struct, frozen=True):
    """A column with cells such as `example`. `choices` say what that means in each style. `cells`
    still wait for the answer."""

    column: str
    example: str
    choices: dict[str, str]
    cells: int

    def __str__(self) -> str:
        return _("How is “{example}” in the column {column} to be read?").format(
            example=self.example, column=self.column
        )


class Pick(Struct, frozen=True):
    """The rows of a bar, of a group, or of both. Or else those whose cell in some column is
    `unreadable`, those `uncovered` by any bar, or those `repeated`. A `month` narrows all but the
    trend."""

    group: str | None = None
    item: str = ""
    detail: str = ""
    unreadable: str = ""
    uncovered: bool = False
    repeated: bool = False
    month: str = ""


class Note(Struct, frozen=True):
    """A reason to doubt the figures, perhaps with the rows that it is about."""

    text: str
    rows: Pick | None = None


class Failures(Struct, frozen=True):
    """`setup` has its guesses filled in, and `groups` names all those with rows."""

    setup: Setup
    coverage: Coverage
    whole: Ranking
    rankings: list[Ranking]
    groups: list[str]
    questions: list[Question]
    notes: list[Note]


class Month(Struct, frozen=True):
    name: str
    rows: int
    amount: float | None


class Row(Struct, frozen=True):
    """`cell` is the unreadable one, where those were asked for."""

    passage: int
    text: str
    date: str
    amount: float | None
    predicted: bool
    cell: str = ""


class Events(Struct, frozen=True):
    """The rows of a pick. `listed` are the first of them, and `passages` has one for each.

    `gap` is the mean number of days between events, over `gaps` intervals. An asset's rows of
    one day are one event, and no interval runs from one asset to another.
    """

    rows: int
    amount: float | None
    predicted: int
    trend: list[Month]
    gap: float | None
    gaps: int
    listed: list[Row]
    passages: list[int]


class Offer(Struct, frozen=True):
    """What a setup can be made of. `forms` are groups of names that should be merged, and
    `shortenings` those that perhaps should."""

    labels: list[str]
    columns: list[str]
    numbers: list[str]
    dates: list[str]
    months: list[str]
    forms: list[list[str]]
    shortenings: list[list[str]]
    has_items: bool
