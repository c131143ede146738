"""A collection's paragraphs and vectors in SQLite, whose FTS5 searches their words.

It lies in the store. Each change is a transaction, so a kill loses only the picture in hand.
"""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vqarc.collection.terms import stems_of
from vqarc.console import say
from vqarc.io import store
from vqarc.io.files import hash_code, hash_value
from vqarc.io.paragraphs import Paragraph
from vqarc.records.sentence import Sentence

_SCHEMA = """
pragma journal_mode = wal;
pragma synchronous = normal;
create table if not exists pictures (
    id integer primary key, image text unique, stamp text, gist blob, look blob, paragraph text
);
create virtual table if not exists stems using fts5(seen, read);
create table if not exists words (word text primary key, vector blob);
create table if not exists state (stamp text);
"""


@dataclass
class Entry:
    image: str
    stamp: str  # changes when the entry must be made again
    paragraph: Paragraph
    gist: np.ndarray  # the paragraph's vector
    look: np.ndarray | None  # the picture's


class Index:
    def __init__(self, key: object) -> None:
        path = store.folder() / "collections" / f"{hash_value([key, hash_code(__name__)])}.sqlite"
        try:
            self._db = _open(path)
        except (OSError, sqlite3.OperationalError) as error:
            say(f"Going on without saving the index in {path.parent}: {error}")
            self._db = _connect(":memory:")

    @property
    def stamp(self) -> str | None:
        """That of the whole collection, when it was last indexed to the end."""
        return self._db.execute("select max(stamp) from state").fetchone()[0]

    @stamp.setter
    def stamp(self, stamp: str | None) -> None:
        with self._db:
            self._db.execute("delete from state")
            self._db.execute("insert into state values (?)", [stamp])

    def stamps(self) -> dict[str, str]:
        return dict(self._db.execute("select image, stamp from pictures"))

    def ids(self) -> dict[str, int]:
        return dict(self._db.execute("select image, id from pictures order by image"))

    def remove(self, images: Iterable[str]) -> None:
        with self._db:
            for image in images:
                self._delete(image)

    def _delete(self, image: str) -> None:
        for found in self._db.execute("delete from pictures where image = ? returning id", [image]):
            self._db.execute("delete from stems where rowid = ?", found)

    def add(self, entries: Iterable[Entry], words: Mapping[str, np.ndarray]) -> None:
        with self._db:
            vectors = ((word, _blob(vector)) for word, vector in words.items())
            self._db.executemany("insert or ignore into words values (?, ?)", vectors)
            for entry in entries:
                self._delete(entry.image)  # another process may have added it meanwhile
                own, vectors_of = entry.paragraph, map(_blob, (entry.gist, entry.look))
                rows = [(s.text, s.kind, s.score, s.box) for s in own.sentences]
                row = self._db.execute(
                    "insert into pictures values (null, ?, ?, ?, ?, ?)",
                    [
                        entry.image,
                        entry.stamp,
                        *vectors_of,
                        json.dumps([rows, own.sha256, own.size]),
                    ],
                )
                read = [sentence for sentence in own.sentences if sentence.kind == "text"]
                self._db.execute(
                    "insert into stems (rowid, seen, read) values (?, ?, ?)",
                    [row.lastrowid, _stems(own.sentences), _stems(read)],
                )

    def paragraph(self, image: str) -> Paragraph:
        found = self._db.execute("select paragraph from pictures where image = ?", [image])
        rows, sha256, size = json.loads(next(found, ["[[], null, null]"])[0])
        sentences = [Sentence(*row, box and tuple(box)) for *row, box in rows]  # type: ignore[call-arg]
        return Paragraph(sentences, sha256, size and tuple(size))

    def unknown(self, words: Iterable[str]) -> list[str]:
        known = "select 1 from words where word = ?"
        return [word for word in words if not self._db.execute(known, [word]).fetchone()]

    def vectors(self, key: str, column: str, table: str) -> tuple[list, np.ndarray]:
        """The keys of the rows that have a vector in that column, and the vectors."""
        query = f"select {key}, {column} from {table} where {column} is not null"
        rows = self._db.execute(query).fetchall()
        values = np.frombuffer(b"".join(blob for _, blob in rows), np.float16)
        return [row[0] for row in rows], values.reshape(len(rows) or 1, -1).astype(np.float32)

    def with_any(self, stems: Collection[str], column: str) -> Iterator[tuple[int, float]]:
        """Ids, with their BM25 scores."""
        query = "select rowid, -rank from stems where stems match ?"
        return self._db.execute(query, [f"{column}: {_either(stems)}"]) if stems else iter(())

    def with_all(self, groups: Collection[Collection[str]]) -> list[int]:
        """The ids of the paragraphs that have a stem of each group."""
        query = "select rowid from stems where seen match ?"
        found = self._db.execute(query, [" AND ".join(map(_either, groups))]) if groups else ()
        return [number for (number,) in found]


def _connect(path: Path | str) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=60, check_same_thread=False)
    db.executescript(_SCHEMA)
    return db


def _open(path: Path) -> sqlite3.Connection:
    """A damaged index is made again, as all else in the store is."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        db = _connect(path)
        if db.execute("pragma quick_check").fetchone() == ("ok",):
            return db
    except sqlite3.OperationalError:
        raise
    except sqlite3.DatabaseError:
        pass
    for file in path.parent.glob(f"{path.name}*"):
        file.unlink()
    return _connect(path)


def _blob(vector: np.ndarray | None) -> bytes | None:
    return None if vector is None else vector.astype(np.float16).tobytes()


def _stems(sentences: Iterable[Sentence]) -> str:
    return " ".join(stem for sentence in sentences for stem in stems_of(sentence.text))


def _either(stems: Iterable[str]) -> str:
    """Quoted, a user's words are never FTS5's operators."""
    return f"({' OR '.join('"{}"'.format(own.replace('"', '')) for own in stems)})"
