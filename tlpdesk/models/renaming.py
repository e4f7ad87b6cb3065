"""Gives a run's annotations and scores the names that its labels and relation types have now."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache

from msgspec.structs import replace

from tlpdesk.corpus.annotation import Annotation, Relation
from tlpdesk.corpus.scheme import Kind, Label
from tlpdesk.corpus.scores import Score
from tlpdesk.models.run import Run

Rename = Callable[[Annotation], Annotation]


def renamer(run: Run, now: Mapping[str, str], scheme: Sequence[Label] = ()) -> Rename:
    """`now` has the present name for each id. What has none is dropped, and so are the relations
    whose ends `scheme` does not allow."""
    labels, types = (
        {name: now[id_] for name, id_ in ids.items() if id_ in now}
        for ids in (run.label_ids, run.relation_ids)
    )
    strict = {t.name: t for t in scheme if t.kind is Kind.RELATION and (t.heads or t.tails)}
    same_labels = all(labels.get(name) == name for name in run.label_ids)
    same_types = all(types.get(name) == name for name in run.relation_ids)

    @cache
    def fits(name: str, head: str, tail: str) -> bool:
        return name not in strict or strict[name].fits(head, tail)

    def rename(annotation: Annotation) -> Annotation:
        if not same_labels:
            annotation = annotation.map_spans(
                lambda _at, s: replace(s, label=labels[s.label]) if s.label in labels else None,
                fuse=True,
            )
        if not annotation.relations or (same_labels and same_types and not strict):
            return annotation
        spans = annotation.spans
        # A merge may have made two relations one.
        kept: dict[tuple[int, int, str], Relation] = {}
        for old in annotation.relations:
            name = types.get(old.label)
            if name and fits(name, spans[old.head].label, spans[old.tail].label):
                kept.setdefault((old.head, old.tail, name), replace(old, label=name))
        return replace(annotation, relations=tuple(kept.values()))

    return rename


def with_names(run: Run, now: Mapping[str, str]) -> Run:
    """The run with its scores under the names that their labels have now."""

    def renamed(old: Mapping[str, Score], ids: Mapping[str, str]) -> dict[str, Score]:
        scores: dict[str, Score] = defaultdict(Score)
        for label, score in old.items():
            scores[now.get(ids.get(label, ""), label)] += score
        return dict(scores)

    return replace(
        run,
        scores=renamed(run.scores, run.label_ids),
        relations=renamed(run.relations, run.relation_ids),
        given_spans=renamed(run.given_spans, run.relation_ids),
    )
