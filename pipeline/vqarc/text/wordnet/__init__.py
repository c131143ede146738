"""The nouns of Princeton's WordNet 3.0, under the LICENSE beside this file."""

from functools import cache
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq


def synsets() -> pa.Table:
    """A row for each sense: its `lemmas`, and the rows of its `hypernyms`."""
    with pq.ParquetFile(Path(__file__).with_name("nouns.parquet")) as file:
        return file.read()


@cache
def nouns() -> frozenset[str]:
    """Names keep their capitals, and compounds are joined by underscores."""
    return frozenset(synsets()["lemmas"].combine_chunks().values.to_pylist())


@cache
def irregular_plurals() -> dict[str, list[str]]:
    lines = Path(__file__).with_name("irregular.txt").read_text().splitlines()
    return {plural: singulars for plural, *singulars in map(str.split, lines)}
