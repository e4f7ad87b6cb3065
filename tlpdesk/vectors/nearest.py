"""A word's nearest words, analogies, blanks, a sentence's nearest passages, and probes of them."""

import re
from collections.abc import Sequence

from tlpdesk.errors import UserError
from tlpdesk.i18n import _
from tlpdesk.text.characters import fold
from tlpdesk.vectors.movers import nearest_by_moving
from tlpdesk.vectors.representations import NotOffered, Representation
from tlpdesk.vectors.results import MASK, By, Hit, Matching, Neighbour, Probe, Verdict, split_words
from tlpdesk.vectors.rows import Rows, blend, nearest, unit_rows
from tlpdesk.vectors.texts import Bags, Texts, Weighting, wording
from tlpdesk.vectors.words import Matrix, unit

_BLANK = re.compile(r"\[mask\]|<mask>|_{3,}", re.IGNORECASE)
_MOST_BLANKS = 8


def word_vector(own: Representation, word: str) -> tuple[Matrix, list[str]]:
    """Its direction, and the words that it came from: itself, or the words of a phrase."""
    if not word.strip():
        raise UserError(_("Type a word."))
    key, tokens = own.texts.key(word), own.texts.tokens(word)
    own.look_up([key, *tokens])
    for words in ([key], tokens):
        if words and all(own.covers(words)):
            return unit(blend(own.words(words), [1] * len(words))), [*words, *tokens]
    raise _unknown(own, word, key)


def phrase_rows(own: Representation, phrases: Sequence[str]) -> Rows:
    keys = list(map(own.texts.key, phrases))
    covered = zip(phrases, keys, own.covers(keys), strict=True)
    bags = Bags.of([[key] if has else own.texts.tokens(phrase) for phrase, key, has in covered])
    return bags.counts @ unit_rows(own.words(bags.words))


def _unknown(own: Representation, word: str, key: str) -> UserError:
    from rapidfuzz import fuzz, process

    if not own.texts.tokens(word):
        reason = _("The recipe drops “{word}”. Change the recipe, or choose another word.")
    elif own.texts.uses_of(key):
        reason = _(
            "{name} has no vector for “{word}”, though the text uses it. Try fastText, or vectors "
            "trained with a minimum count of 1."
        )
    else:
        reason = _(
            "{name} has no vector for “{word}”, and the text does not use it. Check the spelling, "
            "or try fastText, which can guess from it."
        )
    alike = process.extract(key, own.vocabulary, scorer=fuzz.ratio, limit=3, score_cutoff=75)
    hint = _(" Close spellings: {words}.").format(words=", ".join(found[0] for found in alike))
    return UserError(reason.format(name=own.title, word=word.strip()) + (hint if alike else ""))


def _ranked(own: Representation, scores: Matrix, given: list[str], count: int) -> list[Neighbour]:
    rows = nearest(scores, count + len(given))
    found = ((own.vocabulary[row], float(scores[row])) for row in rows)
    return [Neighbour(w, s, own.texts.uses_of(w)) for w, s in found if w not in given][:count]


def nearest_words(own: Representation, word: str, count: int, by: By) -> list[Neighbour]:
    if by not in ("target", "context"):
        raise UserError(_("Words are near by “target” or “context”, not by “{by}”.").format(by=by))
    vector, given = word_vector(own, word)
    scores = own.context_scores(vector) if by == "context" else own.candidates @ vector
    return _ranked(own, scores, given, count)


def analogy(own: Representation, words: Sequence[str], count: int) -> list[Neighbour]:
    if len(words) != 3:
        raise UserError(_("An analogy takes three words: A is to B as C is to what?"))
    own.look_up(list(map(own.texts.key, words)))
    (a, b, c), given = zip(*(word_vector(own, word) for word in words), strict=True)
    return _ranked(own, own.candidates @ unit(b - a + c), [w for g in given for w in g], count)


def fill_blank(own: Representation, sentence: str, count: int) -> list[Neighbour]:
    sentence, blanks = _BLANK.subn(MASK, sentence)
    if not 1 <= blanks <= _MOST_BLANKS:
        raise UserError(
            _(
                "Put [MASK] where the word should go, at most {n} times: “bucket is a [MASK]”."
            ).format(n=_MOST_BLANKS)
        )
    # Without a full stop, BERT's likeliest filling of a last blank is the full stop.
    if sentence.rstrip().endswith(MASK):
        sentence = sentence.rstrip() + ("." if sentence.isascii() else "。")
    found = own.fill(sentence, count)
    return [Neighbour(word, chance, own.texts.uses_of(fold(word))) for word, chance in found]


def nearest_passages(own: Representation, sentence: str, count: int, how: Matching) -> list[Hit]:
    """A text that is repeated, as work orders often are, is given once."""
    if how not in ("average", "sum", "wmd"):
        raise UserError(_("Choose “average”, “sum” or “wmd”, not “{name}”.").format(name=how))
    texts = own.texts
    bags = texts.bags([sentence])
    weighting: Weighting = "counts" if how == "sum" else "tfidf"
    vector = blend(own.embed(bags, weighting), [1])
    if not (sentence.strip() and vector.any()):
        raise UserError(
            _("{name} knows none of the words in this sentence. Use words from the text.").format(
                name=own.title
            )
        )
    if how == "wmd":
        return [_hit(texts, *found) for found in nearest_by_moving(own, bags, count)]
    scores = (own.passages(weighting) @ vector)[texts.distinct]
    return [_hit(texts, texts.distinct[at], scores[at]) for at in nearest(scores, count)]


def _hit(texts: Texts, row: int, score: float) -> Hit:
    piece = texts.pieces[row]
    return Hit(piece.id, piece.document, piece.text, float(score))


def check(own: Representation, probe: Probe) -> Verdict:
    """A probe that cannot be answered for want of a word fails."""
    try:
        answers, good = _answers(own, probe)
    except UserError as error:
        is_judged = probe.expected and not isinstance(error, NotOffered)
        return Verdict(probe, False if is_judged else None, None, [], str(error))
    rank = good.index(True) + 1 if any(good) else None
    return Verdict(probe, any(good) if probe.expected else None, rank, answers)


def _answers(own: Representation, probe: Probe) -> tuple[list[str], list[bool]]:
    text, count = probe.text, probe.within
    if probe.kind == "sentence":
        answers = [hit.text for hit in nearest_passages(own, text, count, "average")]
        wanted = list(filter(None, map(wording, probe.expected)))
        named = {wording(p.text) for p in own.texts.pieces if p.document in probe.expected}
        good = (t in named or any(part in t for part in wanted) for t in map(wording, answers))
        return answers, list(good)
    if probe.kind == "analogy":
        found = analogy(own, split_words(text), count)
    elif probe.kind == "blank":
        found = fill_blank(own, text, count)
    else:
        found = nearest_words(own, text, count, "context" if probe.kind == "context" else "target")
    keys = set(map(own.texts.key, probe.expected))
    return [n.word for n in found], [own.texts.key(n.word) in keys for n in found]
