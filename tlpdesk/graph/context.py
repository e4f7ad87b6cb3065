"""What a reader needs around a fact's words: the lead-in sentence, and not much else."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from tlpdesk.graph.values import Evidence

# The most items that a list is taken to have.
LOOK_BACK = 15
_CLAUSE = re.compile(r"\s*(?:\d+(?:\.\d+)+|第.{1,8}[章节条])")


def lead_in(text: str, earlier: Sequence[str]) -> str:
    """The sentence that opens the passage's list, or else the one before it. `earlier` runs
    backwards through the document."""
    for later, before in zip([text, *earlier], earlier, strict=False):
        if before.rstrip().endswith((":", "：")):
            return before
        if _CLAUSE.match(later) or _CLAUSE.match(before):
            break
    return earlier[0] if earlier else ""


def excerpt(evidence: Evidence, margin: int) -> Evidence:
    """The text from a little before the fact's words to a little after."""
    head, tail, text = evidence.head, evidence.tail, evidence.text
    if head is None or tail is None:
        return evidence
    start = max(0, min(head.start, tail.start) - margin)
    end = max(head.end, tail.end) + margin
    before, after = "…" * bool(start), "…" * (end < len(text))
    shift = start - len(before)
    head, tail = (replace(s, start=s.start - shift, end=s.end - shift) for s in (head, tail))
    cut = before + text[start:end] + after
    return replace(evidence, text=cut, start=evidence.start + shift, head=head, tail=tail)
