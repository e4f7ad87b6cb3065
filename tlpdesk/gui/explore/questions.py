"""The questions that the Nearest tab asks, of which the Checklist keeps some."""

from typing import NamedTuple

from tlpdesk.i18n import _
from tlpdesk.project.explore_service import Survey
from tlpdesk.text.characters import HAN
from tlpdesk.vectors.results import MASK


class Question(NamedTuple):
    """`method` is `Explore`'s. Questions that take the same thing share what was typed."""

    title: str
    method: str
    takes: str
    about: str


QUESTIONS = {
    "word": Question(
        _("Words used alike"),
        "nearest_words",
        "word",
        _("Type a word of your trade. Good vectors answer with its synonyms and its kin."),
    ),
    "context": Question(
        _("Words it occurs with"),
        "nearest_words",
        "word",
        _("By context vectors: the faults of a part, or the parts that an action is done to."),
    ),
    "analogy": Question(
        _("Analogy"), "analogy", "three", _("Three words, A, B, C: A is to B as C is to what?")
    ),
    "blank": Question(
        _("Fill in the blank"),
        "fill_blank",
        "blank",
        _("For BERT: “bucket is a [MASK]” or, for an action, “replace the [MASK]”."),
    ),
    "sentence": Question(
        _("Passages like a sentence"),
        "nearest_passages",
        "sentence",
        _("Say something in other words than the text does, and see which still finds it."),
    ),
    "subject": Question(
        _("Documents on a subject"),
        "find_documents",
        "weights",
        _("A few words, with weights if you like: “pump:2, leak, oil:-1”."),
    ),
    "related": Question(_("Related documents"), "related", "document", _("Type a document's id.")),
    "subjects": Question(
        _("A document's subjects"),
        "nearest_subjects",
        "document",
        _("Type a document's id, and choose the column that names subjects or people."),
    ),
}
PROBE_KINDS = ("word", "context", "analogy", "blank", "sentence")
MATCHINGS = {
    "average": _("Average, by TF-IDF"),
    "sum": _("Sum of word vectors"),
    "wmd": _("Word Mover's Distance"),
}


def example(takes: str, survey: Survey) -> str:
    """Something to ask about, from the project's own text."""
    word = survey.words[0] if survey.words else ""
    return {
        "word": word,
        "three": ", ".join(survey.words[:3]),
        "blank": f"{word}是一种{MASK}" if HAN.search(word) else f"{word} the {MASK}",
        "sentence": survey.sentence,
        "weights": ", ".join([f"{word}:2", *survey.words[1:2]]),
        "document": survey.document,
    }[takes]
