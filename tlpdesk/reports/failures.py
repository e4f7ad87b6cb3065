"""Ranks what fails, and follows it through time. No figure counts a row twice."""

from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import Any, Literal

import numpy as np
import pandas as pd

from tlpdesk.errors import UserError
from tlpdesk.i18n import _, ngettext
from tlpdesk.reports.cells import Reading
from tlpdesk.reports.dates import as_date
from tlpdesk.reports.ledger import Ledger
from tlpdesk.reports.numbers import shown
from tlpdesk.reports.values import (
    BLANK,
    MONTH,
    Bar,
    Coverage,
    Events,
    Failures,
    Month,
    Note,
    Pick,
    Question,
    Ranking,
    Row,
    Setup,
)
from tlpdesk.reports.wording import is_counted

_PAIR = ["group", "item", "detail"]
_EXAMPLES = 3
_REPEATS = Pick(repeated=True)


def _number(value: Any) -> float | None:
    """Rounding takes away what adding in binary leaves, and nothing that a cell could hold."""
    return None if pd.isna(value) else round(float(value), 8)


class Figures:
    """The rows that pass a setup's filters, and their findings of its rank."""

    def __init__(self, ledger: Ledger, setup: Setup) -> None:
        self.ledger, self.setup = ledger, (setup := ledger.complete(setup))
        self.amounts, self.days = (ledger.reading(setup, dates=own) for own in (False, True))
        self.by_count = is_counted(setup)
        months = ledger.months(setup)
        grouped = months if setup.group == MONTH else setup.group and ledger.values(setup.group)
        placed = ledger.placed_by_prediction(setup)
        self.rows = ledger.rows.assign(
            predicted=ledger.rows["predicted"] | placed,
            amount=self.amounts.values,
            day=self.days.values,
            month=pd.Series(months, dtype=object),
            group=pd.Series(grouped, ledger.rows.index, dtype=object),
            asset=pd.Series(
                ledger.values(setup.asset) if setup.asset else "", ledger.rows.index, dtype=object
            ),
        )[ledger.wanted(setup)]
        own = ledger.findings[ledger.findings["rank"] == setup.rank]
        own = own.assign(predicted=own["predicted"] | placed[own["row"]])
        self.findings = own.join(self.rows[["amount", "group"]], on="row", how="inner")

    def report(self, top: int, groups: Sequence[str] | int, find: str = "") -> Failures:
        """`groups` are those to rank within, or how many of the first. 0 is no limit, also for
        `top`. With `find`, only the bars whose names hold its words are listed."""
        names = self._groups()
        asked = names[: groups or None] if isinstance(groups, int) else groups
        rankings = self._rankings(self.rows, self.findings, top, asked, find) if asked else []
        together = self.rows.assign(group=""), self.findings.assign(group="")
        (first,) = self._rankings(*together, top, [""], find)
        total = Ranking(None, first.rows, first.amount, first.bars, first.kinds)
        coverage, questions = self._coverage(), self._questions()
        return Failures(self.setup, coverage, total, rankings, names, questions, self._notes())

    def _groups(self) -> list[str]:
        """The latest month first, or else the largest group."""
        if not self.setup.group:
            return []
        grouped = self.rows.groupby("group")
        sizes = grouped.size() if self.by_count else grouped["amount"].sum()
        names = sizes.sort_values(ascending=False, kind="stable").index.tolist()
        ordered = sorted(names, reverse=True) if self.setup.group == MONTH else names
        return sorted(ordered, key=lambda name: name == BLANK)

    def _rankings(
        self, rows: pd.DataFrame, found: pd.DataFrame, top: int, groups: Sequence[str], find: str
    ) -> list[Ranking]:
        rows, found = rows[rows["group"].isin(groups)], found[found["group"].isin(groups)]
        grouped, by_group = found.groupby(_PAIR, observed=True), rows.groupby("group")
        bars = pd.DataFrame(
            {
                "rows": grouped.size(),
                "amount": grouped["amount"].sum(min_count=1).round(8),
                "predicted": grouped["predicted"].sum(),
            }
        ).reset_index()
        keys = ["rows", "amount"] if self.by_count else ["amount", "rows"]
        bars = bars.sort_values(keys, ascending=False, kind="stable")
        # A row adds to the running share at its highest bar, and at no other.
        places = np.argsort(bars.index.to_numpy())[grouped.ngroup().to_numpy(int)]
        weights = 1.0 if self.by_count else found["amount"].fillna(0)
        firsts = found.assign(place=places, weight=weights).sort_values("place")
        firsts = firsts.drop_duplicates("row")
        bars["added"] = np.bincount(firsts["place"], firsts["weight"], len(bars))
        added = bars.groupby("group")["added"]
        bars["reach"] = added.cumsum() / added.transform("sum").where(lambda whole: whole > 0)
        sizes, sums = by_group.size().to_dict(), by_group["amount"].sum(min_count=1).to_dict()
        kinds = bars["group"].value_counts().to_dict()
        made: dict[str, list[Bar]] = {group: [] for group in groups}
        for word in find.casefold().split():
            bars = bars[_holding(bars["item"], word) | _holding(bars["detail"], word)]
        listed = bars.groupby("group").head(top) if top else bars
        for group, item, detail, count, amount, predicted, _added, reach in listed.to_numpy(object):
            made[group].append(Bar(item, detail, count, _number(amount), predicted, _number(reach)))
        return [
            Ranking(name, sizes.get(name, 0), _number(sums.get(name)), own, kinds.get(name, 0))
            for name, own in made.items()
        ]

    def _coverage(self) -> Coverage:
        predicted = self.findings.groupby("row")["predicted"].any()
        amounts = self.rows["amount"]
        share = amounts.loc[predicted.index].sum() / total if (total := amounts.sum()) > 0 else None
        untagged = int(self.rows["untagged"].sum())
        return Coverage(
            len(self.rows), len(predicted), int(predicted.sum()), untagged, _number(share)
        )

    def _readings(self) -> list[tuple[str, Reading]]:
        read = (self.setup.amount, self.amounts), (self.setup.date, self.days)
        return [(name, reading) for name, reading in read if name]

    def _questions(self) -> list[Question]:
        def meaning(reading: Reading, value: float) -> str:
            if reading is self.amounts:
                return f"{value:.12g}" if value % 1 == 0 else _decimal(value)
            return _("{date.day} {date:%B %Y}").format(date=as_date(value))

        return [
            Question(
                name,
                reading.example,
                {style: meaning(reading, value) for style, value in reading.choices.items()},
                int(reading.doubt.sum()),
            )
            for name, reading in self._readings()
            if reading.choices
        ]

    def _notes(self) -> list[Note]:
        notes, setup = [], self.setup
        for name, reading in self._readings():
            among = self._checked(name)
            bad = among[reading.unreadable[among]]
            blank = np.isnan(reading.values[among]) & ~(reading.unreadable | reading.doubt)[among]
            effect = (
                _("They add nothing to the sums.")
                if reading is self.amounts
                else _("They are in no month, and in no time between events.")
            )
            cells = dict.fromkeys(str(self.ledger.cells[name][at]).strip()[:24] for at in bad[:200])
            parts = [
                ngettext(
                    "{n:,} cell cannot be read ({examples})",
                    "{n:,} cells cannot be read ({examples})",
                    len(bad),
                ).format(n=len(bad), examples=", ".join(f"“{c}”" for c in list(cells)[:_EXAMPLES]))
            ] * bool(len(bad))
            if count := int(blank.sum()):
                words = ngettext("{n:,} cell is blank", "{n:,} cells are blank", count)
                parts.append(words.format(n=count))
            if parts:
                notes.append(Note(f"{name}: {'; '.join(parts)}. {effect}", Pick(unreadable=name)))
        if setup.amount and len(units := self.ledger.units(setup.amount)) > 1:
            words = _("{name} mixes {units}, which are added as if they were one unit.")
            notes.append(Note(words.format(name=setup.amount, units=", ".join(units))))
        if totals := self.ledger.rows["total"].sum():
            notes.append(Note(_("Rows of totals, which are left out: {n:,}.").format(n=totals)))
        if len(repeats := self._repeats(self.rows, "first")):
            words = _(
                "Rows that repeat another's text and cells: {n:,}, with {name} {sum}. They count, "
                "as they may be separate orders."
            )
            total = shown(repeats["amount"].sum())
            notes.append(Note(words.format(n=len(repeats), name=setup.amount, sum=total), _REPEATS))
        return notes

    def _repeats(self, rows: pd.DataFrame, keep: Literal["first", False]) -> pd.DataFrame:
        """Only with a date and an amount in common are two rows likely to be one."""
        priced = rows[(rows["amount"] > 0) & rows["day"].notna()]
        return priced[priced.duplicated("content", keep)]

    def _checked(self, name: str) -> Any:
        """The rows whose cells in a column matter. A period leaves out those with no date."""
        if name != self.setup.date:
            return self.rows.index.to_numpy()
        return np.flatnonzero(self.ledger.wanted(Setup(where=self.setup.where)))

    def events(
        self, pick: Pick, most: int, texts: Callable[[Sequence[int]], Sequence[str]]
    ) -> Events:
        """The first `most` rows are listed, the costliest or the latest first. `texts` gives those
        of passages."""
        rows = self.rows if pick.group is None else self.rows[self.rows["group"] == pick.group]
        months = rows["month"][rows["month"] != BLANK].unique()
        if pick.item:
            own = self.findings[self.findings["item"] == pick.item]
            own = own[own["detail"] == pick.detail] if pick.detail else own
            own = own.sort_values("predicted", kind="stable").drop_duplicates("row")
            marks = own.set_index("row")[["passage", "predicted"]]
            rows = rows.drop(columns=marks.columns).join(marks, how="inner")
        elif pick.uncovered:
            rows = rows[~rows.index.isin(self.findings["row"])]
        elif pick.repeated:
            rows = self._repeats(rows, False)
        elif pick.unreadable:
            reading = self.days if pick.unreadable == self.setup.date else self.amounts
            among = self._checked(pick.unreadable)
            among = among[np.isnan(reading.values[among]) & ~reading.doubt[among]]
            rows = self.ledger.rows.iloc[among].assign(
                amount=self.amounts.values[among], day=np.nan, month=BLANK, asset=""
            )
        trend = _trend(rows, months)
        rows = rows[rows["month"] == pick.month] if pick.month else rows
        rows = rows.sort_values(
            "day" if self.by_count else "amount", ascending=False, kind="stable"
        )
        cells = self.ledger.cells.get(pick.unreadable)
        if cells:
            rows = rows.iloc[np.argsort([cells[at] == "" for at in rows.index], kind="stable")]
        first = rows.head(most)
        parts = (first[name].tolist() for name in ("passage", "day", "amount", "predicted"))
        listed = [
            Row(
                passage,
                text,
                "" if np.isnan(day) else str(as_date(day)),
                _number(amount),
                predicted,
                str(cells[at]) if cells else "",
            )
            for at, text, passage, day, amount, predicted in zip(
                first.index, texts(first["passage"].tolist()), *parts, strict=True
            )
        ]
        return Events(
            len(rows),
            _number(rows["amount"].sum(min_count=1)),
            int(rows["predicted"].sum()),
            trend,
            *_gap(rows),
            listed,
            rows["passage"].tolist(),
        )

    def worth_labelling(self, count: int) -> list[int]:
        """Passages of unfinished rows. They are drawn at random, since an export is often sorted.
        Once a model has tagged them, those take turns with the costliest in a bar, which may be
        wrong, and the costliest in none, which may be missed. A row that is in a bar of actions
        instead, as "change out boom" is, seldom names a problem."""
        rows = self.rows[self.rows["predicted"] | self.rows["untagged"]]
        varied = rows.sample(min(count, len(rows)), random_state=0)["passage"].tolist()
        paired = self.ledger.findings.query("rank != 'items'")["row"]
        missed = rows[~(rows.index.isin(self.findings["row"]) | rows.index.isin(paired))]
        costly = (
            own[own["predicted"] & (own["amount"] > 0)]
            .nlargest(count, "amount")["passage"]
            .tolist()
            for own in (self.findings, missed)
        )
        turns = (own for turn in zip_longest(*costly, varied) for own in turn if own is not None)
        return list(dict.fromkeys(turns))[:count]

    def require_answers(self) -> None:
        """A file cannot ask, and must not pass for complete."""
        for question in (own for own in self._questions() if own.cells):
            option = "--date-order" if question.column == self.setup.date else "--decimal"
            choices = "; ".join(f"{option} {s} ({words})" for s, words in question.choices.items())
            message = _("{question} Answer that on the Reports screen, or give one of: {choices}.")
            raise UserError(message.format(question=question, choices=choices))

    def trends(self, *, grouped: bool) -> dict[str | None, list[Month]]:
        """The months of all the rows and, if asked, those in which each group has any."""
        dated = self.rows[self.rows["month"] != BLANK]
        found: dict[str | None, list[Month]] = {None: _trend(dated, dated["month"].unique())}
        if grouped and self.setup.group and self.setup.group != MONTH:
            own = dated.groupby(["group", "month"])["amount"]
            sums = pd.DataFrame({"rows": own.size(), "sum": own.sum(min_count=1)}).reset_index()
            for group, month, count, amount in sums.to_numpy(object):
                found.setdefault(group, []).append(Month(month, count, _number(amount)))
        return found

    def gaps(self, *, grouped: bool) -> dict[tuple[str | None, str, str], float]:
        """The mean days between the events of every bar that has two, as `events` gives it."""
        found = self.findings.join(self.rows[["day", "asset"]], on="row")
        spans = _spans(found if grouped else found.assign(group=""), [*_PAIR, "asset"])
        sums = spans.groupby(_PAIR, observed=True).sum().query("gaps > 0").reset_index()
        return {
            (group if grouped else None, item, detail): days / gaps
            for group, item, detail, days, gaps in sums.to_numpy(object)
        }


def _holding(names: "pd.Series[str]", word: str) -> "pd.Series[bool]":
    return names.isin([name for name in names.unique() if word in name.casefold()])


def _decimal(value: float) -> str:
    return _("{value:.12g}, about {whole:.0f}").format(value=value, whole=value)


def _trend(rows: pd.DataFrame, months: Any) -> list[Month]:
    """Every month from the group's first to its last, so that a quiet one shows."""
    if not len(months):
        return []
    grouped = rows.groupby("month")
    sizes, sums = grouped.size().to_dict(), grouped["amount"].sum(min_count=1).to_dict()
    names = np.arange(np.datetime64(min(months)), np.datetime64(max(months)) + 1).astype(str)
    return [Month(name, sizes.get(name, 0), _number(sums.get(name))) for name in names.tolist()]


def _spans(rows: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """The days from the first event to the last, and the intervals in them. Rows that name no
    asset may be of any, and are left out."""
    known = rows[rows["day"].notna() & (rows["asset"] != BLANK)]
    days = known.groupby(keys, observed=True)["day"]
    return pd.DataFrame({"days": days.max() - days.min(), "gaps": days.nunique() - 1})


def _gap(rows: pd.DataFrame) -> tuple[float | None, int]:
    days, gaps = _spans(rows, ["asset"]).sum()
    return days / gaps if gaps else None, int(gaps)
