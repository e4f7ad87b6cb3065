"""The knowledge graph of a project: questions, facts, their evidence, and exports."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import isnan
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from msgspec.structs import replace

from tlpdesk.corpus.annotation import Span
from tlpdesk.corpus.passage import whereabouts
from tlpdesk.errors import UserError
from tlpdesk.formats.triples import Edge, Triple, as_networkx, write_triples
from tlpdesk.graph import context, picture
from tlpdesk.graph.answering import Question
from tlpdesk.graph.edits import TAG
from tlpdesk.graph.found import Found, about, linking, matching
from tlpdesk.graph.network import Network
from tlpdesk.graph.paths import paths
from tlpdesk.graph.picture import Focus, Picture
from tlpdesk.graph.reading import Reader
from tlpdesk.graph.statements import STATEMENT, Rows
from tlpdesk.graph.values import (
    ANY,
    EVERYTHING,
    Answer,
    Evidence,
    Fact,
    Filter,
    Node,
    Pattern,
    Spelling,
    Summary,
)
from tlpdesk.i18n import _, ngettext
from tlpdesk.progress import Progress, Update, silent
from tlpdesk.project.gate import Gate
from tlpdesk.project.graph_editing import Editing
from tlpdesk.project.graph_loading import Loaded
from tlpdesk.store import graph, passages
from tlpdesk.store.database import Connection

if TYPE_CHECKING:
    from tlpdesk.project.project import Project

_LISTED = 50
_BATCH = 5000


class Graph(Editing):
    """It is read on first use, and catches up with the project before each answer. Wherever a node
    is wanted, its name will do. `where` filters the facts, and `progress` hears of long reads."""

    def __init__(self, project: "Project", gate: Gate) -> None:
        super().__init__(gate)
        self._project, self._loaded = project, Loaded(gate)
        self._lock = threading.RLock()
        self._reader: tuple[Network, Reader] | None = None
        self.progress: Progress = silent

    @contextmanager
    def _read(self, where: Filter) -> Iterator[tuple[Connection, Network]]:
        with self._lock:
            lexicon = self._project.terms.lexicon()
            with self._gate.database.read() as db:
                self._loaded.follow(db, lexicon, self.progress)
                yield db, self._loaded.network(db, where)

    @staticmethod
    def _id(network: Network, node: Node | str) -> int:
        nodes, name = network.nodes, node if isinstance(node, str) else node.name
        named = next(iter(nodes.called(name)), None)
        found = named if isinstance(node, str) else nodes.by_key(node.key)
        if found is None:
            words = _("The graph has no node called “{name}”.").format(name=name)
            if near := ", ".join(map(nodes.name, network.search(name, 5))):
                words += " " + _("The nearest are: {names}.").format(names=near)
            raise UserError(words)
        return found

    def summary(self, where: Filter = EVERYTHING) -> Summary:
        with self._read(where) as (_db, network):
            return network.summary

    def node(self, name: str, where: Filter = EVERYTHING) -> Node:
        with self._read(where) as (_db, network):
            return network.node(self._id(network, name))

    def search(self, text: str, limit: int = 10) -> list[Node]:
        """Completes a name, and forgives case, width and typing mistakes. The nodes' facts are
        counted under the last filter that was used."""
        with self._read(self._loaded.filter) as (_db, network):
            return list(map(network.node, network.search(text, limit)))

    def ask(self, question: str, where: Filter = EVERYTHING, limit: int | None = _LISTED) -> Answer:
        """A name gives all that is known of it, and no question at all gives the overview."""
        with self._read(where) as (db, network):
            found = self._found(db, network, Focus(question))
            return self._answer(db, network, found, limit)

    def expand(
        self, node: Node | str, where: Filter = EVERYTHING, limit: int | None = _LISTED
    ) -> Answer:
        """A node's facts. The relation types take turns, each with its strongest first."""
        with self._read(where) as (db, network):
            return self._answer(db, network, about(network, [self._id(network, node)]), limit)

    def facts(
        self,
        head: str = "",
        relation: str = "",
        tail: str = "",
        where: Filter = EVERYTHING,
        limit: int | None = _LISTED,
    ) -> Answer:
        """The facts of this type whose ends' names hold these words, the strongest first."""
        with self._read(where) as (db, network):
            return self._answer(db, network, matching(network, head, relation, tail), limit)

    def paths(
        self, start: Node | str, end: Node | str, where: Filter = EVERYTHING, limit: int = 4
    ) -> list[list[Fact]]:
        """The shortest chains of facts between two nodes, whichever way the arrows point."""
        with self._read(where) as (_db, network):
            chains = paths(network, self._id(network, start), self._id(network, end), limit)
            return [list(map(network.fact, chain)) for chain in chains]

    def picture(self, focus: Focus, where: Filter = EVERYTHING, limit: int = _LISTED) -> Picture:
        """What the Graph screen draws, with the answer that it lists."""
        with self._read(where) as (db, network):
            found = self._found(db, network, focus)
            answer = self._answer(db, network, found, limit)
            return picture.draw(network, focus, found, answer)

    def _found(self, db: Connection, network: Network, focus: Focus) -> Found:
        nodes = [node for key in focus.nodes if (node := network.nodes.by_key(key)) is not None]
        if len(set(nodes)) > 1:
            return linking(network, *nodes)
        if nodes:
            return about(network, nodes[:1])
        if not focus.question.strip():
            return picture.overview(network)
        if self._reader is None or self._reader[0] is not network:
            guidelines = {label.name: label.guideline for label in self._gate.codec(db).labels}
            self._reader = network, Reader(network, guidelines)
        return Question(*self._reader, focus.question).found()

    def spellings(self, node: Node | str) -> list[Spelling]:
        with self._read(self._loaded.filter) as (_db, network):
            return network.nodes.spellings(self._id(network, node))

    def mentions(self, node: Node | str) -> list[int]:
        """The ids of the passages that mention it, in a fact or not."""
        with self._read(self._loaded.filter) as (_db, network):
            return self._loaded.mentioning(self._id(network, node))

    def values(self, column: str, limit: int | None = 200) -> list[str]:
        """The commonest values of a column of the metadata, to filter by."""
        with self._read(self._loaded.filter) as (db, _network):
            return sorted(value for value, _n in self._loaded.values(db, column).most_common(limit))

    def current(self, fact: Fact, where: Filter = EVERYTHING) -> Fact | None:
        """The fact as it now stands, if it still does."""
        with self._read(where) as (_db, network):
            return network.fact(*found) if (found := network.locate(fact)) else None

    def evidence(
        self, fact: Fact, where: Filter = EVERYTHING, limit: int | None = 10
    ) -> list[Evidence]:
        """Where it is stated: by people first, and then where the model is surest."""
        with self._read(where) as (db, network):
            found = network.locate(fact)
            listed = self._evidence(db, network.stated(found[0], limit, found[1])) if found else []
            return [
                replace(
                    one,
                    lead_in=context.lead_in(
                        one.text, graph.texts_before(db, id_, context.LOOK_BACK)
                    ),
                )
                if (id_ := one.passage) and one.start
                else one
                for one in listed
            ]

    def _evidence(self, db: Connection, stated: Rows) -> list[Evidence]:
        loaded, found = self._loaded, []
        pks = [pk for pk in stated["source"].tolist() if pk > 0]
        rows = {row.pk: row for row in passages.get_passages(db, loaded.view, pks)}
        columns = ("source", "head", "tail", "confirmed", "confidence", "places")
        for source, head, tail, confirmed, confidence, places in zip(
            *(stated[name].tolist() for name in columns), strict=True
        ):
            sure = confirmed, None if isnan(confidence) else round(confidence, 4)
            if source < 0:
                triple, origin = loaded.outside[~source], loaded.origins[~source]
                found.append(Evidence(origin, triple.sentence, *sure, document=triple.document))
                continue
            row = rows[source]
            title = whereabouts(row.source, row.document, row.page, row.row, "")
            ends = (
                Span(places[0], places[1], loaded.nodes.spelt(head)[1]),
                Span(places[2], places[3], loaded.nodes.spelt(tail)[1]),
            )
            found.append(
                Evidence(
                    title, row.text, *sure, source, row.document, row.start, *ends, row.heading
                )
            )
        return found

    def _examples(
        self, db: Connection, network: Network, found: Found, ids: Sequence[int]
    ) -> list[Evidence]:
        stated = [network.stated(id_, 1, found.scopes.get(id_, ()))[0] for id_ in ids]
        return self._evidence(db, np.array(stated, STATEMENT))

    def _answer(self, db: Connection, network: Network, found: Found, limit: int | None) -> Answer:
        ids = found.first(network, limit)
        answer = found.answer(network, ids)
        pairs = zip(answer.facts, self._examples(db, network, found, ids), strict=True)
        return replace(answer, facts=tuple(replace(fact, example=one) for fact, one in pairs))

    def _edges(
        self, db: Connection, network: Network, found: Found, ids: Sequence[int]
    ) -> Iterator[Edge]:
        for start in range(0, len(ids), _BATCH):
            self.progress(Update(start / len(ids)))
            batch = ids[start : start + _BATCH]
            for id_, one in zip(batch, self._examples(db, network, found, batch), strict=True):
                f = found.fact(network, id_)
                claim = f.head.name, f.relation, f.tail.name, f.head.label, f.tail.label, f.negated
                support = f.status == "confirmed", f.count, f.confidence, one.text, one.document
                head, tail = (node.key.replace(TAG, "#") for node in (f.head, f.tail))
                yield head, tail, Triple(*claim, *support)

    def to_networkx(self, where: Filter = EVERYTHING) -> Any:
        """A MultiDiGraph of the nodes' keys, with what `export` writes as attributes."""
        with self._read(where) as (db, network):
            return as_networkx(self._edges(db, network, Found(), range(len(network.count))))

    def export(
        self,
        path: str | PathLike[str],
        format: str | None = None,
        where: Filter = EVERYTHING,
        question: str = "",
        pattern: Pattern = ANY,
        inputs: Sequence[Path] = (),
    ) -> str:
        """Write the facts that answer a question, or else those that `facts(*pattern)` gives, and
        give a summary. `format` is "csv", "graphml", "turtle" or "neo4j", and normally follows
        from the suffix."""
        with self._read(where) as (db, network):
            found = matching(network, *pattern)
            ids = found.facts.tolist()
            if question:
                found = self._found(db, network, Focus(question))
                ids = found.first(network, None) if found.answered else []
            spared = [*self._project.location.files, *inputs]
            written = write_triples(
                self._edges(db, network, found, ids), Path(path), format, spared
            )
        words = ngettext("Wrote {n:,} fact to {path}.", "Wrote {n:,} facts to {path}.", len(ids))
        return words.format(n=len(ids), path=", ".join(map(str, written)))
