"""BiLSTMs that start from word vectors."""

import numpy as np
import pytest
import torch

from tlpdesk.corpus.annotation import Annotation, Example, Span, State
from tlpdesk.errors import UserError
from tlpdesk.progress import silent
from tlpdesk.taggers import model
from tlpdesk.taggers.base import Settings, TrainingData
from tlpdesk.taggers.units import Units
from tlpdesk.taggers.wordtable import MOST_DIMENSIONS, read_table, word_keys
from tlpdesk.vectors.files import write_vectors
from tlpdesk.vectors.words import WordVectors


@pytest.fixture
def one_thread():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.mark.parametrize("kind", ["bilstm", "bilstm-crf"])
def test_unseen_words_are_labelled_by_their_vectors_without_the_file(kind, tmp_path, one_thread):
    random = np.random.default_rng(0)
    words = ["".join(random.choice(list("abcdefghijklmnopqrstuvwxyz"), 6)) for _ in range(140)]
    labels = ["Item", "Fault"] * 70
    matrix = random.normal(size=(140, 8)) + np.tile([[2], [-2]], (70, 1))
    write_vectors(WordVectors(words, matrix.astype(np.float32)), file := tmp_path / "词 1.bin")
    examples = [
        Example(word, Annotation(State.DONE, (Span(0, 6, label),)))
        for word, label in zip(words, labels, strict=True)
    ]
    settings = Settings(epochs=8, batch_size=24, vectors=str(file))
    saved = model.train(kind, TrainingData(examples[:120]), settings).to_bytes()
    file.unlink()
    *found, blank = model.load(saved).tag([*words[120:], " "])
    assert [[span.label for span in own.spans] for own in found] == [[x] for x in labels[120:]]
    assert blank.spans == ()


def test_a_unit_finds_its_own_vector_and_its_words_in_any_case_and_width(tmp_path):
    words = ["阀门", "门", "Pump", "pump", *(f"other{'x' * n}" for n in range(120))]
    matrix = np.random.default_rng(0).normal(size=(len(words), 300)).astype(np.float32)
    write_vectors(WordVectors(words, 1000 * matrix), file := tmp_path / "v.txt")
    known, table = read_table(file, Units(["阀门 pump"]), silent)
    rows = known.find(word_keys(Units(["阀门 ＰＵＭＰ seal"])).ravel()).reshape(-1, 2)
    assert np.linalg.norm(table[rows], axis=2).round(3).tolist() == [[0, 1], [1, 1], [1, 1], [0, 0]]
    assert rows[0, 1] == rows[1, 1] != rows[1, 0]
    assert table.shape[1] == MOST_DIMENSIONS


def test_vectors_of_another_language_are_refused(write):
    file = write("v.txt", "pump 1 2\n, 3 4\n0 5 6\n")
    with pytest.raises(UserError, match="no vector for any word"):
        read_table(file, Units(["更换油泵, 2 个"]), silent)


def test_the_command_and_the_api_pass_the_file_to_the_bilstms_alone(cli, project, write, tmp_path):
    source = write(
        "a.jsonl", [{"text": "pump", "spans": [{"start": 0, "end": 4, "label": "Item"}]}]
    )
    file = write("v.txt", "These are no vectors.")
    train = ("train", source, "--out", tmp_path / "model", "--vectors", file, "--model")
    assert "not a file of word vectors" in cli(*train, "bilstm")[2]
    assert "hmm ignores them" in cli(*train, "hmm")[2]
    project.import_files(source)
    assert project.models.train("hmm", Settings(vectors=str(file))).settings.vectors is None
    with pytest.raises(UserError, match="not a file of word vectors"):
        project.models.train("bilstm", Settings(vectors=str(file)))
