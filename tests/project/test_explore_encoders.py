"""BERT and Sentence-BERT as representations. The models are tiny, with random weights."""

import json
import shutil

import numpy as np
import pytest

from tlpdesk import UserError
from tlpdesk.project.explore_source import FileStudy
from tlpdesk.project.source import Source
from tlpdesk.vectors.representations import NotOffered

PIECES = [
    "[PAD]",
    "[UNK]",
    "[CLS]",
    "[SEP]",
    "[MASK]",
    ".",
    "pump",
    "leak",
    "##s",
    "泵",
    "漏",
    "油",
]
TEXTS = ["pump leak", "leak pump pumps", "泵漏油", "pump " * 40]


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    transformers = pytest.importorskip("transformers")
    folder = tmp_path_factory.mktemp("bert")
    transformers.BertTokenizer({p: n for n, p in enumerate(PIECES)}).save_pretrained(folder)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
    config = transformers.BertConfig(
        vocab_size=len(PIECES), num_hidden_layers=1, max_position_embeddings=16, **sizes
    )
    transformers.set_seed(0)
    transformers.BertForMaskedLM(config).save_pretrained(folder)
    return folder


@pytest.fixture
def explore(write):
    return FileStudy(Source(str(write("a.jsonl", [{"text": text} for text in TEXTS]))))


def states(folder, text):
    import transformers

    tokens = transformers.AutoTokenizer.from_pretrained(folder)(text, return_tensors="pt")
    return transformers.AutoModel.from_pretrained(folder)(**tokens)[0][0].detach().numpy()


def direction(vector):
    return pytest.approx(vector / np.linalg.norm(vector), abs=1e-4)


def test_bert_reads_texts_words_and_blanks(explore, bert):
    name, expected = str(bert), states(bert, TEXTS[0])
    assert explore.passage_matrix(name)[0] == direction(expected.mean(axis=0))
    assert explore.occurrences(name, "leak").matrix[0] == direction(expected[2])
    assert explore.word_matrix(name, ["pump"])[0] == direction(states(bert, "pump").mean(axis=0))
    assert explore.nearest_passages(name, TEXTS[3], 1)[0].text == TEXTS[3]
    assert explore.coverage(name).missing_words == [("pumps", 1)]
    filled = {own.word: own.score for own in explore.fill_blank(name, "pump ___")}
    assert filled.keys() == {"pump", "leak", "泵", "漏", "油"}
    assert sum(filled.values()) < 1


def test_sentence_bert_pools_as_its_folder_says(explore, bert, write):
    import transformers

    config = write("model/1_Pooling/config.json", '{"pooling_mode_cls_token": true}')
    folder = shutil.copytree(bert, config.parents[1], dirs_exist_ok=True)
    transformers.BertModel.from_pretrained(bert).save_pretrained(folder)
    write("model/modules.json", json.dumps([{"path": "1_Pooling", "type": "models.Pooling"}]))
    assert explore.passage_matrix(str(folder))[0] == direction(states(bert, TEXTS[0])[0])
    with pytest.raises(NotOffered, match="plain BERT"):
        explore.fill_blank(str(folder), "pump [MASK]")


def test_a_model_is_never_downloaded_unasked(explore, bert):
    assert explore.downloads(f"{bert}+acme/absent") == ["acme/absent"]
    with pytest.raises(UserError, match="not on this computer"):
        explore.build("acme/absent")
