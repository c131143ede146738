"""The files that hold facts."""

import gzip
import json
import re
from collections.abc import Iterator
from io import BufferedIOBase
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa

from vqarc.errors import UserError
from vqarc.io import schemas
from vqarc.io.files import naming_damage, read_text
from vqarc.io.rows import Row
from vqarc.io.tables import read_table
from vqarc.records.fact import Fact, render

_CONCEPT = re.compile(r"(?:https?://[\w.]*conceptnet\.io)?/c/([\w-]+)/([^/]+)")


def term_name(term: str) -> str:
    """The words in a ConceptNet URI (/c/en/oak_wood/n), a DBpedia URL or a bare name."""
    concept = _CONCEPT.match(term)
    name = concept[2] if concept else term.rstrip("/").rpartition("/")[2]
    return unquote(name).removeprefix("Category:").replace("_", " ")


def plain_text(surface: str) -> str:
    """ConceptNet marks a fact's two ends in its sentence."""
    return " ".join(re.sub(r"\[\[|\]\]|^\*", "", surface).split())


def _triple(fact_id: str, subject: str, relation: str, target: str, text: str) -> Fact:
    subject, target = (term_name(end) if _CONCEPT.match(end) else end for end in (subject, target))
    text = plain_text(text) or render(subject, relation, target)
    return Fact(fact_id, subject, relation, target, text)


def _assertions(path: Path) -> Iterator[Fact]:
    """The English facts in ConceptNet's assertions, a file of gigabytes with no header."""
    with naming_damage(path), _open(path) as lines:
        for number, line in enumerate(lines):
            if line.count(b"\t/c/en/") == 2:
                _, relation, subject, target, *about = line.decode().strip().split("\t")
                text = json.loads(about[0]).get("surfaceText") if about else None
                yield _triple(str(number), subject, relation, target, text or "")


def _open(path: Path) -> BufferedIOBase:
    return gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")


def read_facts(path: Path) -> list[Fact]:
    """A user's facts: a table of triples, ConceptNet's assertions, or one fact a line."""
    with _open(path) as file:
        opening = file.read(8)
    if b"/a/[" in opening:
        facts = {fact.fact_id: fact for fact in _assertions(path)}
    elif path.suffix.lower() == ".txt":
        lines = enumerate(read_text(path).split("\n"), 1)
        rows = (Row(path, f"line {at}", {"text": line}, {"text": "text"}) for at, line in lines)
        texts = [text for row in rows if (text := row.text("text"))]
        facts = {str(i): Fact(str(i), "", "", "", text) for i, text in enumerate(texts)}
    else:
        facts = {}
        for position, row in enumerate(read_table(path, ["subject", "relation", "object"])):
            fact_id = row.text("fact_id") or row.text("id") or str(position)
            if fact_id in facts:
                raise row.fault(f"the id {fact_id} is used twice")
            triple = row.required("subject"), row.required("relation"), row.required("object")
            if all(uri[1] == "en" for end in triple if (uri := _CONCEPT.match(end))):
                facts[fact_id] = _triple(fact_id, *triple, row.text("text"))
    if not facts:
        raise UserError(f"{path} has no facts")
    return list(facts.values())


def write_facts(path: Path, facts: list[Fact]) -> None:
    columns = {name: [fact[i] for fact in facts] for i, name in enumerate(Fact._fields)}
    schemas.write(path, pa.table(columns, schemas.FACTS), {})


def load_facts(path: Path) -> list[Fact]:
    """Facts that `write_facts` wrote."""
    columns = schemas.read(path).select(Fact._fields).to_pydict()
    return list(map(Fact._make, zip(*columns.values(), strict=True)))
