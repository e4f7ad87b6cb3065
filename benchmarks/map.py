"""Times the map: its first picture, t-SNE beside scikit-learn's default, and panning.

python benchmarks/map.py ../shared [first|tsne|pan]... [--points 5000]
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

# Each runs in a new process, so that its imports and first calls are part of its time.
LAYOUTS = {
    "tlpdesk": "from tlpdesk.vectors.projection import tsne",
    "scikit-learn": "from sklearn.manifold import TSNE; tsne = TSNE(random_state=0).fit_transform",
}


def title_vectors(shared, count):
    """LSA vectors of paper titles, on which none of the map's settings were tuned."""
    from sklearn.decomposition import TruncatedSVD
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.preprocessing import normalize

    files = sorted((shared / "corpora" / "titles").glob("*.jsonl"))
    texts = [json.loads(line)["text"] for f in files for line in f.read_bytes().splitlines()]
    texts = [texts[at] for at in np.random.default_rng(0).permutation(len(texts))[:count]]
    weights = TfidfVectorizer(stop_words="english", min_df=2).fit_transform(texts)
    return normalize(TruncatedSVD(100, random_state=0).fit_transform(weights)).astype(np.float32)


def compare_tsne(vectors):
    from sklearn.manifold import trustworthiness

    seconds = {}
    with TemporaryDirectory() as folder:
        given, made = Path(folder, "in.npy"), Path(folder, "out.npy")
        np.save(given, vectors)
        for name, code in LAYOUTS.items():
            script = f"{code}; from numpy import *; save({str(made)!r}, tsne(load({str(given)!r})))"
            began, used = time.perf_counter(), os.times().children_user
            subprocess.run([sys.executable, "-c", script], check=True)
            seconds[name], used = time.perf_counter() - began, os.times().children_user - used
            kept = [trustworthiness(vectors, np.load(made), n_neighbors=k) for k in (5, 12)]
            print(f"t-SNE, {name}: {seconds[name]:.1f} s ({used:.1f} s of CPU),", end=" ")
            print(f"trustworthiness {kept[0]:.4f} ({kept[1]:.4f} at 12 neighbours)")
    print(f"t-SNE: {seconds['scikit-learn'] / seconds['tlpdesk']:.1f} times as fast")


def open_canvas():
    from PySide6.QtWidgets import QApplication

    from tlpdesk.gui.explore.canvas import Canvas

    application = QApplication.instance() or QApplication([])
    canvas = Canvas("map")
    canvas.resize(980, 560)
    canvas.show()
    application.processEvents()
    return canvas


def draw(canvas, places):
    from tlpdesk.gui.explore.canvas import Marks

    colours = np.random.default_rng(0).integers(0xFF000000, 0xFFFFFFFF, len(places), np.uint32)
    canvas.marks = Marks([f"word{n}" for n in range(len(places))], colours=colours)
    canvas.show_places(places)
    canvas.grab()


def first_picture(vectors):
    canvas, began = open_canvas(), time.perf_counter()
    from tlpdesk.vectors.projection import pca

    draw(canvas, pca(vectors))
    print(f"first picture of {len(vectors):,} points: {time.perf_counter() - began:.3f} s")


def frame_times(widget, box):
    times = []
    for frame in range(60):
        began = time.perf_counter()
        box.translateBy((0.004 * (-1) ** (frame // 15), 0))
        widget.viewport().repaint()
        times.append(1000 * (time.perf_counter() - began))
    return f"median {statistics.median(times):.1f} ms a frame, worst {max(times):.1f} ms"


def pan():
    import pyqtgraph as pg

    places = np.random.default_rng(0).normal(0.5, 0.12, (100_000, 2)).astype(np.float32)
    draw(canvas := open_canvas(), places)
    print("panning 100,000 points, with labels:", frame_times(canvas, canvas.box))
    stock = pg.PlotWidget()
    stock.addItem(pg.ScatterPlotItem(pos=places, size=3, pen=None))
    stock.resize(canvas.size())
    stock.show()
    pg.QtWidgets.QApplication.processEvents()
    print("pyqtgraph's scatter plot, without:", frame_times(stock, stock.getViewBox()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("parts", nargs="*", default=["first", "tsne", "pan"])
    parser.add_argument("--points", type=int, default=5000)
    arguments = parser.parse_args()
    for part, measure in (("first", first_picture), ("tsne", compare_tsne)):
        if part in arguments.parts:
            measure(title_vectors(arguments.shared, arguments.points))
    if "pan" in arguments.parts:
        pan()
