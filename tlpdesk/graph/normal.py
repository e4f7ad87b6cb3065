"""The normal form by which mentions become one node."""

import re
import unicodedata

_AROUND = " \t\r\n\"'“”‘’«»「」『』《》〈〉,;:!?、。"
_GAP = r"\s\x00-\x1f\u200b\ufeff_"
_DASH = r"\-‐‑–—"
_BETWEEN_DIGITS = re.compile(rf"(?<=\d)[{_GAP}{_DASH}]+(?=\d)")
# A dash at either end is a sign, as in "-40" and "B-".
_JOINT = re.compile(rf"(?<=.)[{_GAP}{_DASH}]+(?=.)|[{_GAP}]|(?<=[a-z])['’](?=[a-z])", re.DOTALL)
# Short words and those with no vowel ("ABS", "TPMS") are abbreviations, not plurals.
_PLURAL = re.compile(r"(?<![a-z])(?:(?=[a-z]*[aeiouy])[a-z]{2,}[^\Wisu]s|teeth|feet)(?![a-z])")
_DIGIT = re.compile(r"\d")
_IRREGULAR = {"teeth": "tooth", "feet": "foot", "gases": "gas", "buses": "bus", "lenses": "len"}


def _singular(match: re.Match[str]) -> str:
    word = match[0]
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "xes", "ches", "shes")) else word[:-1]


def normal(text: str) -> str:
    """Without case, width, spacing, hyphens and English plurals, so "CT 1" is "ct1". What tells
    codes apart stays: "15085-3" is not "150853", nor "1.5" "15"."""
    folded = unicodedata.normalize("NFKC", text).casefold().strip(_AROUND).rstrip(".")
    if "s" in folded or "eet" in folded:
        words = folded.split()
        folded = " ".join([w if _DIGIT.search(w) else _PLURAL.sub(_singular, w) for w in words])
    if folded.isalnum():
        return folded
    parts = [_JOINT.sub("", part) for part in _BETWEEN_DIGITS.split(folded)]
    return "-".join(parts) or text.strip()
