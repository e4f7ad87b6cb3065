"""The changes that people make to the knowledge graph. None needs the graph in memory."""

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

import msgspec
from msgspec.structs import replace

from tlpdesk.corpus.scheme import Kind
from tlpdesk.errors import UserError
from tlpdesk.formats.inputs import InputFile, ReadOptions
from tlpdesk.formats.triples import Triple, read_triples
from tlpdesk.graph.edits import NodeEdit, Verdict, digest, splitting
from tlpdesk.graph.normal import normal
from tlpdesk.graph.values import Evidence, Fact, Node, Spelling
from tlpdesk.i18n import _, ngettext
from tlpdesk.project.change import Change
from tlpdesk.project.gate import Gate
from tlpdesk.project.graph_loading import stored_name
from tlpdesk.project.graph_witnesses import witnesses
from tlpdesk.store import graph, rows
from tlpdesk.store.codec import Codec, to_json
from tlpdesk.store.database import new_id
from tlpdesk.store.rows import Row

# How many of a confirmed fact's places are stored with it.
WITNESSES = 20
_LONGEST_NAME = 200


class Editing:
    def __init__(self, gate: Gate) -> None:
        self._gate = gate

    def _edit(self, title: str, edits: Iterable[NodeEdit]) -> Change:
        with self._gate.write(title, decides=True) as write:
            wanted: dict[str, Row | None] = {}
            for edit in edits:
                stored = replace(edit, label=stored_name(write.codec, Kind.SPAN, edit.label))
                key = digest(stored.kind, stored.subject, stored.label)
                wanted[key] = {"key": key, "body": to_json(stored)} if edit.value else None
            write.put("node_edits", wanted)
        return write.change

    def merge(self, node: Node, into: Node) -> Change:
        if node.key == into.key:
            raise UserError(_("Choose another node to merge “{name}” into.").format(name=node.name))
        title = _("Merge {name} into {other}").format(name=node.name, other=into.name)
        edits = [NodeEdit("join", key, into.key) for key in (node.key, into.key)]
        return self._edit(title, [*edits, NodeEdit("name", into.key, into.name)])

    def split(self, node: Node, apart: Sequence[Spelling], spellings: Sequence[Spelling]) -> Change:
        """Make a node of their own of some of its `spellings`."""
        return self._edit(
            _("Split {name}").format(name=node.name), splitting(node, spellings, apart)
        )

    def rename(self, node: Node, name: str) -> Change:
        """With no name, it goes back to its commonest spelling."""
        if len(name) > _LONGEST_NAME:
            raise UserError(_("A name can have at most {n} characters.").format(n=_LONGEST_NAME))
        title = _("Rename {name}").format(name=node.name)
        return self._edit(title, [NodeEdit("name", node.key, " ".join(name.split()))])

    def _judge(
        self, title: str, fact: Fact, holds: bool | None, seen: Sequence[Evidence]
    ) -> Change:
        with self._gate.write(title.format(fact=fact), decides=True) as write:
            wanted: dict[str, Row | None] = dict.fromkeys(fact.verdicts)
            relation = stored_name(write.codec, Kind.RELATION, fact.relation)
            claim = fact.head.key, relation, fact.tail.key, fact.negated
            wanted[key := digest(*claim)] = None
            if holds is not None:
                places = tuple(witnesses(write.db, write.codec, seen[:WITNESSES]))
                wanted[key] = {"key": key, "body": to_json(Verdict(*claim, holds, places))}
            write.put("verdicts", wanted)
        return write.change

    def confirm(self, fact: Fact, evidence: Sequence[Evidence] = ()) -> Change:
        """The fact's example, and any `evidence`, stay with it whatever later models find."""
        seen = list(dict.fromkeys(evidence or filter(None, [fact.example])))
        return self._judge(_("Confirm {fact}"), fact, True, seen)

    def reject(self, fact: Fact) -> Change:
        """Hide it wherever a model finds it, now or later. What people have annotated stays."""
        if fact.status == "confirmed" and not fact.verdicts:
            raise UserError(_("People have stated this fact. Correct it in its passages."))
        return self._judge(_("Reject {fact}"), fact, False, ())

    def reopen(self, fact: Fact) -> Change:
        """Take back its confirming or rejecting."""
        return self._judge(_("Reopen {fact}"), fact, None, ())

    def import_triples(self, path: str | PathLike[str], encoding: str | None = None) -> Change:
        """Rows that an earlier file has brought are not added again."""
        file = InputFile(Path(path), ReadOptions(encoding=encoding))
        triples = read_triples(file)
        title = _("Import triples from {name}").format(name=file.path.name)
        with self._gate.write(title, decides=True) as write:
            known: set[Triple] = set()
            for row in rows.all_rows(write.db, "triple_files"):
                known.update(msgspec.json.decode(row["body"], type=list[Triple]))
            new = [triple for triple in _stored(write.codec, triples) if triple not in known]
            if new:
                id_ = new_id()
                row = {"key": id_, "name": file.path.name, "body": to_json(new)}
                write.put("triple_files", {id_: row})
            words = ngettext("Imported {n:,} triple.", "Imported {n:,} triples.", len(new))
            write.change.notices += words.format(n=len(new)), *file.notices
            if old := len(triples) - len(new):
                write.change.notices.append(_("Already here: {n:,}.").format(n=old))
        return write.change

    def triple_files(self) -> list[str]:
        with self._gate.database.read() as db:
            return sorted(set(graph.triple_file_names(db).values()))

    def remove_triples(self, name: str) -> Change:
        """Remove what was imported from files of this name."""
        title = _("Remove the triples of {name}").format(name=name)
        with self._gate.write(title, decides=True) as write:
            files = graph.triple_file_names(write.db)
            if not write.put("triple_files", {id_: None for id_ in files if files[id_] == name}):
                raise UserError(_("No triples were imported from “{name}”.").format(name=name))
        return write.change


def _stored(codec: Codec, triples: Sequence[Triple]) -> list[Triple]:
    """With the scheme's ids for the names that it has, however they are spelt."""
    ids = {(kind, normal(name)): id_ for (kind, name), id_ in codec.ids.items()}
    named = dict.fromkeys(triple.relation for triple in triples)
    types = {name: ids.setdefault((Kind.RELATION, normal(name)), name) for name in named}
    used = {triple.head_label for triple in triples} | {triple.tail_label for triple in triples}
    labels = {name: ids.get((Kind.SPAN, normal(name)), name) for name in used}
    return [
        replace(
            t,
            relation=types[t.relation],
            head_label=labels[t.head_label],
            tail_label=labels[t.tail_label],
        )
        for t in triples
    ]
