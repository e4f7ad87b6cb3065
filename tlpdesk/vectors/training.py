"""Trains word2vec and fastText vectors, with settings that follow the corpus."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import Any, Literal

from tlpdesk.errors import UserError
from tlpdesk.i18n import _
from tlpdesk.progress import Progress, Update, silent
from tlpdesk.text.characters import HAN
from tlpdesk.vectors.spec import Settings
from tlpdesk.vectors.words import Subwords, WordVectors

Method = Literal["skipgram", "cbow", "fasttext"]

MIN_WORDS = 200
MIN_VOCABULARY = 20
# gensim drops what follows this many words of one text.
_LONGEST_TEXT = 10_000
_WORDS_TO_SEE = 4_000_000


def fitted(settings: Settings, words: int, texts: int) -> Settings:
    """`settings`, with each gap filled for a corpus of this many words and texts."""
    length = words / max(texts, 1)
    return Settings(
        dimensions=settings.dimensions or (50 if words < 50_000 else 100),
        window=settings.window or min(max(round(length), 3), 10),
        negatives=settings.negatives or 5,
        epochs=settings.epochs or min(max(_WORDS_TO_SEE // max(words, 1), 5), 50),
        min_count=settings.min_count or (1 if words < 5_000 else 2 if words < 2_000_000 else 5),
        seed=settings.seed,
    )


def is_enough(words: int, vocabulary: int) -> bool:
    return words >= MIN_WORDS and vocabulary >= MIN_VOCABULARY


def require_enough(words: int, vocabulary: int) -> None:
    if not is_enough(words, vocabulary):
        raise UserError(
            _(
                "The text is too small to train vectors on: it has {words} words, of which "
                "{vocabulary} different ones are used often enough, and at least {least} and "
                "{different} are needed. Import more documents, or use TF-IDF or pretrained "
                "vectors."
            ).format(words=words, vocabulary=vocabulary, least=MIN_WORDS, different=MIN_VOCABULARY)
        )


def train_vectors(
    sentences: Sequence[Sequence[str]],
    method: Method = "skipgram",
    *,
    dimensions: int | None = None,
    window: int | None = None,
    negatives: int | None = None,
    epochs: int | None = None,
    min_count: int | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> WordVectors:
    """The commonest words come first. The same sentences and seed give the same vectors."""
    from gensim.models import FastText, Word2Vec
    from gensim.models.callbacks import CallbackAny2Vec

    counts = Counter(chain.from_iterable(sentences))
    asked = Settings(dimensions, window, negatives, epochs, min_count, seed)
    chosen = fitted(asked, counts.total(), sum(map(bool, sentences)))
    vocabulary = [word for word, count in counts.items() if count >= (chosen.min_count or 1)]
    require_enough(counts.total(), len(vocabulary))
    texts = [
        list(sentence[start : start + _LONGEST_TEXT])
        for sentence in sentences
        for start in range(0, len(sentence), _LONGEST_TEXT)
    ]

    class Reporter(CallbackAny2Vec):  # type: ignore[misc]
        done = 0

        def on_epoch_end(self, model: Any) -> None:
            self.done += 1
            progress(Update(self.done / model.epochs, _("Training vectors")))

    shared = {
        "vector_size": chosen.dimensions,
        "window": chosen.window,
        "negative": chosen.negatives,
        "epochs": chosen.epochs,
        "min_count": chosen.min_count,
        "sg": int(method != "cbow"),
        "seed": seed % 2**32,
        "workers": 1,  # threads would race, and no run could be repeated
        "callbacks": [Reporter()],
    }
    if method != "fasttext":
        model = Word2Vec(texts, **shared)
        return WordVectors(model.wv.index_to_key, model.wv.vectors, model.syn1neg)
    is_chinese = 2 * sum(bool(HAN.match(word)) for word in vocabulary) > len(vocabulary)
    shortest, longest = (1, 3) if is_chinese else (3, 5)
    # gensim's two million buckets take 800 MB, however few words there are.
    buckets = min(10 * len(vocabulary), 500_000)
    model = FastText(texts, min_n=shortest, max_n=longest, bucket=buckets, **shared)
    subwords = Subwords(model.wv.vectors_ngrams, shortest, longest)
    return WordVectors(model.wv.index_to_key, model.wv.vectors, model.syn1neg, subwords)
