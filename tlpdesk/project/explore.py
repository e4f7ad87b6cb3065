"""`Explore`: representations of a project's text, with what is saved about them."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec import MsgspecError, json

from tlpdesk import userdata
from tlpdesk.corpus.annotation import Range
from tlpdesk.corpus.passage import Passage
from tlpdesk.errors import UserError
from tlpdesk.i18n import _
from tlpdesk.project.change import Change
from tlpdesk.project.explore_study import Named, Study, as_spec
from tlpdesk.project.gate import Gate
from tlpdesk.store import rows
from tlpdesk.store.codec import to_json
from tlpdesk.vectors.cache import Cache
from tlpdesk.vectors.recipe import CODES, Recipe, Tokenizer
from tlpdesk.vectors.results import Clustering, Probe
from tlpdesk.vectors.spec import Spec
from tlpdesk.vectors.texts import Piece, Texts

if TYPE_CHECKING:
    from tlpdesk.project.project import Project

T = TypeVar("T")


class Explore(Study):
    """It answers all of `Study`'s questions on the passages that the user may see, and follows the
    project as it changes. Built vectors are kept in the user's folder.

    The saved values and `save_clusters` are quick, and safe from any thread. The rest is slow work
    for a child process.
    """

    def __init__(self, project: "Project", gate: Gate) -> None:
        place = project.location
        super().__init__(place.name, place.files, Cache(userdata.folder() / "vectors"))
        self._project, self._gate = project, gate
        self._texts: Texts | None = None
        self._version = -1
        self._basis: object = None
        self._corrected: dict[str, Sequence[Range]] = {}
        self._links: tuple[int, list[tuple[str, str]]] = (-1, [])

    def _setting(self, name: str, type: Any, default: T) -> T:
        with self._gate.database.read() as db:
            stored = rows.get_setting(db, name)
        try:
            return default if stored is None else json.decode(stored, type=type)
        except (MsgspecError, UserError):
            return default

    def _save(self, name: str, value: object, title: str) -> Change:
        with self._gate.write(title) as write:
            self._gate.standing(write.db).require_sight()
            write.set(name, to_json(value))
        return write.change

    def recipe(self) -> Recipe:
        return self._setting("recipe", Recipe, CODES)

    def set_recipe(self, recipe: Recipe) -> Change:
        Tokenizer(recipe)  # which refuses a faulty replacement
        return self._save("recipe", recipe, _("Change the recipe"))

    def representations(self) -> list[Spec]:
        return self._setting("representations", list[Spec], super().representations())

    def set_representations(self, specs: Iterable[Named]) -> Change:
        distinct = list(dict.fromkeys(map(as_spec, specs)))
        return self._save("representations", distinct, _("Change the representations"))

    def probes(self) -> list[Probe]:
        return self._setting("probes", list[Probe], [])

    def set_probes(self, probes: Iterable[Probe]) -> Change:
        return self._save("probes", list(dict.fromkeys(probes)), _("Change the probes"))

    def save_clusters(self, clustering: Clustering, column: str = "cluster") -> Change:
        """Put each document's cluster, by its name, in a column of the metadata."""
        if not column.strip():
            raise UserError(_("Name the column that is to hold the clusters."))
        names = {id_: own.name for own in clustering.clusters for id_ in own.documents}
        return self._project.set_meta(column.strip(), names)

    def tokenizer(self, recipe: Recipe | None = None) -> Tokenizer:
        """Follows the saved recipe, or this one, on the project's words and terms."""
        segmenter, corrected = self._project.segmenter(), self._corrected
        return Tokenizer(
            recipe or self.recipe(),
            lambda text: corrected.get(text) or segmenter(text),
            self._project.terms.lexicon(),
        )

    def texts(self) -> Texts:
        project = self._project
        if self._texts and project.version == self._version:
            return self._texts
        version, touched = project.passages.touched_since(self._version)
        basis = self.recipe(), project.segmenter(), project.standing().view
        if not (self._texts and basis == self._basis and self._follow(self._texts, touched)):
            passages = list(project.passages)
            self._corrected = {p.text: words for p in passages if (words := p.annotation.words)}
            terms = [(term.text, *term.aliases) for term in project.terms]
            self._texts = Texts(list(map(_piece, passages)), self.tokenizer(), terms, self.progress)
        self._version, self._basis = version, basis
        return self._texts

    def _follow(self, texts: Texts, touched: Sequence[int]) -> bool:
        """Take over new metadata, and give whether the words are still the same. Labelling, which
        is most of what happens to a project, then costs no rebuilding."""
        known = {piece.id: row for row, piece in enumerate(texts.pieces)} if touched else {}
        now = self._project.passages.get(touched)
        if {passage.id for passage in now} != known.keys() & touched:
            return False
        for passage in now:
            texts.pieces[known[passage.id]] = _piece(passage)
        return all(p.annotation.words == self._corrected.get(p.text) for p in now)

    def links(self) -> list[tuple[str, str]]:
        version = self._project.version
        if self._links[0] != version:
            pairs = {
                (term.text, other)
                for term in self._project.terms
                for other in (*term.aliases, *term.broader)
            }
            facts = self._project.graph.facts(limit=None).facts
            pairs |= {(fact.head.name, fact.tail.name) for fact in facts if not fact.negated}
            self._links = version, sorted(pairs)
        return self._links[1]

    def given_ids(self) -> list[str | int]:
        given = {str(record.id): record.id for record in self._project.records()}
        return [given.get(id_, id_) for id_ in self.texts().document_ids]


def _piece(passage: Passage) -> Piece:
    return Piece(passage.id, passage.document, passage.text, passage.meta)
