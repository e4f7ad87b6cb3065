"""Vector files of every format, as their own tools write them, and as they arrive damaged."""

import bz2
import gzip
import io
import lzma
import tracemalloc
import zipfile

import numpy as np
import pytest

from tlpdesk.errors import UserError
from tlpdesk.formats.inputs import InputFile
from tlpdesk.formats.pairs import Pair, read_pairs
from tlpdesk.vectors.files import read_vectors, write_vectors
from tlpdesk.vectors.words import WordVectors

ROWS = {"pump": [1.0, 0.5, -2.0], "液压泵": [0.25, 0.0, 1.0], "密封圈": [0.0, 3.0, 0.125]}
GLOVE = "".join(f"{word} {' '.join(map(str, row))}\n" for word, row in ROWS.items())
TEXT = "3 3\n" + GLOVE


def binary(ending):
    rows = (word.encode() + b" " + np.array(row, "<f4").tobytes() for word, row in ROWS.items())
    return b"3 3\n" + ending.join(rows) + ending


def zipped(*names):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.writestr(name, TEXT)
    return buffer.getvalue()


def as_dict(vectors):
    return dict(zip(vectors.words, vectors.matrix.tolist(), strict=True))


FORMS = {
    "word2vec": TEXT,
    "glove": GLOVE,
    "fasttext vec": TEXT.replace("\n", " \n"),
    "binary": binary(b"\n"),
    "binary without line ends": binary(b""),
    "numberbatch": "4 3\n/c/de/pump 9 9 9\n" + "".join(f"/c/zh/{x}\n" for x in GLOVE.splitlines()),
    "windows": (TEXT + "\n").replace("\n", "\r\n").encode("utf-8-sig"),
    "tabs": GLOVE.replace(" ", "\t"),
    "utf-16": TEXT.encode("utf-16"),
    "gbk": TEXT.encode("gbk"),
    "gzip": gzip.compress(binary(b"\n"), mtime=0),
    "bzip2": bz2.compress(TEXT.encode()),
    "xz": lzma.compress(TEXT.encode()),
    "zip": zipped("vectors.txt"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_vectors(write, form):
    path = write("vectors", FORMS[form])
    assert as_dict(read_vectors(path)) == ROWS
    assert as_dict(read_vectors(path, ["密封圈", "other"])) == {"密封圈": ROWS["密封圈"]}


def test_a_wanted_word_is_found_in_another_case_or_with_underscores(write):
    path = write("v.txt", "Pump 1 0\npump 2 0\nSEAL 3 0\nSeal 4 0\nball_valve 5 0\nhose 6 0\n")
    found = as_dict(read_vectors(path, ["pump", "seal", "ball valve"]))
    assert found == {"pump": [2, 0], "seal": [3, 0], "ball valve": [5, 0]}


FAULTS = {
    "prose": ("The pump leaks.\n", "not a file of word vectors"),
    "empty": ("", "not a file of word vectors"),
    "pickle": (b"\x80\x04\x95\x10\x00\x00\x00\x00\x00\x00\x00\x8c", "save_word2vec_format"),
    "short row": (GLOVE + "hose 1 2\n", "line 4.*a word and 3 numbers"),
    "long row": (GLOVE + "hose 1.0 2.0 3.0 4.0\n", "line 4.*a word and 3 numbers"),
    "nan": (GLOVE + "hose 1 nan 2\n", "line 4.*a word and 3 numbers"),
    "cut text": ("5 3\n" + GLOVE, "promises 5 words, but there are only 3"),
    "cut binary": (binary(b"\n")[:-6], "promises 3 words, but there are only 2"),
    "cut gzip": (gzip.compress(TEXT.encode(), mtime=0)[:-12], "damaged"),
    "cut bzip2": (bz2.compress(TEXT.encode())[:20] + bytes(40), "damaged"),
    "two in a zip": (zipped("a.txt", "b.txt"), "Unpack it"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_malformed_file_is_named_with_the_remedy(write, fault):
    content, said = FAULTS[fault]
    with pytest.raises(UserError, match=f"bad.vec.*{said}"):
        read_vectors(write("bad.vec", content))


def test_only_what_is_wanted_is_held(write):
    numbers = " 0.123456" * 300
    path = write("big.txt", "".join(f"w{n}{numbers}\n" for n in range(8000)))
    tracemalloc.start()
    found = read_vectors(path, ["w7999"], first=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.words == ["w0", "w1", "w7999"]
    assert peak < path.stat().st_size / 4


@pytest.mark.parametrize("name", ["v.txt", "v.bin", "v.bin.gz"])
def test_gensim_reads_what_is_exported(tmp_path, name):
    from gensim.models import KeyedVectors

    matrix = np.array([[1, 0.5], [-2, 0.25]], np.float32)
    write_vectors(WordVectors(["ball valve", "泵"], matrix), tmp_path / name)
    theirs = KeyedVectors.load_word2vec_format(tmp_path / name, binary=".bin" in name)
    assert (theirs.index_to_key, theirs.vectors.tolist()) == (["ball_valve", "泵"], matrix.tolist())


def test_a_fasttext_model_gives_gensims_vectors_also_for_unseen_words(tmp_path):
    from gensim.models.fasttext import FastText, save_facebook_model

    model = FastText([["pump", "leak", "液压泵"]] * 5, vector_size=8, bucket=50, workers=1)
    save_facebook_model(model, str(path := tmp_path / "model.bin"))
    found = read_vectors(path, words := ["pump", "液压泵", "pumps"])
    assert found.rows(words) == pytest.approx(model.wv[words], abs=1e-6)
    assert found.guessed == {"pumps"}
    path.write_bytes(path.read_bytes()[:900])
    with pytest.raises(UserError, match="damaged"):
        read_vectors(path)


@pytest.mark.parametrize(
    "content",
    [
        "pump\tmotor\t6.5\n泵\t阀\t3\n",
        "Our pairs, 2024\nWord 1;Word 2;Score\npump;motor;6,5\n;;\n泵;阀;3\n".encode("gbk"),
        '1,"pump","motor",6.5\n2,泵,阀,3\n',
        "pump,,motor,6.5\n泵,,阀,3\n",
        "# a comment\npump  motor 6.5\n泵 阀 3",
    ],
)
def test_word_pairs_are_read_as_people_save_them(write, content):
    found = read_pairs(InputFile(write("pairs.csv", content)))
    assert found == [Pair("pump", "motor", 6.5), Pair("泵", "阀", 3)]


@pytest.mark.parametrize("content", ["pump,motor,6.5\npump,seal\n", "a,b,score\nx,y,n/a\nx,z,1\n"])
def test_a_pair_without_a_score_is_refused_by_its_line(write, content):
    with pytest.raises(UserError, match=r"line 2.*two words and a score"):
        read_pairs(InputFile(write("pairs.csv", content)))
