"""What people have decided about the graph: which mentions are one node, what it is called, and
which extracted facts hold."""

import hashlib
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from tlpdesk.errors import UserError
from tlpdesk.graph.normal import normal
from tlpdesk.graph.values import Node, Spelling
from tlpdesk.i18n import _

# Parts a node's normal form from what tells it from others with the same one.
TAG = "\x1f"


class NodeEdit(Struct, frozen=True):
    """ "join" sends the node `subject` into the node `value`, or keeps it out of any other if they
    are the same. "apart" does so for one spelling with its `label`. "name" renames."""

    kind: Literal["join", "apart", "name"]
    subject: str
    value: str
    label: str = ""


class Witness(Struct, frozen=True, array_like=True):
    """Where a confirmed fact was extracted. `edition` is the digest of the document's text, in
    which the passage `text` lay at `start`. Each end has its offsets in `text`, and its label."""

    document: str
    edition: str
    start: int
    text: str
    head: tuple[int, int, str]
    tail: tuple[int, int, str]


class Verdict(Struct, frozen=True):
    """The witnesses keep a confirmed fact in the graph when a later model misses it."""

    head: str
    relation: str
    tail: str
    negated: bool
    holds: bool
    witnesses: tuple[Witness, ...] = ()


def digest(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(), digest_size=12).hexdigest()


def splitting(
    node: Node, spellings: Sequence[Spelling], apart: Sequence[Spelling]
) -> list[NodeEdit]:
    """The edits that make a node of their own of some of a node's spellings."""
    staying = {spelling.key for spelling in spellings if spelling not in apart}
    if not apart or not staying:
        raise UserError(
            _("Choose some of the spellings of “{name}”, but not all.").format(name=node.name)
        )
    # What was merged in leaves whole, so that its future spellings follow it.
    whole = sorted({spelling.key for spelling in apart} - staying - {node.key})
    tag = digest(node.key, *sorted((spelling.text, spelling.label) for spelling in apart))
    target = whole[0] if whole else normal(apart[0].text) + TAG + tag
    return [
        *(NodeEdit("join", key, target) for key in (*whole, target)),
        *(NodeEdit("join", key, node.key) for key in sorted(staying) if whole),
        *(NodeEdit("apart", s.text, target, s.label) for s in apart if s.key not in whole),
    ]
