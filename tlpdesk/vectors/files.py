"""Reads and writes files of word vectors. A file is streamed, and only what is wanted is kept."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import struct
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np

from tlpdesk.errors import UserError, file_errors
from tlpdesk.formats.atomic import replacing
from tlpdesk.formats.inputs import InputFile
from tlpdesk.i18n import _
from tlpdesk.progress import Progress, Update, silent
from tlpdesk.vectors import fasttext
from tlpdesk.vectors.sieve import Sieve
from tlpdesk.vectors.words import Matrix, WordVectors

MAX_DIMENSIONS = 10_000
_BLOCK = 1 << 20
_LONGEST_LINE = 40 * MAX_DIMENSIONS
_UNPACKERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
_DAMAGE = EOFError, lzma.LZMAError, struct.error, zipfile.BadZipFile, zlib.error
_HEADER = re.compile(r"\s*(\d{1,12})[ \t]+(\d{1,12})\s*")
_FIRST_WORD = re.compile(r"[^ \t]*")
_CONTROL = re.compile(rb"[\x00-\x08]")
_SPACE = re.compile(r"\s")


def read_vectors(
    path: Path,
    wanted: Collection[str] | None = None,
    *,
    first: int = 0,
    progress: Progress = silent,
) -> WordVectors:
    """Read word2vec (text or binary), GloVe, fastText (.vec or .bin) or ConceptNet Numberbatch
    vectors, packed or not.

    With `wanted`, only those words are kept, and the file's `first` words, which are its
    commonest. A wanted word that the file has only in another case, or with "_" for its spaces,
    gets that vector under the wanted spelling.
    """
    file = InputFile(path)
    with _unpacked(file) as (raw, stream):
        size = path.stat().st_size or 1

        def report() -> None:
            progress(Update(raw.tell() / size, _("Reading {name}").format(name=path.name)))

        sieve = Sieve(wanted, first, report)
        sample = stream.read(_BLOCK)
        stream.seek(0)
        if sample.startswith(fasttext.MAGIC):
            return fasttext.read_model(file, stream, sieve)
        if _is_binary(sample):
            return _read_binary(file, stream, sieve)
        encoding = _encoding(file, sample, packed=stream is not raw)
        with io.TextIOWrapper(stream, encoding, errors="replace") as text:
            return _read_text(file, text, sieve)


def write_vectors(vectors: WordVectors, path: Path) -> None:
    """In word2vec's format: binary if the name ends in .bin, else text, and packed if it then
    ends in .gz. A space in a word is written as "_", since no other reader would take it."""
    name = path.name.lower()
    with replacing(path) as plain, ExitStack() as stack:
        out: Any = plain
        if name.endswith(".gz"):
            out = stack.enter_context(gzip.GzipFile("", "wb", 1, plain, mtime=0))
        out.write(f"{len(vectors.words)} {vectors.dimensions}\n".encode())
        is_binary = name.removesuffix(".gz").endswith(".bin")
        line = " ".join(["%.6g"] * vectors.dimensions)
        for word, row in zip(vectors.words, vectors.matrix, strict=True):
            numbers = row.astype("<f4").tobytes() if is_binary else (line % tuple(row)).encode()
            out.write(_SPACE.sub("_", word).encode(errors="replace") + b" " + numbers + b"\n")


@contextmanager
def _unpacked(file: InputFile) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """The file as it is on the disk, whose position shows progress, and its contents."""
    with file_errors(file.path), file.path.open("rb") as raw, ExitStack() as stack:
        start = raw.read(8)
        raw.seek(0)
        stream: IO[bytes] = raw
        try:
            if start.startswith(b"PK\x03\x04"):
                archive = stack.enter_context(zipfile.ZipFile(raw))
                names = [name for name in archive.namelist() if not name.endswith("/")]
                if len(names) != 1:
                    raise file.error(
                        _("The archive holds several files. Unpack it, and choose one of them.")
                    )
                stream = stack.enter_context(archive.open(names[0]))
            for magic, unpack in _UNPACKERS.items():
                if start.startswith(magic):
                    stream = stack.enter_context(unpack(raw))
            yield raw, stream
        except (OSError, *_DAMAGE) as error:
            # gzip and bz2 raise OSErrors of their own, which have no number.
            if isinstance(error, OSError) and error.errno:
                raise
            raise file.error(
                _("The file is damaged or ends too soon. Download or copy it again.")
            ) from error


def _is_binary(sample: bytes) -> bool:
    header, _newline, body = sample.partition(b"\n")
    if not _HEADER.fullmatch(header.decode("latin-1")):
        return False
    numbers = body.lstrip().splitlines()[0].split()[1:] if body.strip() else []
    is_text = numbers and all(re.fullmatch(rb"[-+.,\deE]{1,30}", number) for number in numbers)
    return not is_text and bool(_CONTROL.search(body) or not b"".join(numbers[-1:]).isascii())


def _encoding(file: InputFile, sample: bytes, *, packed: bool) -> str:
    """UTF-8 is assumed where it fits, since telling for sure could take a pass over gigabytes.
    word2vec cuts long words in the middle of a character, so a few faults prove nothing."""
    if sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    text = sample.decode(errors="replace")
    foreign = len(text) - len(text.encode("ascii", "ignore"))
    if b"\0" not in sample[:100] and 10 * text.count("\ufffd") <= foreign:
        return "utf-8-sig"
    try:
        return "gb18030" if packed else file.encoding()
    except UserError:
        raise _not_vectors(file) from None


def _not_vectors(file: InputFile) -> UserError:
    return file.error(
        _(
            "This is not a file of word vectors. Choose a word2vec, GloVe, fastText or Numberbatch "
            "file: in a text one, each line is a word followed by its numbers. Save a gensim "
            "model with save_word2vec_format first."
        )
    )


def _check_count(file: InputFile, promised: int, found: int) -> None:
    if found < promised:
        raise file.error(
            _(
                "The first line promises {promised} words, but there are only {found}. Download "
                "or copy the file again, or correct its first line."
            ).format(promised=promised, found=found)
        )


def _read_text(file: InputFile, stream: IO[str], sieve: Sieve) -> WordVectors:
    promised = dimensions = found = 0
    for number, line in enumerate(iter(lambda: stream.readline(_LONGEST_LINE), ""), 1):
        if line.isspace():
            continue
        if not dimensions:
            header = _HEADER.fullmatch(line)
            promised, dimensions = map(int, header.groups()) if header else (0, _width(line))
            if not 1 < dimensions <= MAX_DIMENSIONS:
                raise _not_vectors(file)
            if header:
                continue
        found += 1
        head = _FIRST_WORD.match(line)
        # The first lines are checked even if nobody wants them, so that a wrong file shows at once.
        if sieve.may_want(head[0] if head else "") or found <= 10:
            word, row = _parse(file, line, number, dimensions)
            sieve.offer(word, row)
    if not found:
        raise _not_vectors(file)
    _check_count(file, promised, found)
    return sieve.vectors(dimensions)


def _width(line: str) -> int:
    """How many numbers follow the word."""
    try:
        return len([float(cell) for cell in line.strip("\r\n").encode().split()[1:]])
    except ValueError:
        return 0


def _parse(file: InputFile, line: str, number: int, dimensions: int) -> tuple[str, Matrix]:
    # Split as bytes, since a word may itself be a no-break or an ideographic space.
    cells = line.encode().split()
    if len(cells) == dimensions and line[0] in " \t":
        cells.insert(0, b" ")
    word = b" ".join(cells[:-dimensions]).decode()
    try:
        row = np.array(cells[-dimensions:], dtype=np.float64)
    except ValueError:
        row = np.array([np.nan])
    has_too_many = len(cells) > dimensions + 1 and re.fullmatch(rb"-?\d+\.\d+", cells[1])
    if not word or has_too_many or not (np.abs(row) < 1e30).all():
        raise file.error(
            _(
                "There should be a word and {dimensions} numbers here. Correct or delete the "
                "line, or download the file again."
            ).format(dimensions=dimensions),
            number,
        )
    return word, row.astype(np.float32)


def _read_binary(file: InputFile, stream: IO[bytes], sieve: Sieve) -> WordVectors:
    promised, dimensions = map(int, stream.readline().split())
    if not 1 < dimensions <= MAX_DIMENSIONS:
        raise _not_vectors(file)
    size = 4 * dimensions
    block, at = b"", 0
    for found in range(promised):
        if len(block) - at < size + 1024:
            block, at = block[at:] + stream.read(_BLOCK), 0
        space = block.find(b" ", at)
        if space < 0 or space + size >= len(block):
            _check_count(file, promised, found)
        word = block[at:space].lstrip(b"\n").decode(errors="replace")
        at = space + 1 + size
        if sieve.may_want(word):
            row = np.frombuffer(block[space + 1 : at], "<f4")
            if not np.isfinite(row).all():
                raise EOFError
            sieve.offer(word, row)
    return sieve.vectors(dimensions)
