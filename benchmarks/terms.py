"""Scores the mined variants against MaintNorm's normal forms, and times mining.

python benchmarks/terms.py ../shared                 variants, beside edit distance alone
python benchmarks/terms.py ../shared --rows 100000   the time and memory of each kind of mining
python benchmarks/terms.py ../shared --chinese       the top 200 Chinese terms, beside frequency
python benchmarks/terms.py ../shared --fit           the weights for terms/standins.py

Mining reads the raw side of all three files, and nothing else. A pair is a raw token and its
normal form, both in lower case. The true pairs of a file are those that differ, and whose normal
form is neither empty nor holds a mask. A method's pairs are scored where their token occurs in
that file with such a form, changed or not. Edit distance gets the settings that are best on the
very file that it is scored on.
"""

import argparse
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from models import ours, report
from rapidfuzz.distance import OSA, Levenshtein
from rapidfuzz.process import cdist

from tlpdesk.corpus.lexicon import Lexicon
from tlpdesk.project.source import Source
from tlpdesk.terms.proposals import Reason
from tlpdesk.terms.standins import StandIns, is_inflection
from tlpdesk.terms.study import Study
from tlpdesk.text.characters import HAN

CHINESE = {
    "patents": ["patents/raw.txt"],
    "faults": [f"faults/{side}.jsonl" for side in ("train", "dev", "test")],
    "firecode": [f"firecode/{side}.jsonl" for side in ("train", "dev", "test")],
    "csl": ["csl/abstracts.jsonl"],
}


def read(shared, side):
    text = (shared / f"corpora/maintnorm/{side}.norm").read_text("utf-8")
    blocks = (block.splitlines() for block in text.split("\n\n") if block.strip())
    return [[line.partition("\t")[::2] for line in block if line] for block in blocks]


def answers(orders):
    pairs = ((raw.lower(), normal.lower()) for order in orders for raw, normal in order)
    return Counter((raw, normal) for raw, normal in pairs if normal and "<" not in normal)


def score(pairs, truth, *, inflections):
    """Over distinct pairs. MaintNorm leaves inflections alone, so without `inflections` a method
    is not charged for a wrong pair that is one."""
    tokens = {raw for raw, _normal in truth}
    true = {pair for pair in truth if pair[0] != pair[1]}
    given = {pair for pair in pairs if pair[0] in tokens}
    if not inflections:
        given = {pair for pair in given if pair in true or not is_inflection(*pair)}
    right = len(given & true)
    return {
        "f1": round(200 * right / (len(given) + len(true)), 1),
        "precision": round(100 * right / max(len(given), 1), 1),
        "recall": round(100 * right / len(true), 1),
    }


def by_edit_distance(texts):
    """Each token goes to the nearest one that is commoner, and of those to the commonest. Gives
    the pairs for each choice of measure, threshold, least length and how much commoner."""
    counts = Counter(token for text in texts for token in text.lower().split())
    words = [word for word, _count in counts.most_common() if not any(map(str.isdigit, word))]
    uses = np.array([counts[word] for word in words])
    shares = np.arange(0.1, 0.55, 0.025).round(3).tolist()
    for name, measure in (("Levenshtein", Levenshtein), ("OSA", OSA)):
        for scorer, limits in (
            (measure.distance, (1, 2, 3)),
            (measure.normalized_distance, shares),
        ):
            distances = cdist(words, words, scorer=scorer, dtype=np.float32)
            for ratio in (1, 2, 3, 5, 10, 20, 50):
                allowed = np.where(uses > ratio * uses[:, None], distances, np.inf)
                nearest = list(zip(words, allowed.argmin(1), allowed.min(1), strict=True))
                for limit in limits:
                    for least in (1, 3, 4, 5, 6):
                        yield (
                            f"{name} <= {limit}, {ratio} times commoner, {least} letters",
                            {
                                (w, words[t])
                                for w, t, d in nearest
                                if d <= limit and len(w) >= least
                            },
                        )


def compare(texts, truths):
    groups = Study(range(len(texts)), texts).variants(Lexicon())
    ticked = [(group, option) for group in groups for option in group.options if option.ticked]
    baselines = dict(by_edit_distance(texts))
    for inflections in (False, True):
        pairs = {
            (option.text.lower(), group.text.lower())
            for group, option in ticked
            if inflections or option.reason is not Reason.INFLECTION
        }
        for side, truth in truths.items():
            scored = {n: score(p, truth, inflections=inflections) for n, p in baselines.items()}
            best = max(scored, key=lambda name: scored[name]["f1"])
            mine = score(pairs, truth, inflections=inflections)
            report(side=side, inflections_count=inflections, method="tlpdesk", **mine)
            report(side=side, inflections_count=inflections, method=best, **scored[best])


def chinese(shared, most=200):
    """Frequency alone ranks the same phrases: runs of content words, so none holds 的 or a mark."""
    judged = Path(__file__).with_name("terms-judged.txt").read_text("utf-8").splitlines()[1:]
    verdicts = {(name, t): verdict for name, verdict, *own in map(str.split, judged) for t in own}
    for name, files in CHINESE.items():
        records = (r for file in files for r in Source(shared / "corpora" / file).texts())
        texts = [record.text_of(part) for record in records for part in record.parts]
        study = Study(range(len(texts)), texts)
        phrases = study.wording.phrases
        for method, found in (
            ("tlpdesk", [candidate.text for candidate in study.candidates(Lexicon())]),
            ("frequency", sorted(phrases, key=lambda text: -len(phrases[text].starts))),
        ):
            top = [text.lower() for text in found if HAN.search(text)][:most]
            terms = sum(verdicts.get((name, text)) == "yes" for text in top)
            unjudged = [text for text in top if (name, text) not in verdicts]
            report(corpus=name, method=method, percent=100 * terms / most, unjudged=unjudged)


def fit(texts, truth):
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import LogisticRegression

    study = Study(range(len(texts)), texts)
    standins, tokens = StandIns(study.wording, study.vectors), {raw for raw, _normal in truth}
    rows = [row for row in standins.clues(standins.usual_targets()) if row[1] in tokens]
    table = DictVectorizer()
    inputs = table.fit_transform({k: float(v) for k, v in row[3].items()} for row in rows)
    model = LogisticRegression(C=3, max_iter=2000, fit_intercept=False)
    model.fit(inputs, [(word, target) in truth for target, word, _shape, _clues in rows])
    weights = zip(table.feature_names_, model.coef_[0].round(2).tolist(), strict=True)
    print(dict(weights))


def time_mining(shared, rows):
    from desk import write_orders

    with TemporaryDirectory() as name:
        table, project, out = (Path(name, file) for file in ("a.csv", "a.tlp", "out.csv"))
        write_orders(shared, rows, table)
        ours("import", project, table)
        for kind in ("candidates", "variants", "hierarchy"):
            seconds, memory = ours("terms", project, "--show", kind, "--out", out)
            report(job=kind, rows=rows, seconds=seconds, memory=memory)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("shared", type=Path)
    parser.add_argument("--rows", type=int)
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--chinese", action="store_true")
    parser.add_argument("--sides", nargs="+", default=["val", "test"])
    asked = parser.parse_args()
    if asked.chinese:
        return chinese(asked.shared)
    if asked.rows:
        return time_mining(asked.shared, asked.rows)
    sides = {side: read(asked.shared, side) for side in ("train", "val", "test")}
    texts = [" ".join(raw for raw, _normal in order) for side in sides.values() for order in side]
    if asked.fit:
        return fit(texts, answers(sides["train"]))
    return compare(texts, {side: answers(sides[side]) for side in asked.sides})


if __name__ == "__main__":
    main()
