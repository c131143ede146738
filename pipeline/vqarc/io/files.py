"""Reading text and JSON, whole-or-nothing writes, and content hashes."""

import codecs
import hashlib
import io
import json
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from vqarc.errors import UserError

_CODE = (".py", ".yaml", ".json")


def read_text(path: Path) -> str:
    """Text as editors and Excel save it: UTF-8, UTF-16 or Windows-1252, with any line endings."""
    from bs4 import UnicodeDammit

    text = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"]).unicode_markup
    return io.StringIO(text, newline=None).read()


def read_lines(path: Path) -> list[str]:
    return [line.strip() for line in read_text(path).split("\n") if line.strip()]


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise UserError(f"{path}: not JSON: {error}") from None


def read_json_items(path: Path) -> Iterator[Any]:
    """The items of a JSON list one by one, for files too large to hold."""
    import ijson

    with codecs.EncodedFile(path.open("rb"), "utf-8", "utf-8-sig") as file:
        try:
            yield from ijson.items(file, "item", use_float=True)
        except (ijson.JSONError, UnicodeDecodeError) as error:
            raise UserError(f"{path}: not JSON: {str(error).splitlines()[0]}") from None


@contextmanager
def naming_damage(path: Path) -> Iterator[None]:
    """Around the loading of files that vqarc wrote, whose parsers raise errors of every type."""
    try:
        yield
    except UserError:
        raise
    except Exception as error:
        raise UserError(f"{path} is damaged, or is not whole: {error!r:.200}") from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes `path`'s place only once it is fully written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def write_json(path: Path, value: object) -> None:
    write_text(path, json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False) + "\n")


def hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def hash_code(*names: str) -> str:
    """Of modules and packages, such as "vqarc.text", for keys to what their code has made."""
    files: list[Path] = []
    for spec in filter(None, map(find_spec, names)):
        folders = spec.submodule_search_locations or ()
        files += [f for folder in folders for f in Path(folder).rglob("*") if f.suffix in _CODE]
        files += [Path(spec.origin)] if spec.has_location and spec.origin else []
    return hash_value(sorted(map(hash_file, files)))


def hash_value(value: object) -> str:
    """The hash of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
