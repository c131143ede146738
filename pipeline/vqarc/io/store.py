"""Remembers costly work by what went into it, so that reruns resume.

DVC deletes a stage's outputs before it starts, so the store lives outside the project: in
$VQARC_STORE, or else the user's cache folder. Entries are written whole, which lets processes
share a store, and carry a checksum, so a damaged one is simply computed again.
"""

import hashlib
import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from vqarc.console import say
from vqarc.io.files import hash_value, replacing

_CHECKSUM_BYTES = 32
_say_once = cache(say)
_elsewhere: ContextVar[Path | None] = ContextVar("store", default=None)


@contextmanager
def elsewhere(other: Path) -> Iterator[None]:
    """Use another store for a while; an empty one shows what work really costs."""
    before = _elsewhere.set(other)
    try:
        yield
    finally:
        _elsewhere.reset(before)


def folder() -> Path:
    return Path(_elsewhere.get() or os.environ.get("VQARC_STORE") or user_cache_path("vqarc"))


def _path(key: object) -> Path:
    name = hash_value(key)
    return folder() / name[:2] / name[2:]


def load(key: object) -> bytes | None:
    try:
        entry = _path(key).read_bytes()
    except OSError:
        return None
    checksum, value = entry[:_CHECKSUM_BYTES], entry[_CHECKSUM_BYTES:]
    return value if hashlib.sha256(value).digest() == checksum else None


def save(key: object, value: bytes) -> None:
    try:
        with replacing(_path(key)) as scratch:
            scratch.write_bytes(hashlib.sha256(value).digest() + value)
    except OSError as error:
        _say_once(f"Going on without saving to the store in {folder()}: {error.strerror}")


def forget(key: object) -> None:
    with suppress(OSError):
        _path(key).unlink()


def remember(key: object, compute: Callable[[], bytes]) -> bytes:
    value = load(key)
    if value is None:
        value = compute()
        save(key, value)
    return value


def remember_json(key: object, compute: Callable[[], object]) -> Any:
    return json.loads(remember(key, lambda: json.dumps(compute()).encode()))


def remember_many[Item](
    keys: Sequence[object], items: Sequence[Item], compute: Callable[[list[Item]], list[bytes]]
) -> list[bytes]:
    """The items that the store lacks are computed in one call."""
    found = {index: value for index, key in enumerate(keys) if (value := load(key)) is not None}
    if lacking := [index for index in range(len(keys)) if index not in found]:
        for index, value in zip(lacking, compute([items[index] for index in lacking]), strict=True):
            save(keys[index], value)
            found[index] = value
    return [found[index] for index in range(len(keys))]
