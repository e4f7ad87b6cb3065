"""The live learner's state as bytes. They only save time, so another version is just refused."""

from collections.abc import Mapping
from typing import Literal

import msgspec
import safetensors.numpy
from msgspec import Struct
from safetensors import SafetensorError

from tlpdesk.suggest.counts import Arrays
from tlpdesk.suggest.notebook import Labels, Page
from tlpdesk.suggest.trust import Trust


class Stored(Struct):
    version: Literal[2]
    base: str | None
    labels: Labels
    passages: dict[int, list[Page]]
    trust: Trust
    owed: int
    unswept: int
    arrays: dict[str, bytes]


def pack(parts: Mapping[str, Arrays]) -> dict[str, bytes]:
    return {name: safetensors.numpy.save(arrays) for name, arrays in parts.items()}


def read(dump: bytes) -> tuple[Stored, dict[str, Arrays]]:
    try:
        stored = msgspec.msgpack.decode(dump, type=Stored)
        return stored, {name: safetensors.numpy.load(own) for name, own in stored.arrays.items()}
    except (msgspec.DecodeError, SafetensorError) as error:
        raise ValueError(str(error)) from error
