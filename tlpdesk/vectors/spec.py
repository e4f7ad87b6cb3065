"""Names a representation, as a small value that can be saved, compared and typed in a command."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path, PureWindowsPath
from typing import Literal, cast

from msgspec import Struct
from msgspec.structs import asdict

from tlpdesk.errors import UserError
from tlpdesk.i18n import _

Kind = Literal[
    "bag", "tfidf", "lsa", "skipgram", "cbow", "fasttext", "file", "encoder", "retrofit", "concat"
]
TITLES: dict[Kind, str] = {
    "bag": _("Bag of words"),
    "tfidf": _("TF-IDF"),
    "lsa": _("LSA"),
    "skipgram": _("Skip-gram"),
    "cbow": _("CBOW"),
    "fasttext": _("fastText"),
    "file": _("Pretrained vector file"),
    "encoder": _("BERT or Sentence-BERT"),
    "retrofit": _("Retrofitted"),
    "concat": _("Concatenation"),
}
TRAINED: tuple[Kind, ...] = ("skipgram", "cbow", "fasttext")
"""The kinds that use all of `Settings`. LSA uses `dimensions`, `min_count` and `seed`."""
OWN: tuple[Kind, ...] = ("bag", "tfidf", "lsa", *TRAINED)
"""The kinds that need nothing but the text."""
_FILE_SUFFIXES = (".txt", ".vec", ".bin", ".gz", ".bz2", ".xz", ".zip")
LIMITS = {"dimensions": 1000, "window": 100, "negatives": 100, "epochs": 1000, "min_count": 10**6}
SETTING_TITLES = {
    "dimensions": _("Dimensions"),
    "window": _("Window"),
    "negatives": _("Negatives"),
    "epochs": _("Epochs"),
    "min_count": _("Minimum count"),
    "seed": _("Seed"),
}


class Settings(Struct, frozen=True, omit_defaults=True):
    """None leaves a setting to follow the corpus."""

    dimensions: int | None = None
    window: int | None = None
    negatives: int | None = None
    epochs: int | None = None
    min_count: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        for name, most in LIMITS.items():
            least = 2 if name == "dimensions" else 1
            if (value := getattr(self, name)) is not None and not least <= value <= most:
                raise UserError(
                    _("“{name}” is {value}. Choose a number from {least} to {most}.").format(
                        name=name, value=value, least=least, most=most
                    )
                )

    def __str__(self) -> str:
        given = asdict(self).items()
        return ", ".join(f"{SETTING_TITLES[name].lower()} {n}" for name, n in given if n)


class Spec(Struct, frozen=True, omit_defaults=True):
    """`source` is the path of a "file", or the name or folder of an "encoder". A "retrofit" has
    one of `parts`, and a "concat" two or more."""

    kind: Kind
    source: str = ""
    settings: Settings = Settings()
    parts: tuple["Spec", ...] = ()

    def __post_init__(self) -> None:
        if self.kind not in TITLES:
            raise _unknown(self.kind)
        if self.kind in ("file", "encoder") and not self.source.strip():
            raise UserError(_("Name the file or the model that the vectors come from."))
        if self.kind == "retrofit" and len(self.parts) != 1:
            raise UserError(_("Choose one representation to retrofit."))
        if self.kind == "concat" and len(self.parts) < 2:
            raise UserError(_("Choose at least two representations to concatenate."))

    @property
    def title(self) -> str:
        if self.kind == "concat":
            return " + ".join(part.title for part in self.parts)
        if self.kind == "retrofit":
            return _("{name}, retrofitted").format(name=self.parts[0].title)
        if self.source:
            return PureWindowsPath(self.source).name  # which knows both kinds of slash
        return TITLES[self.kind] + (f" ({self.settings})" if str(self.settings) else "")

    def walk(self) -> Iterator["Spec"]:
        """Itself, and all that it is made from."""
        yield self
        for part in self.parts:
            yield from part.walk()


STARTERS = (Spec("tfidf"), Spec("lsa"), Spec("skipgram"))
"""What a project compares until it has a list of its own."""
SUBJECTS = Spec("lsa")
"""What documents are clustered by, unless another is chosen."""


def titles(specs: Sequence[Spec]) -> list[str]:
    """Their titles, numbered where they would be the same, as for two files of one name."""
    total, seen = Counter(spec.title for spec in specs), Counter[str]()
    found = []
    for title in (spec.title for spec in specs):
        seen[title] += 1
        found.append(f"{title} ({seen[title]})" if total[title] > 1 else title)
    return found


def parse_spec(text: str, settings: Settings | None = None) -> Spec:
    """Read a kind, a vector file, a model's folder or "owner/name". "A+B" concatenates, and
    "retrofit:A" retrofits. `settings` go to the parts that are trained."""
    text = text.strip()
    if text.lower() in OWN:
        kind = cast(Kind, text.lower())
        return Spec(kind, settings=settings if settings and kind in OWN[2:] else Settings())
    prefix, _colon, rest = text.partition(":")
    if not os.path.exists(text):  # noqa: PTH110, since Path.exists raises for a name too long
        if "+" in text:
            parts = tuple(parse_spec(part, settings) for part in text.split("+"))
            return Spec("concat", parts=parts)
        if prefix == "retrofit":
            return Spec("retrofit", parts=(parse_spec(rest or "skipgram", settings),))
        if not re.search(r"[/\\.]|bert", text.lower()):
            raise _unknown(text)
    return pretrained_spec(text)


def pretrained_spec(source: str, kind: Kind | None = None) -> Spec:
    """A file of vectors, or else a model's folder or name. What is on the disk decides, and after
    that `kind`."""
    path = os.path.expanduser(source)  # noqa: PTH111
    if os.path.exists(path):  # noqa: PTH110
        return Spec("encoder" if Path(path).is_dir() else "file", str(Path(path).absolute()))
    is_file = Path(source).suffix.lower() in _FILE_SUFFIXES
    return Spec(kind or ("file" if is_file else "encoder"), source)


def _unknown(name: str) -> UserError:
    return UserError(
        _(
            "“{name}” is not a representation. Choose one of {kinds}, a vector file, or a model's "
            "folder or name, such as sentence-transformers/all-MiniLM-L6-v2."
        ).format(name=name, kinds=", ".join(OWN))
    )
