"""Keeps the Chinese catalogue in step with the source. docs/translating.md says how to use it."""

import argparse
import ast
import hashlib
import io
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from string import Formatter

from babel.messages import Catalog, Message, mofile, pofile

ROOT = Path(__file__).resolve().parents[1]
PO = ROOT / "resources" / "translations" / "zh_CN.po"
MO = PO.with_suffix(".mo")
# How many of each function's first arguments are text.
_FUNCTIONS = {"_": 1, "ngettext": 2, "pgettext": 2}


def source_messages() -> Iterator[Message]:
    """Babel's own extractor misses calls inside f-strings before Python 3.12."""
    for path in sorted((ROOT / "tlpdesk").rglob("*.py")):
        place = path.relative_to(ROOT).as_posix()
        nodes = ast.walk(ast.parse(path.read_bytes(), place))
        calls = [node for node in nodes if isinstance(node, ast.Call)]
        for call in sorted(calls, key=lambda own: (own.lineno, own.col_offset)):
            if (name := getattr(call.func, "id", "")) in _FUNCTIONS:
                arguments = call.args[: _FUNCTIONS[name]]
                if not all(isinstance(own, ast.Constant) for own in arguments):
                    raise SystemExit(f"{place}:{call.lineno}: {name} takes only literal text.")
                texts = tuple(map(ast.literal_eval, arguments))
                yield Message(
                    texts if name == "ngettext" else texts[-1],
                    locations=[(place, 0)],
                    context=texts[0] if name == "pgettext" else None,
                )


def read() -> Catalog:
    return pofile.read_po(io.BytesIO(PO.read_bytes()), abort_invalid=True)


def entries(catalogue: Catalog) -> list[Message]:
    return [message for message in catalogue if message.id]


def english(message: Message) -> str:
    """The plural where there is one: Chinese has one form, which must show the number."""
    return message.id if isinstance(message.id, str) else message.id[-1]


def chinese(message: Message) -> str:
    """Empty unless it is translated, and not marked fuzzy."""
    text = message.string or ""
    return "" if message.fuzzy else text if isinstance(text, str) else text[0]


def key(message: Message) -> str:
    """A short name that changes whenever the English does."""
    return hashlib.sha256(repr((message.context, english(message))).encode()).hexdigest()[:7]


def fixed_parts(text: str) -> set[str]:
    """What a translation must keep: placeholders with their formats, options, accelerators."""
    parts = {*re.findall(r"--[a-z][a-z-]*", text), *re.findall(r"&[A-Z]", text)}
    for _text, name, spec, conversion in Formatter().parse(text):
        if name is not None:  # Each language writes a date in its own way.
            parts.add("date" if name.split(".")[0] == "date" else f"{name}!{conversion}:{spec}")
    return parts


def updated(typed: Iterable[str] = ()) -> Catalog:
    """The source's strings, translated by the typed lines or else as they were."""
    catalogue = read()
    known = {key(message): chinese(message) for message in entries(catalogue)}
    for line in typed:
        name, _space, text = line.rstrip("\r\n").partition(" ")
        known[name] = text.replace("\\n", "\n")
    for message in entries(catalogue):
        catalogue.delete(message.id, message.context)
    catalogue.obsolete.clear()
    for message in source_messages():
        catalogue[message.id] = message
    for message in entries(catalogue):
        text = known.get(key(message), "")
        message.string = (text,) if message.pluralizable else text
        message.flags.clear()  # Babel takes the % of “95% interval” for a placeholder.
    return catalogue


def compiled(catalogue: Catalog) -> bytes:
    mofile.write_mo(out := io.BytesIO(), catalogue)
    return out.getvalue()


def save(catalogue: Catalog) -> None:
    pofile.write_po(out := io.BytesIO(), catalogue, width=0)
    PO.write_bytes(out.getvalue().rstrip() + b"\n")
    MO.write_bytes(compiled(read()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=["missing", "add", "update"])
    command = parser.parse_args().command
    catalogue = updated(sys.stdin.buffer.read().decode().split("\n") if command == "add" else ())
    if command != "missing":
        save(catalogue)
    for message in entries(catalogue):
        text = chinese(message)
        if not text or fixed_parts(text) != fixed_parts(english(message)):
            place = " ".join(filter(None, [message.locations[0][0], message.context]))
            line = f"{key(message)} {english(message)}\t# {place}".replace("\n", "\\n")
            sys.stdout.buffer.write(f"{line}\n".encode())


if __name__ == "__main__":
    main()
