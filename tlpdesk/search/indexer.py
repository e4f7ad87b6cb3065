"""Brings an index and what is learnt from it up to date, a little at a time."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from tlpdesk.corpus.lexicon import Lexicon, Term
from tlpdesk.errors import UserError
from tlpdesk.i18n import _
from tlpdesk.progress import Progress, Update
from tlpdesk.search.collection import Collection
from tlpdesk.search.index import Index
from tlpdesk.search.knowledge import Knowledge
from tlpdesk.search.request import Mask
from tlpdesk.search.texts import Texts
from tlpdesk.search.words import Analyser
from tlpdesk.text.characters import HAN, fold
from tlpdesk.text.words import Cutter, Segmenter, plain_words

_CHARACTERS_A_STEP = 50_000
# Less than this is read again about as quickly as a file of it would be.
_STEPS_WORTH_KEEPING = 4
_MOST_CHANGES_TO_LOOK_FOR = 100
_KEPT_FILES = 20


def _is_chinese_word(text: str) -> bool:
    return bool(HAN.search(text)) and text.split() == [text]


class Indexer:
    """`file` is where the index is kept between runs, if anywhere."""

    def __init__(self, texts: Texts, file: Path | None) -> None:
        self._texts, self._file = texts, file
        self._index = Index(Analyser(plain_words))
        self._cutting = (file and self._index.load(file, texts.strings)) or [""]
        self._lexicon: Lexicon | None = None
        self._knowledge: Knowledge | None = None
        self._unsaved_steps = 0

    def use(self, lexicon: Lexicon, base: Cutter, base_id: str) -> None:
        """Cut Chinese by this lexicon and this segmenter from now on."""
        if lexicon is self._lexicon and base_id == self._cutting[0]:
            return
        spellings = (text for term in lexicon.terms for text in (term.text, *term.aliases))
        terms = tuple(map(Term, filter(_is_chinese_word, spellings)))
        rules = tuple(rule for rule in lexicon.rules if _is_chinese_word(rule.text))
        self._index.use(Analyser(Segmenter(Lexicon(terms, rules), base)))
        entries = {fold(term.text) for term in terms} | {f"{r.text} {r.cuts}" for r in rules}
        changed = entries.symmetric_difference(self._cutting[1:])
        texts, read = self._texts, self._index.rows
        if base_id != self._cutting[0] or len(changed) > _MOST_CHANGES_TO_LOOK_FOR:
            stale = {row for row in range(read) if not texts.strings[row].isascii()}
        else:
            found = (texts.rows_at(texts.find(entry.split()[0])).tolist() for entry in changed)
            stale = {row for rows in found for row in rows if row < read}
        self._index.stale = sorted(stale.union(self._index.stale), reverse=True)
        self._lexicon, self._cutting = lexicon, [base_id, *sorted(entries)]
        if self._knowledge:
            self._knowledge.use_terms(lexicon.terms)

    def step(self) -> bool:
        """Index a little more. False if there was nothing left."""
        if missing := self._index.missing(self._texts.strings):
            self._index.read(self._texts.strings, _CHARACTERS_A_STEP)
            self._unsaved_steps += 1
        return bool(missing)

    def knowledge(self, live: Mask, progress: Progress) -> Knowledge:
        index, texts = self._index, self._texts
        while self.step():
            done = 1 - index.missing(texts.strings) / len(texts)
            progress(Update(done, _("Indexing the passages")))
        self._keep()
        known = self._knowledge
        if known is None:
            terms = self._lexicon.terms if self._lexicon else ()
            self._knowledge = known = Knowledge(Collection(texts, index, live), terms)
        elif known.collection.sequences is not index.sequences() or not np.array_equal(
            known.collection.live, live
        ):
            known.follow(Collection(texts, index, live))
        return known

    def _keep(self) -> None:
        """A full disk costs only the time to index again."""
        if self._file and self._unsaved_steps >= _STEPS_WORTH_KEEPING:
            self._unsaved_steps = 0
            with suppress(UserError, OSError):
                self._index.save(self._file, self._texts.strings, self._cutting)
                files = self._file.parent.glob(f"*{self._file.suffix}")
                for old in sorted(files, key=lambda path: -path.stat().st_mtime)[_KEPT_FILES:]:
                    old.unlink()
