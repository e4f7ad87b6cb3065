"""The tables as the code sees them. The migrations build them, and a test holds the two equal.

A column called `pk` counts within one database. A column called `id` is the same on every PC.
"""

from sqlalchemy import (
    Boolean,
    Column,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    text,
)

metadata = MetaData()

# One row, whose id packs and copies share.
# Every write raises `version`, and a stamp changes with the tables that it stands for.
project = Table(
    "project",
    metadata,
    Column("id", Text, primary_key=True),
    Column("version", Integer, nullable=False),
    Column("scheme_stamp", Text, nullable=False),
    Column("lexicon_stamp", Text, nullable=False),
    Column("team_stamp", Text, nullable=False),
)

settings = Table(
    "settings",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)

people = Table(
    "people",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("removed", Boolean, nullable=False),
)

# Rows are never deleted, since revisions name them. A merged label is removed, with a successor.
# `ends` is JSON: the ids of the labels that a relation type allows at its head, and at its tail.
labels = Table(
    "labels",
    metadata,
    Column("id", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("colour", Text, nullable=False),
    Column("key", Text, nullable=False),
    Column("guideline", Text, nullable=False),
    Column("position", Integer, nullable=False),
    Column("removed", Boolean, nullable=False),
    Column("successor", Text),
    Column("ends", Text, nullable=False),
    Index(
        "labels_by_name",
        "kind",
        "name",
        unique=True,
        sqlite_where=text("NOT removed"),
        postgresql_where=text("NOT removed"),
    ),
)

# `key` is the text with its case and width folded, and `aliases` and `broader` are JSON lists.
terms = Table(
    "terms",
    metadata,
    Column("key", Text, primary_key=True),
    Column("text", Text, nullable=False),
    Column("label", Text),
    Column("aliases", Text, nullable=False),
    Column("broader", Text, nullable=False),
)

word_rules = Table(
    "word_rules",
    metadata,
    Column("key", Text, primary_key=True),
    Column("text", Text, nullable=False),
    Column("cuts", Text, nullable=False),
)

# An imported file. `meta_columns` is a JSON list of the metadata names that its documents use.
sources = Table(
    "sources",
    metadata,
    Column("pk", Integer, primary_key=True, autoincrement=False),
    Column("name", Text, nullable=False),
    Column("meta_columns", Text, nullable=False),
)

# `numbered` says that the id was a JSON number, and must come back out as one.
documents = Table(
    "documents",
    metadata,
    Column("pk", Integer, primary_key=True, autoincrement=False),
    Column("id", Text, nullable=False),
    Column("numbered", Boolean, nullable=False),
    Column("source", ForeignKey("sources.pk"), nullable=False),
    Column("text", Text, nullable=False),
    Column("meta", Text, nullable=False),
    Column("removed", Boolean, nullable=False),
    Index("documents_by_id", "id"),
    Index("documents_by_source", "source", "removed"),
)

# `hidden` is a store.documents.Hidden. `state` and `settled` cache what the layers resolve
# to, so that a screen or an export reads one row for a passage.
passages = Table(
    "passages",
    metadata,
    Column("pk", Integer, primary_key=True, autoincrement=False),
    Column("document", ForeignKey("documents.pk"), nullable=False),
    Column("start", Integer, nullable=False),
    Column("end", Integer, nullable=False),
    Column("text", Text, nullable=False),
    Column("heading", Text, nullable=False),
    Column("page", Integer, nullable=False),
    Column("row", Integer, nullable=False),
    Column("hidden", Integer, nullable=False),
    Column("state", Text, nullable=False),
    Column("settled", Text, nullable=False),
    Column("attention", Text, nullable=False),
    Index(
        "passages_waiting",
        "attention",
        sqlite_where=text("attention != ''"),
        postgresql_where=text("attention != ''"),
    ),
    Index("passages_in_order", "document", "start", "hidden"),
    Index("passages_by_state", "state", "hidden", "document", "start"),
)

# Rows are only ever added. `layer` is "gold" or a person's id, and `origin` says what made it.
# `closes` lists the forks that a ruling ends, and `basis` what the annotators had at the time.
revisions = Table(
    "revisions",
    metadata,
    Column("pk", Integer, primary_key=True, autoincrement=False),
    Column("id", Text, nullable=False, unique=True),
    Column("parent", Text),
    Column("closes", Text, nullable=False),
    Column("passage", ForeignKey("passages.pk"), nullable=False),
    Column("layer", Text, nullable=False),
    Column("author", ForeignKey("people.id"), nullable=False),
    Column("origin", Text, nullable=False),
    Column("basis", Text, nullable=False),
    Column("body", Text, nullable=False),
)

# The newest revision of each layer on each passage.
annotations = Table(
    "annotations",
    metadata,
    Column("passage", ForeignKey("passages.pk"), primary_key=True),
    Column("layer", Text, primary_key=True),
    Column("revision", ForeignKey("revisions.pk"), nullable=False),
    Column("state", Text, nullable=False),
    sqlite_with_rowid=False,
)

# The newest revision of each other branch, where one layer was edited in two copies.
forks = Table(
    "forks",
    metadata,
    Column("passage", ForeignKey("passages.pk"), primary_key=True),
    Column("layer", Text, primary_key=True),
    Column("revision", ForeignKey("revisions.pk"), primary_key=True),
    sqlite_with_rowid=False,
)

# A decision-maker's reply to an annotator's question. `key` is store.settling.answer_key.
answers = Table(
    "answers",
    metadata,
    Column("key", Text, primary_key=True),
    Column("person", Text, nullable=False),
    Column("text", Text, nullable=False),
)

assignments = Table(
    "assignments",
    metadata,
    Column("person", ForeignKey("people.id"), primary_key=True),
    Column("passage", ForeignKey("passages.pk"), primary_key=True),
    Index("assignments_by_passage", "passage"),
    sqlite_with_rowid=False,
)

# An index of each annotator's spans and, under "gold", of those in `passages.settled`.
mentions = Table(
    "mentions",
    metadata,
    Column("layer", Text, primary_key=True),
    Column("label", ForeignKey("labels.id"), primary_key=True),
    Column("passage", ForeignKey("passages.pk"), primary_key=True),
    Column("start", Integer, primary_key=True),
    Column("end", Integer, primary_key=True),
    sqlite_with_rowid=False,
)

predictions = Table(
    "predictions",
    metadata,
    Column("passage", ForeignKey("passages.pk"), primary_key=True),
    Column("model", Text, primary_key=True),
    Column("body", Text, nullable=False),
    Index("predictions_by_model", "model"),
    sqlite_with_rowid=False,
)

# A training run. `summary` is JSON, and its model and full results are in `run_files`.
runs = Table(
    "runs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("summary", Text, nullable=False),
)

# Which side of the 8:1:1 split a text is on, by models.split.split_key.
split = Table(
    "split",
    metadata,
    Column("key", Text, primary_key=True),
    Column("side", Text, nullable=False),
)

run_files = Table(
    "run_files",
    metadata,
    Column("run", ForeignKey("runs.id"), primary_key=True),
    Column("name", Text, primary_key=True),
    Column("content", LargeBinary, nullable=False),
)

# What was proposed and turned down, so that it does not come back. A key starts with its `kind`.
dismissals = Table(
    "dismissals",
    metadata,
    Column("key", Text, primary_key=True),
    Column("kind", Text, nullable=False),
)

# A merge, split or renaming of the graph's nodes. `body` is a graph.edits.NodeEdit as JSON.
node_edits = Table(
    "node_edits",
    metadata,
    Column("key", Text, primary_key=True),
    Column("body", Text, nullable=False),
)

# An extracted fact that was confirmed or rejected. `body` is a graph.edits.Verdict as JSON.
verdicts = Table(
    "verdicts",
    metadata,
    Column("key", Text, primary_key=True),
    Column("body", Text, nullable=False),
)

# An imported file of triples. `body` is a JSON list of formats.triples.Triple.
triple_files = Table(
    "triple_files",
    metadata,
    Column("key", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("body", Text, nullable=False),
)

# The runs of passage pks that each version of the project touched.
journal = Table(
    "journal",
    metadata,
    Column("version", Integer, primary_key=True),
    Column("first", Integer, primary_key=True),
    Column("last", Integer, nullable=False),
    sqlite_with_rowid=False,
)

# Each person's undo history. `effects` says how to reverse the step, or how to redo it once undone.
steps = Table(
    "steps",
    metadata,
    Column("pk", Integer, primary_key=True, autoincrement=False),
    Column("person", ForeignKey("people.id"), nullable=False),
    Column("title", Text, nullable=False),
    Column("undone", Boolean, nullable=False),
    Column("effects", Text, nullable=False),
    Index("steps_by_person", "person", "undone", "pk"),
)
