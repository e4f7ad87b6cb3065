"""Keeps the knowledge graph in memory, and in step with the project."""

from collections import Counter
from collections.abc import Iterator, Sequence

import msgspec
import numpy as np
from msgspec.structs import replace

from tlpdesk.corpus.lexicon import Lexicon
from tlpdesk.corpus.people import name_key
from tlpdesk.corpus.scheme import Kind
from tlpdesk.formats.triples import Triple
from tlpdesk.graph.edits import NodeEdit, Verdict
from tlpdesk.graph.network import Network
from tlpdesk.graph.nodes import Nodes
from tlpdesk.graph.normal import normal
from tlpdesk.graph.statements import Rows, Statements
from tlpdesk.graph.values import Filter
from tlpdesk.i18n import _
from tlpdesk.progress import Progress, Update
from tlpdesk.project.gate import Gate
from tlpdesk.project.graph_models import ranked_models
from tlpdesk.project.graph_witnesses import witnessed
from tlpdesk.store import graph, journal, rows
from tlpdesk.store.codec import Codec, parse
from tlpdesk.store.database import Connection, stamps

_decode_triples = msgspec.json.Decoder(list[Triple]).decode


def stored_name(codec: Codec, kind: Kind, name: str) -> str:
    """The scheme's id for a name, so that it follows a renaming, or else the name itself."""
    return codec.ids.get((kind, name), name)


def _name(codec: Codec, stored: str) -> str:
    """Empty for a label that has been deleted."""
    return codec.names.get(stored, "" if stored in codec.rows else stored)


class Loaded:
    """`outside` holds the imported triples and those of the terms, each with its file's name."""

    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self._version = -1
        self._basis: object = None
        # The last one used, which a query that needs none takes so as not to build another.
        self.filter = Filter()

    def _start(self) -> None:
        self.nodes, self._types = Nodes(), dict[str, int]()
        self._stated = Statements(self.nodes, self._types)
        self._given = Statements(self.nodes, self._types)
        self._lexicon: Lexicon | None = None
        self._files: dict[str, str] = {}
        self._columns: dict[str, dict[int, list[str]]] = {}
        self.outside: list[Triple] = []
        self.origins: list[str] = []

    def follow(self, db: Connection, lexicon: Lexicon, progress: Progress) -> None:
        version = stamps(db).version
        if version == self._version and lexicon is self._lexicon:
            return
        codec, standing = self._gate.codec(db), self._gate.standing(db)
        # A model repeats other people's labels, and imported triples may be an export of them.
        self.view, models = standing.view, [] if standing.blind else ranked_models(db)
        basis, touched = (codec.names, models, self.view), None
        # Until all has been read, a fault must leave nothing that passes for up to date.
        known, self._basis = self._basis == basis and version >= self._version, None
        if known:
            touched = journal.touched_since(db, self._version)
            self._stated.forget(touched)
        else:
            self._start()
        done = 0
        for batch in graph.stating(db, self.view, models, touched):
            read = ((pk, at, text, parse(body), not model) for pk, at, text, body, model in batch)
            self._stated.add_passages(read, codec.names)
            done += len(batch)
            progress(Update(None, _("Reading the graph: {n:,} passages").format(n=done)))
        for column in self._columns:
            self._read_column(db, column, touched)
        files = {} if standing.blind else graph.triple_file_names(db)
        if files != self._files or lexicon is not self._lexicon:
            self._read_outside(db, codec, files, lexicon)
        self._settle(db, codec, standing.blind)
        self._version, self._basis = version, basis

    def _read_outside(
        self, db: Connection, codec: Codec, files: dict[str, str], lexicon: Lexicon
    ) -> None:
        self._files, self._lexicon = files, lexicon
        self.nodes.know(lexicon.terms)
        types = {normal(name): name for kind, name in codec.ids if kind is Kind.RELATION}
        kind_of = types.get(normal("is a"), "is a")
        self.outside = [
            Triple(term.text, kind_of, broader, term.label or "")
            for term in lexicon.terms
            for broader in term.broader
        ]
        self.origins = [_("The project's terms")] * len(self.outside)
        for id_, name in files.items():
            body = rows.get_rows(db, "triple_files", [id_])[id_]["body"]
            triples = _decode_triples(body)
            if any(label in body for label in codec.rows):
                triples = list(_named(codec, triples))
            self.outside += triples
            self.origins += [name] * len(triples)
        self._given = Statements(self.nodes, self._types)
        self._given.add_triples(self.outside)

    def _settle(self, db: Connection, codec: Codec, blind: bool) -> None:
        edits = (
            msgspec.json.decode(r["body"], type=NodeEdit) for r in rows.all_rows(db, "node_edits")
        )
        named = [replace(edit, label=_name(codec, edit.label)) for edit in edits]
        stored = {
            row["key"]: msgspec.json.decode(row["body"], type=Verdict)
            for row in ([] if blind else rows.all_rows(db, "verdicts"))
        }
        self._verdicts = {
            k: replace(v, relation=_name(codec, v.relation)) for k, v in stored.items()
        }
        vouched = Statements(self.nodes, self._types)
        vouched.add_passages(witnessed(db, list(stored.values())), codec.names)
        parts = (self._stated, self._given)
        # A witness must keep its nodes alive, but not count a mention twice.
        mentioned = np.concatenate([part.mentions["form"] for part in parts])
        extra = vouched.mentions["form"]
        self.nodes.settle(named, np.append(mentioned, extra[~np.isin(extra, mentioned)]))
        self._mentions = (self._stated.mentions, vouched.mentions)
        self._rows: Rows = np.concatenate([part.rows for part in (*parts, vouched)])
        self._network: Network | None = None

    def network(self, db: Connection, wanted: Filter) -> Network:
        if self._network is None or self.filter != wanted:
            allowed = self._passages_with(db, wanted) or ()
            made = Network(
                self.nodes, list(self._types), self._rows, self._verdicts, wanted, allowed
            )
            self.filter, self._network = wanted, made
        return self._network

    def _passages_with(self, db: Connection, wanted: Filter) -> set[int] | None:
        """The passages that pass the filter's metadata, or None if it has none."""
        found: set[int] | None = None
        for column, value in wanted.meta:
            values = self._column(db, column)
            distinct = {own for listed in values.values() for own in listed}
            same = {own for own in distinct if name_key(own) == name_key(value)}
            having = {pk for pk, listed in values.items() if not same.isdisjoint(listed)}
            found = having if found is None else found & having
        return found

    def mentioning(self, node: int) -> list[int]:
        found = (m["source"][self.nodes.of_form[m["form"]] == node] for m in self._mentions)
        return sorted({pk for sources in found for pk in sources.tolist()})

    def values(self, db: Connection, column: str) -> Counter[str]:
        return Counter(value for listed in self._column(db, column).values() for value in listed)

    def _column(self, db: Connection, column: str) -> dict[int, list[str]]:
        if column not in self._columns:
            self._read_column(db, column, None)
        return self._columns[column]

    def _read_column(self, db: Connection, column: str, touched: Sequence[int] | None) -> None:
        values = self._columns.get(column, {})
        for pk in touched or ():
            values.pop(pk, None)
        for batch in graph.metadata_of(db, self.view, touched):
            for pk, meta in batch:
                if (value := msgspec.json.decode(meta).get(column)) not in (None, ""):
                    values[pk] = list(map(str, value if isinstance(value, list) else [value]))
        self._columns[column] = values


def _named(codec: Codec, triples: list[Triple]) -> Iterator[Triple]:
    for triple in triples:
        if relation := _name(codec, triple.relation):
            head, tail = _name(codec, triple.head_label), _name(codec, triple.tail_label)
            yield replace(triple, relation=relation, head_label=head, tail_label=tail)
