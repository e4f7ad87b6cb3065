"""Reads the words' vectors out of a fastText .bin model, without loading its gigabytes."""

import struct
from typing import IO

import numpy as np

from tlpdesk.formats.inputs import InputFile
from tlpdesk.i18n import _
from tlpdesk.vectors.sieve import Sieve
from tlpdesk.vectors.words import WordVectors

MAGIC = struct.pack("<i", 793712314)
_SETTINGS = struct.Struct("<14id")
_DICTIONARY = struct.Struct("<3i2q")
_SHAPE = struct.Struct("<?2q")
_ENTRY_TAIL = 9  # a count and a type follow each word
_BLOCK = 1 << 22


def read_model(file: InputFile, stream: IO[bytes], sieve: Sieve) -> WordVectors:
    """A word's vector is the mean of its own row and those of its runs of letters. A wanted word
    that the model never saw has only the latter."""
    from gensim.models.fasttext import ft_ngram_hashes
    from scipy.sparse import csc_array

    settings = _SETTINGS.unpack(stream.read(_SETTINGS.size))
    buckets, shortest, longest = settings[10:13]
    entries, words, _labels, _tokens, pruned = _DICTIONARY.unpack(stream.read(_DICTIONARY.size))
    spelling: dict[int, str] = {}
    block, at = b"", 0
    for row in range(entries):
        if len(block) - at < 4096:
            block, at = block[at:] + stream.read(_BLOCK), 0
        if (end := block.find(b"\0", at)) < 0:
            raise EOFError
        word, at = block[at:end].decode(errors="replace"), end + 1 + _ENTRY_TAIL
        if row < words and sieve.may_want(word):
            spelling[row] = word
            # The sieve chooses among row numbers here, since the rows themselves come later.
            sieve.offer(word, np.array([row]))
    stream.seek(stream.tell() - len(block) + at + 8 * max(pruned, 0))
    is_quantized, height, dimensions = _SHAPE.unpack(stream.read(_SHAPE.size))
    if is_quantized:
        raise file.error(
            _("This fastText model is compressed (.ftz). Choose its .bin or .vec file instead.")
        )
    if height != words + buckets or not 0 < 4 * dimensions <= _BLOCK or min(words, buckets) < 0:
        raise EOFError

    def runs(word: str) -> list[int]:
        hashes = ft_ngram_hashes(word, shortest, longest, buckets) if buckets and longest else []
        return [words + bucket for bucket in hashes]

    own = {name: int(row[0]) for name, row in sieve.kept().items()}
    parts = {name: [row, *runs(spelling[row])] for name, row in own.items()}
    guessed = {word: rows for word in sieve.missing() if (rows := runs(word))}
    parts |= guessed
    sizes = np.array([len(rows) for rows in parts.values()], np.intp)
    columns = np.array([row for rows in parts.values() for row in rows], np.intp)
    shares = np.repeat(1 / sizes, sizes).astype(np.float32)
    owners = np.repeat(np.arange(len(parts)), sizes)
    mixing = csc_array((shares, (owners, columns)), shape=(len(parts), height))
    matrix = np.zeros((len(parts), dimensions), np.float32)
    step = _BLOCK // (4 * dimensions)
    for start in range(0, height, step):
        size = 4 * dimensions * min(step, height - start)
        if len(data := stream.read(size)) < size:
            raise EOFError
        piece = mixing[:, start : start + step].tocsr()
        users = np.flatnonzero(np.diff(piece.indptr))
        matrix[users] += piece[users] @ np.frombuffer(data, "<f4").reshape(-1, dimensions)
        sieve.report()
    return WordVectors(list(parts), matrix, guessed=frozenset(guessed))
