"""The project's terms, and the word corrections that apply everywhere."""

from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path

import msgspec
from msgspec.structs import replace

from tlpdesk.corpus.lexicon import Lexicon, Term, WordRule
from tlpdesk.corpus.scheme import Kind, Label
from tlpdesk.formats.inputs import InputFile, ReadOptions
from tlpdesk.formats.wordlist import read_terms
from tlpdesk.i18n import _, ngettext
from tlpdesk.project.change import Change
from tlpdesk.project.gate import Draft, Gate, Write
from tlpdesk.store import annotations, rows
from tlpdesk.store.codec import parse, to_json
from tlpdesk.store.database import stamps
from tlpdesk.text.characters import fold
from tlpdesk.text.words import apply_rule


class Terms:
    """Iterate it to read the terms."""

    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self._cached: tuple[tuple[str, str], Lexicon] | None = None

    def __iter__(self) -> Iterator[Term]:
        return iter(self.lexicon().terms)

    def lexicon(self) -> Lexicon:
        """The terms and the corrections. It is the same object until they change."""
        with self._gate.database.read() as db:
            now = stamps(db)
            cached = self._cached
            if cached is None or cached[0] != (now.scheme, now.lexicon):
                names = self._gate.codec(db).names
                terms = [
                    Term(
                        row["text"],
                        names.get(row["label"]),
                        _strings(row["aliases"]),
                        _strings(row["broader"]),
                    )
                    for row in sorted(rows.all_rows(db, "terms"), key=lambda row: row["key"])
                ]
                rules = [
                    WordRule(row["text"], tuple(msgspec.json.decode(row["cuts"])))
                    for row in sorted(rows.all_rows(db, "word_rules"), key=lambda row: row["key"])
                ]
                self._cached = cached = (
                    (now.scheme, now.lexicon),
                    Lexicon(tuple(terms), tuple(rules)),
                )
        return cached[1]

    def add(self, *terms: Term | str) -> Change:
        """A term that is known already gains the label and the aliases given here."""
        given = [Term(term) if isinstance(term, str) else term for term in terms]
        title = _("Add terms")
        if len(given) == 1:
            title = _("Add the term {term}").format(term=given[0].text)
        with self._gate.write(title) as write:
            add_terms(write, given)
        return write.change

    def import_list(self, path: str | PathLike[str], encoding: str | None = None) -> Change:
        file = InputFile(Path(path), ReadOptions(encoding=encoding))
        terms = read_terms(file)
        with self._gate.write(_("Import terms from {name}").format(name=file.path.name)) as write:
            count = add_terms(write, terms)
            added = ngettext("Added or updated {n:,} term.", "Added or updated {n:,} terms.", count)
            write.change.notices += added.format(n=count), *file.notices
        return write.change

    def remove(self, *texts: str, rules: Iterable[str] = ()) -> Change:
        """`rules` are the texts of word corrections to remove as well."""
        with self._gate.write(_("Remove terms")) as write:
            self._gate.standing(write.db).require_sight()
            write.put("terms", dict.fromkeys(map(fold, texts)))
            write.put("word_rules", dict.fromkeys(map(fold, rules)))
        return write.change

    def cut_everywhere(self, rule: WordRule) -> Change:
        """Cut this text the same way wherever it occurs, now and in later imports. The user's own
        corrected passages follow; other people's stay as they are."""
        title = _("Cut {text} as {pieces} everywhere")
        with self._gate.write(
            title.format(text=rule.text, pieces=" | ".join(rule.pieces))
        ) as write:
            key = fold(rule.text)
            write.put(
                "word_rules", {key: {"key": key, "text": rule.text, "cuts": to_json(rule.cuts)}}
            )
            layer = write.person.layer
            drafts = []
            for pk, start, text, body in annotations.with_words(write.db, layer):
                stored = parse(body).shifted(-start)
                if stored.words and key in fold(text):
                    words = tuple(apply_rule(text, stored.words, rule))
                    if words != stored.words:
                        body = to_json(replace(stored, words=words).shifted(start))
                        drafts.append(Draft(pk, layer, "edit", body))
            write.revise(drafts)
        return write.change


def _strings(stored: str) -> tuple[str, ...]:
    return () if stored == "[]" else tuple(msgspec.json.decode(stored))


def add_terms(write: Write, terms: Iterable[Term]) -> int:
    given = [replace(term, text=text) for term in terms if (text := " ".join(term.text.split()))]
    if write.add_labels(Label(term.label) for term in given if term.label):
        write.gate.standing(write.db).require_deciding()
    ids = write.codec.ids
    known = rows.get_rows(write.db, "terms", [fold(term.text) for term in given])
    for term in given:
        key = fold(term.text)
        old = known.get(
            key, {"key": key, "text": term.text, "label": None, "aliases": "[]", "broader": "[]"}
        )
        known[key] = old | {
            "label": ids[Kind.SPAN, term.label] if term.label else old["label"],
            "aliases": to_json(list(dict.fromkeys((*_strings(old["aliases"]), *term.aliases)))),
            "broader": to_json(list(dict.fromkeys((*_strings(old["broader"]), *term.broader)))),
        }
    return write.put("terms", known)
