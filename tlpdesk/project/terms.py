"""The project's terms, and the word corrections that apply everywhere."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

import msgspec
from msgspec.structs import replace

from tlpdesk.corpus.lexicon import Lexicon, Term, WordRule
from tlpdesk.corpus.scheme import Kind, Label
from tlpdesk.errors import UserError
from tlpdesk.formats.atomic import refuse_overwriting, replacing
from tlpdesk.formats.inputs import InputFile, ReadOptions
from tlpdesk.formats.wordlist import LIST_WRITERS, read_terms
from tlpdesk.i18n import _, ngettext
from tlpdesk.project.change import Change
from tlpdesk.project.gate import Draft, Gate, Write
from tlpdesk.store import annotations, rows
from tlpdesk.store.codec import parse, to_json
from tlpdesk.store.database import Connection, stamps
from tlpdesk.store.rows import Row
from tlpdesk.terms.dictionary import Dictionary, main_spellings, tidy
from tlpdesk.text.characters import fold
from tlpdesk.text.words import apply_rule

_JIEBA_SUFFIXES = (".txt", ".dict", ".dic")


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
            return self._lexicon(db)

    def _lexicon(self, db: Connection) -> Lexicon:
        now, cached = stamps(db), self._cached
        if cached is None or cached[0] != (now.scheme, now.lexicon):
            names = self._gate.codec(db).names
            terms = [
                _term(row, names.get(row["label"]))
                for row in sorted(rows.all_rows(db, "terms"), key=lambda row: row["key"])
            ]
            rules = [
                WordRule(row["text"], tuple(msgspec.json.decode(row["cuts"])))
                for row in sorted(rows.all_rows(db, "word_rules"), key=lambda row: row["key"])
            ]
            self._cached = cached = (now.scheme, now.lexicon), Lexicon(tuple(terms), tuple(rules))
        return cached[1]

    @contextmanager
    def editing(self, write: Write) -> Iterator[Dictionary]:
        """What is done to the dictionary joins the write. An annotator among other people's work
        may add to it, but take nothing away."""
        dictionary = Dictionary(self._lexicon(write.db).terms)
        before = dict(dictionary.terms)
        yield dictionary
        after = dictionary.terms
        if not all(_is_kept(term, after.get(key)) for key, term in before.items()):
            self._gate.standing(write.db).require_sight()
        changed = {key: term for key, term in after.items() if term != before.get(key)}
        _add_labels(write, changed.values())
        ids = write.codec.ids
        stored: dict[str, Row | None] = dict.fromkeys(sorted(before.keys() - after.keys()))
        for key, term in changed.items():
            stored[key] = _row(term, ids[Kind.SPAN, term.label] if term.label else None)
        write.put("terms", stored)

    def add(self, *terms: Term | str) -> Change:
        """A term that is known already gains the label and the aliases given here. So does the
        term of a text that is an alias."""
        given = [Term(term) if isinstance(term, str) else term for term in terms]
        title = _("Add terms")
        if len(given) == 1:
            title = _("Add the term {term}").format(term=given[0].text)
        with self._gate.write(title) as write:
            self._add(write, given)
        return write.change

    def _add(self, write: Write, terms: Iterable[Term]) -> int:
        """Unlike an edit, this merges no terms, and stays quick on a long list."""
        known = self._lexicon(write.db).terms
        dictionary, main = Dictionary(known), main_spellings(known)
        given = []
        for term in (term for term in map(tidy, terms) if term.text):
            text = main.get(fold(term.text), term.text)
            old = dictionary.terms.get(fold(text), Term(text))
            if term.label and old.label not in (None, term.label):
                self._gate.standing(write.db).require_sight()
            broader = tuple(main.get(fold(wide), wide) for wide in term.broader)
            given.append(new := tidy(replace(term, text=text, broader=broader)))
            for wide in new.broader:
                dictionary.refuse_loop(text, wide)
            dictionary.terms[fold(text)] = _joined(old, new)
        count = add_terms(write, given)
        main = main_spellings(dictionary.terms.values())
        clashes = {a for t in given for a in t.aliases if fold(main[fold(a)]) != fold(t.text)}
        if clashes:
            words = _(
                "Aliases that are not replaced, since each is also a term or another term's "
                "alias: {n:,}, such as “{alias}”. Edit a term to merge them."
            )
            write.change.notices.append(words.format(n=len(clashes), alias=min(clashes)))
        return count

    def edit(self, text: str, term: Term) -> Change:
        """Put `term` in the place of the term `text`. Another term that is named among its
        aliases is merged into it, and a broader term that is new is added."""
        title = _("Edit the term {term}").format(term=text)
        with self._gate.write(title) as write, self.editing(write) as dictionary:
            write.change.notices += merge_notices(dictionary.put(term, text), term.text)
        return write.change

    def import_list(self, path: str | PathLike[str], encoding: str | None = None) -> Change:
        """A word list, a CSV table, a jieba user dictionary or a Nestor vocabulary."""
        file = InputFile(Path(path), ReadOptions(encoding=encoding))
        terms = read_terms(file)
        with self._gate.write(_("Import terms from {name}").format(name=file.path.name)) as write:
            # A label that is typed in another case or width is the scheme's own.
            names = [name for kind, name in write.codec.ids if kind is Kind.SPAN]
            own = {fold(name): name for name in names}
            for at, term in enumerate(terms):
                if term.label and term.label not in names:
                    terms[at] = replace(term, label=own.setdefault(fold(term.label), term.label))
            count = self._add(write, terms)
            added = ngettext("Added or updated {n:,} term.", "Added or updated {n:,} terms.", count)
            write.change.notices[:0] = added.format(n=count), *file.notices
        return write.change

    def export_list(self, path: str | PathLike[str], format: str | None = None) -> str:
        """As "csv", "jieba" or "nestor". With no format, a .txt or .dict file is for jieba."""
        target, terms = Path(path), self.lexicon().terms
        refuse_overwriting(target, self._gate.database.location.files)
        name = format or ("jieba" if target.suffix.lower() in _JIEBA_SUFFIXES else "csv")
        if name not in LIST_WRITERS or target.suffix.lower() in (".xlsx", ".xls", ".tsv"):
            message = _("A dictionary cannot be written as “{name}”. Choose one of: {names}.")
            asked = target.suffix if name in LIST_WRITERS else name
            raise UserError(message.format(name=asked, names=", ".join(LIST_WRITERS)))
        if not terms:
            raise UserError(_("The dictionary is empty. Accept or import some terms first."))
        content, notices = LIST_WRITERS[name].write(terms)
        with replacing(target) as out:
            out.write(content)
        summary = ngettext("Exported {n:,} term.", "Exported {n:,} terms.", len(terms))
        return "\n".join([summary.format(n=len(terms)), *notices])

    def remove(self, *texts: str, rules: Sequence[str] = ()) -> Change:
        """`rules` are the texts of word corrections to remove as well."""
        title = _("Remove terms")
        if len(texts) == 1 and not rules:
            title = _("Remove the term {term}").format(term=texts[0])
        with self._gate.write(title) as write, self.editing(write) as dictionary:
            self._gate.standing(write.db).require_sight()
            dictionary.remove(texts)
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


def _term(row: Row, label: str | None) -> Term:
    return Term(row["text"], label, _strings(row["aliases"]), _strings(row["broader"]))


def _row(term: Term, label_id: str | None) -> Row:
    lists = {"aliases": to_json(term.aliases), "broader": to_json(term.broader)}
    return {"key": fold(term.text), "text": term.text, "label": label_id, **lists}


def _joined(old: Term, new: Term) -> Term:
    return tidy(Term(old.text, old.label, old.aliases + new.aliases, old.broader + new.broader))


def _is_kept(old: Term, new: Term | None) -> bool:
    return new is old or (
        new is not None
        and old.label in (None, new.label)
        and set(old.aliases) <= set(new.aliases)
        and set(old.broader) <= set(new.broader)
    )


def _add_labels(write: Write, terms: Iterable[Term]) -> None:
    if write.add_labels(Label(term.label) for term in terms if term.label):
        write.gate.standing(write.db).require_deciding()


def merge_notices(merged: Iterable[str], term: str) -> list[str]:
    words = _("The term “{old}” is now an alias of “{term}”.")
    return [words.format(old=old, term=term) for old in merged]


def add_terms(write: Write, terms: Iterable[Term]) -> int:
    given = [term for term in map(tidy, terms) if term.text]
    _add_labels(write, given)
    ids = write.codec.ids
    known = rows.get_rows(write.db, "terms", [fold(term.text) for term in given])
    for term in given:
        row = known.get(fold(term.text)) or _row(Term(term.text), None)
        label = ids[Kind.SPAN, term.label] if term.label else row["label"]
        known[row["key"]] = _row(_joined(_term(row, None), term), label)
    return write.put("terms", known)
