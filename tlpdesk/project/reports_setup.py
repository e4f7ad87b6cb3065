"""The failure report's settings, as the project remembers them. Importing it loads no pandas."""

from collections.abc import Callable

import msgspec
from msgspec.structs import replace

from tlpdesk.corpus.scheme import Kind, is_under
from tlpdesk.project.change import Change
from tlpdesk.project.gate import Gate
from tlpdesk.reports.values import Setup
from tlpdesk.store import rows
from tlpdesk.store.codec import to_json

_SETTING = "failure report"


def _relabelled(setup: Setup, change: Callable[[str], str]) -> Setup:
    """A role that loses all its labels is guessed again."""
    items, problems, actions = (
        names and (tuple(filter(None, map(change, names))) or None)
        for names in (setup.items, setup.problems, setup.actions)
    )
    return replace(setup, items=items, problems=problems, actions=actions)


def keep_setup(gate: Gate, setup: Setup) -> Change:
    """Labels are stored by their ids, so as to follow a renaming. It is no undo step."""
    with gate.write(None, decides=True) as write:
        ids = write.codec.ids
        write.set(_SETTING, to_json(_relabelled(setup, lambda own: ids.get((Kind.SPAN, own), own))))
    return write.change


def kept_setup(gate: Gate) -> Setup:
    with gate.database.read() as db:
        codec = gate.codec(db)
        setup = msgspec.json.decode(rows.get_setting(db, _SETTING) or "{}", type=Setup)

    def named(stored: str) -> str:
        is_parent = any(is_under(name, stored) for kind, name in codec.ids if kind is Kind.SPAN)
        return codec.names.get(stored, stored if is_parent else "")

    return _relabelled(setup, named)
