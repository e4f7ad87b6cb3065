"""Reads plain text and Markdown: one document split into sentences, or one document a line."""

from collections.abc import Iterator

from tlpdesk.corpus.annotation import Annotation
from tlpdesk.corpus.record import Part, Record
from tlpdesk.formats.conll import join_tokens
from tlpdesk.formats.inputs import InputFile
from tlpdesk.text.sentences import split_sentences


def read_text(file: InputFile, *, markdown: bool = False) -> Iterator[Record]:
    with file.open() as stream:
        text = stream.read()
    if parts := split_sentences(text, markdown=markdown):
        yield Record(file.name, text, tuple(parts))


def read_markdown(file: InputFile) -> Iterator[Record]:
    return read_text(file, markdown=True)


def read_lines(file: InputFile) -> Iterator[Record]:
    with file.open() as stream:
        for number, line in enumerate(stream, 1):
            if text := line.strip():
                yield Record(
                    file.row_id(text), text, (Part(0, len(text), row=number),), line=number
                )


def read_segmented(file: InputFile) -> Iterator[Record]:
    """Each line is a document, with white space between its words."""
    for line in read_lines(file):
        text, words = join_tokens(line.text.split())
        part = Part(0, len(text), Annotation(words=tuple(words)), row=line.line)
        yield Record(line.id, text, (part,), line=line.line)
