"""The three neural models, trained on tiny corpora. The encoder starts from random weights."""

import json
import math
import shutil
import socket
import string
import sys
from itertools import product

import pytest
import torch

from tlpdesk.corpus.annotation import Annotation, Example, Relation, Span, State
from tlpdesk.corpus.lexicon import Lexicon, Term
from tlpdesk.errors import UserError
from tlpdesk.taggers import model, pretrained
from tlpdesk.taggers.backbone import Backbone
from tlpdesk.taggers.base import Settings, TrainingData
from tlpdesk.taggers.fitting import seeded
from tlpdesk.taggers.registry import KINDS
from tlpdesk.taggers.weights import dump_weights, load_weights

PARTS = ("油泵", "阀门", "密封圈", "oil seal")
FAULTS = ("漏油", "磨损", "worn")
AWKWARD = ["", " \n", "\x00", "👩\u200d🔧换阀", "𠮷\ud800㙟", "[SEP] <s>", "e\u0301" * 9, "x" * 999]
SIZES = {"hidden_size": 16, "num_attention_heads": 2, "intermediate_size": 32}


def example(*pieces):
    """A piece is a string, or a string with its label."""
    text, spans = "", []
    for piece in pieces:
        if isinstance(piece, tuple):
            piece, label = piece
            spans.append(Span(len(text), len(text) + len(piece), label))
        text += piece
    return Example(text, Annotation(State.DONE, tuple(spans)))


CORPUS = [
    example(opening, (part, "部件"), " ", (fault, "故障"), "。")
    for opening, part, fault in product(("", "🔧更换"), PARTS, FAULTS)
]
TEXTS = [e.text for e in CORPUS]


def keys(annotation):
    return [span.key for span in annotation.spans]


@pytest.fixture(scope="module", autouse=True)
def one_thread_and_no_network():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    with pytest.MonkeyPatch.context() as patch:
        for owner, name in ((socket.socket, "connect"), (socket, "getaddrinfo")):
            patch.setattr(owner, name, lambda *args, **kwargs: pytest.fail("used the network"))
        yield
    torch.set_num_threads(threads)


@pytest.fixture(scope="module")
def transformers():
    library = pytest.importorskip("transformers")
    from tlpdesk.taggers.encoder import _Effort

    with pytest.MonkeyPatch.context() as patch:
        light = _Effort(math.inf, heads=2, layers=1, share=1 / 2)
        patch.setattr("tlpdesk.taggers.encoder._EFFORTS", [light])
        yield library


@pytest.fixture(scope="module")
def base(transformers, tmp_path_factory):
    folder = tmp_path_factory.mktemp("预训练 model")
    letters = sorted(set("".join(TEXTS) + string.ascii_lowercase) - set(" 🔧"))
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{c}" for c in letters)]
    vocabulary = {piece: number for number, piece in enumerate(pieces)}
    transformers.BertTokenizer(vocabulary).save_pretrained(folder)
    config = transformers.BertConfig(
        vocab_size=len(pieces), num_hidden_layers=4, max_position_embeddings=64, **SIZES
    )
    with seeded(0):
        transformers.BertModel(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module", params=[name for name, kind in KINDS.items() if kind.neural])
def train(request):
    folder = str(request.getfixturevalue("base")) if request.param == "encoder" else None

    def run(examples, dev=(), progress=lambda update: None, **settings):
        data = TrainingData(examples, dev)
        return model.train(request.param, data, Settings(base=folder, **settings), progress)

    return run


@pytest.fixture(scope="module")
def trained(train):
    return train(CORPUS, epochs=12, batch_size=6)


def test_it_learns_exact_offsets(trained):
    assert list(map(keys, trained.tag(TEXTS))) == [keys(e.annotation) for e in CORPUS]


def test_awkward_texts_get_valid_spans_whatever_their_batch(trained):
    texts = [*AWKWARD, *TEXTS[::5]]
    for text, together in zip(texts, trained.tag(texts), strict=True):
        together.check(len(text))
        assert all(0 < span.confidence <= 1 for span in together.spans)
        (alone,) = trained.tag([text])
        assert keys(alone) == keys(together)
        for one, other in zip(alone.spans, together.spans, strict=True):
            assert one.confidence == pytest.approx(other.confidence, abs=0.0011)


def test_the_file_holds_the_whole_model(trained):
    loaded = model.load(trained.to_bytes())
    assert loaded.tag(TEXTS + AWKWARD) == trained.tag(TEXTS + AWKWARD)
    assert loaded.to_bytes() == trained.to_bytes()


def test_the_seed_decides_the_model(train):
    first, again, other = (train(CORPUS, epochs=2, seed=seed).to_bytes() for seed in (1, 1, 2))
    assert first == again != other


def test_each_epoch_reports_its_loss_and_score(train):
    updates = []
    train(CORPUS, CORPUS[:4], updates.append, epochs=3, batch_size=64, learning_rate=0.001)
    epochs = [update for update in updates if update.loss is not None]
    assert len(epochs) == 3
    assert all(update.loss > 0 and 0 <= update.score <= 1 for update in epochs)
    assert updates[-1].fraction == 1


def test_five_passages_are_enough_for_the_defaults(train):
    few = CORPUS[::5]
    found = train(few).tag([e.text for e in few])
    assert list(map(keys, found)) == [keys(e.annotation) for e in few]


def test_200_labels_and_awkward_texts_can_be_learnt_from(train):
    many = [example("更换", (f"泵{number}", f"label {number}")) for number in range(200)]
    odd = [example((text, "odd")) for text in AWKWARD if text]
    trained = train(many + odd, epochs=1)
    assert len(trained.labels) == 201
    trained.tag(["更换泵7"])[0].check(4)


def test_a_long_text_is_learnt_from_and_tagged_to_its_end(train):
    pieces = [(PARTS[0], "部件"), (FAULTS[0], "故障"), "。"]
    trained = train([example(*pieces * 210)], epochs=12, batch_size=8)
    long = example(*pieces * 400)
    assert keys(trained.tag([long.text])[0]) == keys(long.annotation)


@pytest.mark.parametrize("kind", ["bilstm", "bilstm-crf"])
def test_terms_label_what_training_never_showed(kind):
    names = ["".join(letters) for letters in product("bcdfg", "aeiou", "klmn")]
    terms = tuple(Term(name, "AB"[number % 3 > 0]) for number, name in enumerate(names))
    *examples, one, other = [example("check ", (term.text, term.label)) for term in terms]
    data = TrainingData(examples, lexicon=Lexicon(terms))
    loaded = model.load(model.train(kind, data, Settings(epochs=8)).to_bytes())
    found = loaded.tag([one.text, other.text])
    assert list(map(keys, found)) == [keys(one.annotation), keys(other.annotation)]


def encoder(base, examples=CORPUS, epochs=1, **settings):
    settings = Settings(base=str(base), epochs=epochs, **settings)
    return model.train("encoder", TrainingData(examples), settings)


def test_the_encoder_predicts_nested_spans(base):
    spans = (Span(2, 4, "部件"), Span(2, 7, "部件"), Span(4, 7, "零件"))
    nested = Example("更换油泵密封圈", Annotation(State.DONE, spans))
    assert keys(encoder(base, [nested], 40).tag([nested.text])[0]) == keys(nested.annotation)


def test_the_encoders_file_needs_and_names_no_folder(base, tmp_path):
    copy = shutil.copytree(base, tmp_path / "private-name")
    trained = encoder(copy)
    members = trained._tagger.dump()
    shutil.rmtree(copy)
    assert not any(b"private-name" in member for member in members.values())
    assert model.load(trained.to_bytes()).tag(TEXTS) == trained.tag(TEXTS)


def test_the_libraries_stay_quiet(base, capfd):
    model.load(encoder(base).to_bytes())
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("name", ["config.json", "tokenizer.json", "weights.safetensors"])
def test_a_senseless_member_is_refused(base, name):
    tagger = encoder(base)._tagger
    with pytest.raises((ValueError, KeyError)):
        tagger.load(tagger.dump() | {name: b"{}"})


@pytest.mark.parametrize("family", ["bert", "distilbert", "deberta-v2", "modernbert", "albert"])
@pytest.mark.filterwarnings("ignore:`torch.jit.script` is deprecated")
def test_neither_saving_nor_skipping_frozen_layers_changes_the_vectors(transformers, family):
    from tlpdesk.taggers import hub

    config = transformers.AutoConfig.for_model(
        family, vocab_size=9, pad_token_id=0, num_hidden_layers=4, **SIZES
    )
    with seeded(0):
        backbone = Backbone(transformers.AutoModel.from_config(config), depth=3).eval()
    short, long = torch.arange(1, 4).numpy(), torch.arange(1, 9).numpy()
    alone = backbone([short])
    saved = hub.dump_config(backbone.model)
    loaded = load_weights(dump_weights(backbone), lambda: Backbone(hub.build(saved), depth=3))
    torch.testing.assert_close(loaded.cpu()([short]), alone)
    with backbone.tuning(1) as parameters:
        backbone([long, short])
        torch.testing.assert_close(backbone([short]), alone, atol=0.03, rtol=0)
        for parameter in parameters:
            parameter.requires_grad_()
        replayed = backbone([short])
    torch.testing.assert_close(replayed, alone, atol=0.03, rtol=0)
    assert replayed.requires_grad
    # ALBERT has one layer that it repeats, so there is none to skip.
    assert torch.equal(replayed, alone) == (family == "albert")


@pytest.mark.parametrize(
    ("name", "message"),
    [("acme/absent", "not on this computer"), ("./no/such", "neither a folder")],
)
def test_a_missing_base_is_explained_without_the_network(transformers, name, message):
    with pytest.raises(UserError, match=message):
        encoder(name)


@pytest.mark.parametrize("pattern", ["config.json", "tokenizer*", "model.safetensors"])
def test_an_incomplete_folder_is_explained(base, tmp_path, pattern):
    copy = shutil.copytree(base, tmp_path / "copy", ignore=shutil.ignore_patterns(pattern))
    with pytest.raises(UserError, match="cannot be used as an encoder"):
        encoder(copy)


def test_a_folders_own_code_is_never_run(base, tmp_path):
    copy = shutil.copytree(base, tmp_path / "copy")
    (copy / "own.py").write_text("raise SystemExit('ran')")
    code = {"AutoConfig": "own.Config", "AutoModel": "own.Model"}
    (copy / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": code}))
    with pytest.raises(UserError, match="cannot be used as an encoder"):
        encoder(copy)


def test_a_download_fetches_only_what_is_needed(base, monkeypatch):
    files = [path.name for path in base.iterdir()]
    listed = [*files, "pytorch_model.bin", "tf_model.h5", "own.py", "onnx/config.json"]
    fetched = []
    monkeypatch.setattr("huggingface_hub.list_repo_files", lambda name: listed)
    monkeypatch.setattr(
        "huggingface_hub.hf_hub_download",
        lambda name, file, **options: fetched.append(file) or str(base / file),
    )
    encoder("acme/tiny", download=True)
    assert sorted(fetched) == sorted(files)


def test_a_failed_download_is_explained(transformers, monkeypatch):
    def offline(name):
        raise ConnectionError("no route")

    monkeypatch.setattr("huggingface_hub.list_repo_files", offline)
    with pytest.raises(UserError, match=r"could not be downloaded \(no route\)"):
        encoder("acme/tiny", download=True)


def test_a_missing_extra_is_explained(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    monkeypatch.delitem(sys.modules, "tlpdesk.taggers.encoder", raising=False)
    assert not pretrained.is_installed()
    with pytest.raises(UserError, match=r"\.\[encoder\]"):
        encoder("acme/tiny")


def test_the_encoder_has_its_own_say_on_relations(base, monkeypatch):
    link = (Relation(0, 1, "有"),)
    related = [Example(e.text, Annotation(State.DONE, e.annotation.spans, link)) for e in CORPUS]
    settings = Settings(base=str(base), epochs=12, batch_size=6)
    trained = model.load(model.train("encoder", TrainingData(related), settings).to_bytes())
    monkeypatch.setattr("tlpdesk.taggers.relating._OPINION_SHARE", 1)
    # The last is read in several windows, and has a span that is wider than one.
    long = example(*[("油泵", "部件"), " ", ("漏油", "故障"), "。"] * 20, ("阀" * 90, "部件"))
    *given, far = trained.relate([*CORPUS, long])
    far.check(len(long.text))
    for found in (given, trained.tag(TEXTS)):
        assert [[(r.head, r.tail, r.label) for r in own.relations] for own in found] == [
            [(0, 1, "有")]
        ] * len(TEXTS)
    assert [own.relations for own in trained.tag(["", " "])] == [(), ()]
    assert trained.relate([example(""), example("油泵")]) == [Annotation(State.DONE)] * 2
