"""Counts what a format cannot carry, in either direction, and says it."""

from collections import Counter
from enum import Enum

from tlpdesk.formats.inputs import InputFile
from tlpdesk.i18n import _


class Loss(Enum):
    """Each value is the sentence that reports it. They are reported in this order."""

    # Reading.
    GAPS = _("Discontinuous spans that now cover their gaps: {n:,}.")
    ATTRIBUTES = _("Attributes left out, as only Negation is read: {n:,}.")
    REFERENCES = _("Links to outside databases left out: {n:,}.")
    STRAY_NOTES = _("Notes left out, as they are not on a span or an event: {n:,}.")
    EMPTY = _("Spans with no text left out: {n:,}.")
    NAMELESS = _("Spans with no label left out: {n:,}.")
    LOOSE = _("Relations left out, as they do not link two spans: {n:,}.")
    UNTYPED = _("Relations with no type, now called “related”: {n:,}.")
    BARE_ENDS = _("Unlabelled words at the ends of relations, now labelled “token”: {n:,}.")
    CHAINS = _("Chain links left out, as they lead to another sentence: {n:,}.")
    GRAMMAR = _("Parts of speech, lemmas, chunks and dependencies left out: {n:,}.")
    OTHER = _("Annotations of other kinds, such as ratings, left out: {n:,}.")
    UNCONFIRMED = _("Drafts and unconfirmed suggestions left out: {n:,}.")
    REJECTED = _("Answers left out, as they were not accepted: {n:,}.")
    EARLIER = _("Answers left out, as the same person answered again later: {n:,}.")
    UNMARKED = _("Documents with nothing marked, taken as not yet annotated: {n:,}.")
    RESPACED = _("Lines that took their spacing from another annotator's copy: {n:,}.")
    BLANK = _("Documents with no text left out: {n:,}.")
    TEXTS = _("Text files left out, as they have no .ann file: {n:,}.")
    FILES = _("Other files left out: {n:,}.")
    # Writing.
    UNFINISHED = _("Passages left out because they are not finished: {n:,}.")
    DRAFTS = _("Unfinished or skipped passages written as text alone: {n:,}.")
    PARTLY = _("Unfinished passages that look finished, as the rest of their document is: {n:,}.")
    NOTHING = _("Finished documents with no span, which look as if not yet annotated: {n:,}.")
    NESTED = _("Nested or overlapping spans left out, keeping the longer: {n:,}.")
    RELATIONS = _("Relations left out, which JSONL would keep: {n:,}.")
    MARKS = _("Notes, categories and negations left out: {n:,}.")
    TRIMMED = _("Spans that lost the white space at their ends: {n:,}.")
    SPACED = _("Spans whose label is written with “_” for its spaces: {n:,}.")
    RELABELLED = _("Labels written with “_” for what the format does not allow: {n:,}.")
    WORDS = _("Passages whose corrected words are left out: {n:,}.")
    CONFIDENCES = _("Confidences left out: {n:,}.")
    META = _("Documents whose metadata is left out: {n:,}.")
    MODELS = _("Documents' predictions left out, as they would pass for a person's work: {n:,}.")
    RENAMED = _("Names changed to make safe file names: {n:,}.")
    BETWEEN = _("Documents whose text outside the passages is not kept exactly: {n:,}.")
    JOINED = _("Documents joined into one, as the file can hold no more: {n:,}.")
    ROWLESS = _("Passages that have no row, as nothing is marked in them: {n:,}.")
    CUT = _("Cells cut at Excel's limit of 32,767 characters: {n:,}.")


class Losses(Counter[Loss]):
    def notices(self) -> list[str]:
        return [loss.value.format(n=self[loss]) for loss in Loss if self[loss]]

    def report(self, file: InputFile) -> None:
        for notice in self.notices():
            file.notice(notice)
