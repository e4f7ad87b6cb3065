"""Keeps the rows of the failure report in memory, and in step with the project."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import msgspec
import numpy as np
import pandas as pd
from msgspec.structs import replace

from tlpdesk.corpus.annotation import State
from tlpdesk.corpus.lexicon import Lexicon
from tlpdesk.corpus.scheme import Kind
from tlpdesk.graph.edits import TAG, NodeEdit
from tlpdesk.graph.nodes import Nodes
from tlpdesk.i18n import _
from tlpdesk.progress import Progress, Update
from tlpdesk.project.gate import Gate
from tlpdesk.project.graph_models import ranked_models
from tlpdesk.project.reports_categories import Sorter, Sure, sets_of
from tlpdesk.reports.forms import headwords
from tlpdesk.reports.ledger import Ledger, is_total
from tlpdesk.reports.original import columns_of
from tlpdesk.reports.pairing import findings, roles_of
from tlpdesk.reports.values import RANKS, Rank, Setup
from tlpdesk.store import journal, predictions, reports, rows
from tlpdesk.store.codec import Codec
from tlpdesk.store.database import Connection, stamps

_RANKS = list(RANKS)
_PEOPLE, _MODEL, _NOBODY = range(3)


class _Read(msgspec.Struct, frozen=True, gc=False):
    """What one passage says. `place` is its document and its start.

    `forms` are its mentions, and `affirmed` those that are not negated.
    `found` holds a rank and two forms for each finding, end to end."""

    place: tuple[int, int]
    file: int
    meta: str
    text: str
    by: int
    forms: Sequence[int]
    affirmed: Sequence[int]
    found: Sequence[int]
    categories: Sure


class Loaded:
    """`preferred` names a model whose predictions count before the chosen one's."""

    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self._version = -1
        self._basis: object = None
        self._naming: object = None
        self._ledger: Ledger | None = None
        self._nodes, self._passages = Nodes(), dict[int, _Read]()
        self.preferred = ""
        # The key in the graph of each name that the ledger uses.
        self.keys: dict[str, str] = {}
        self._headwords: dict[Rank, dict[str, str]] = {}

    def ledger(self, db: Connection, setup: Setup, lexicon: Lexicon, progress: Progress) -> Ledger:
        """The setup's labels must have been guessed."""
        codec, standing = self._gate.codec(db), self._gate.standing(db)
        version = stamps(db).version
        roles = roles_of(setup, [name for kind, name in codec.ids if kind is Kind.SPAN])
        # A model repeats other people's labels.
        predicts = setup.predictions and not standing.blind
        models = sorted(ranked_models(db) if predicts else [], key=self.preferred.__ne__)
        basis, touched = (codec.names, roles, predicts, models, standing.view), None
        # Until all has been read, a fault must leave nothing that passes for up to date.
        known, self._basis = self._basis == basis and version >= self._version, None
        if known:
            touched = journal.touched_since(db, self._version)
            for pk in touched:
                self._passages.pop(pk, None)
        else:
            self._nodes, self._passages = Nodes(), dict[int, _Read]()
        sorter = Sorter(db, codec)
        for batch in reports.report_rows(db, standing.view, touched):
            guesses = predictions.get_predictions(db, [row[0] for row in batch]) if predicts else {}
            for row in batch:
                own = guesses.get(row[0], {})
                self._passages[row[0]] = self._read(row, own, models, codec, roles, sorter)
            progress(Update(None, _("Reading {n:,} passages").format(n=len(self._passages))))
        naming = lexicon, rows.all_rows(db, "node_edits")
        if touched != [] or naming != self._naming or self._ledger is None:
            self._nodes.know(lexicon.terms)
            edits = (msgspec.json.decode(row["body"], type=NodeEdit) for row in naming[1])
            named = [replace(e, label=codec.names.get(e.label, e.label)) for e in edits]
            given = {term.text for term in lexicon.terms if term.aliases}
            given |= {edit.value for edit in named if edit.kind == "name"}
            self._ledger = self._assemble(named, given, roles, codec)
        self._version, self._basis, self._naming = version, basis, naming
        return self._ledger

    def name_of(self, text: str) -> str:
        """The name that a spelling goes by."""
        if not text or text in self.keys:
            return text
        return next(map(self._nodes.name, self._nodes.called(text)), text)

    def detail_of(self, text: str, rank: Rank) -> str:
        """The name that a spelling of a problem or an action goes by."""
        name = self.name_of(text)
        return self._headwords.get(rank, {}).get(name, name)

    def _read(
        self,
        row: tuple[int, int, int, str, str, str | None, int, str],
        guesses: Mapping[str, str],
        models: Sequence[str],
        codec: Codec,
        roles: Mapping[str, Rank],
        sorter: Sorter,
    ) -> _Read:
        pk, document, start, text, state, body, file, meta = row
        by, counted = _PEOPLE, body
        if state != State.DONE:
            counted = next((guesses[name] for name in models if name in guesses), None)
            by = _MODEL if counted else _NOBODY
        annotation = codec.decode(counted, start)
        form = self._nodes.form
        forms = [form(text[s.start : s.end], s.label) for s in annotation.spans]
        affirmed = [own for own, s in zip(forms, annotation.spans, strict=True) if not s.negated]
        found = [
            number
            for rank, item, other in findings(text, annotation, roles)
            for number in (_RANKS.index(rank), forms[item], forms[other] if other >= 0 else -1)
        ]
        categories = sorter.categories(pk, state, body, guesses)
        numbers = tuple(forms), tuple(affirmed), tuple(found)
        return _Read((document, start), file, meta, text, by, *numbers, categories)

    def _assemble(
        self, edits: Sequence[NodeEdit], given: set[str], roles: Mapping[str, Rank], codec: Codec
    ) -> Ledger:
        """`given` are the names that people chose."""
        pks = sorted(self._passages, key=lambda pk: self._passages[pk].place)
        read = [self._passages[pk] for pk in pks]
        passage, by = np.array(pks, int), np.array([own.by for own in read], int)
        documents = np.array([own.place[0] for own in read], int)
        _pks, firsts, row = np.unique(documents, return_index=True, return_inverse=True)
        heads = [read[at] for at in firsts.tolist()]
        hashes = np.array([hash((own.text, own.meta)) for own in read], np.int64)
        table = pd.DataFrame(
            {
                "document": documents[firsts],
                "passage": passage[firsts],
                "file": np.array([own.file for own in heads], int),
                "total": np.array([bool(is_total(own.text)) for own in heads], bool)
                & (np.bincount(row) == 1),
                "content": np.add.reduceat(hashes, firsts),
                "predicted": np.bincount(row, by == _MODEL) > 0,
                "untagged": np.bincount(row, by == _NOBODY) > 0,
            }
        )
        mentioned, _owners = _flat([own.forms for own in read])
        names, labels = self._names(edits, given, roles, mentioned)
        numbers, owners = _flat([own.found for own in read])
        owners = owners[::3]
        found = pd.DataFrame(
            {
                "row": row[owners],
                "rank": pd.Categorical.from_codes(numbers[::3], pd.Index(_RANKS)),
                "item": names.take(numbers[1::3]),
                "detail": names.take(numbers[2::3]),
                "passage": passage[owners],
                "predicted": by[owners] == _MODEL,
            }
        ).sort_values("predicted", kind="stable")
        forms, owners = _flat([own.affirmed for own in read])
        mentions = {"row": row[owners], "label": labels.take(forms), "name": names.take(forms)}
        return Ledger(
            table,
            found.drop_duplicates(["row", "rank", "item", "detail"]),
            pd.DataFrame(mentions),
            columns_of([msgspec.json.decode(own.meta) for own in heads]),
            sets_of(codec, len(heads), row.tolist(), [own.categories for own in read]),
        )

    def _names(
        self, edits: Sequence[NodeEdit], given: set[str], roles: Mapping[str, Rank], mentioned: Any
    ) -> tuple["pd.Categorical[str]", "pd.Categorical[str]"]:
        """The name and the label of each form, and an empty one last."""
        nodes = self._nodes
        nodes.settle(edits, mentioned)
        named = {node: nodes.name(node) for node in np.flatnonzero(nodes.mentions).tolist()}
        self.keys = {name: nodes.keys[node] for node, name in named.items()}
        of_form = nodes.of_form.tolist()
        names = [named.get(node, "") for node in of_form]
        spelt = list(map(nodes.spelt, range(len(of_form))))
        uses = np.bincount(mentioned, minlength=len(of_form)).tolist()
        for rank in (own for own in _RANKS if own != "items"):
            # What a person has split off in the graph stays apart.
            forms = [
                form
                for form, (_text, label) in enumerate(spelt)
                if uses[form] and roles.get(label) == rank and TAG not in nodes.keys[of_form[form]]
            ]
            counts: Counter[str] = Counter()
            for form in forms:
                counts[names[form]] += uses[form]
            order = sorted(counts, key=lambda name: (name not in given, -counts[name], name))
            heads = headwords(((names[form], spelt[form][0]) for form in forms), order)
            for form in forms:
                names[form] = heads[names[form]]
            self._headwords[rank] = heads
        return pd.Categorical([*names, ""]), pd.Categorical([*(own[1] for own in spelt), ""])


def _flat(lists: Sequence[Sequence[int]]) -> tuple[Any, Any]:
    """The numbers of all the lists, and the list that each is from."""
    owners = np.repeat(np.arange(len(lists)), np.fromiter(map(len, lists), int))
    return np.fromiter(chain.from_iterable(lists), int), owners
