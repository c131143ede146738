"""The Parquet tables that stages pass on: their schemas, and how they are read and written."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from vqarc.errors import UserError
from vqarc.io.files import replacing
from vqarc.records.sentence import WITNESSES

FORMAT_VERSION = 1
_METADATA_KEY = b"vqarc"
_GROUP_ROWS = 32_768
_TEXT, _INT, _FLOAT = pa.string(), pa.int32(), pa.float64()
_TEXTS, _INTS, _FLOATS = pa.list_(_TEXT), pa.list_(_INT), pa.list_(_FLOAT)


def _schema(**columns: pa.DataType) -> pa.Schema:
    return pa.schema(columns)


# ingest. An image's `file` and `sha256` are null when the dataset came without pixels.
IMAGES = _schema(image=_TEXT, file=_TEXT, sha256=_TEXT)
QUESTIONS = _schema(question_id=_TEXT, image=_TEXT, question=_TEXT, choices=_TEXTS)
SPLITS = _schema(fold=_INT, question_id=_TEXT, split=_TEXT)
LABELS = _schema(
    fold=_INT,
    question_id=_TEXT,
    answer=_TEXT,
    type=_TEXT,
    fact_id=_TEXT,
    query_type=_TEXT,
    votes=_TEXTS,
    scoring=_TEXT,
)
FACTS = _schema(
    fact_id=_TEXT,
    subject=_TEXT,
    relation=_TEXT,
    object=_TEXT,
    text=_TEXT,
    subject_alias=_TEXT,
    object_alias=_TEXT,
)

# describe and focus: the two tables that teams share.
PARAGRAPHS = _schema(
    image=_TEXT,
    text=_TEXT,
    kind=_TEXT,
    score=_FLOAT,
    x0=_FLOAT,
    y0=_FLOAT,
    x1=_FLOAT,
    y1=_FLOAT,
    sha256=_TEXT,
    width=_INT,
    height=_INT,
)
FOCUS = _schema(
    image=_TEXT,
    question=_TEXT,
    text=_TEXT,
    score=_FLOAT,
    answer=_TEXT,
    sha256=_TEXT,
    candidate=_TEXT,
    **dict.fromkeys(("x0", "y0", "x1", "y1", *WITNESSES), _FLOAT),
)

# features
FEATURES = _schema(image=_TEXT, values=pa.list_(pa.float16()))

# fit_retriever and retrieve
QUERY_TYPES = _schema(question_id=_TEXT, query_types=_TEXTS, probabilities=_FLOATS)
CANDIDATES = _schema(question_id=_TEXT, query_types=_TEXTS, fact_ids=_TEXTS, scores=_FLOATS)

# select. A context lists rows of SENTENCES.
SENTENCES = _schema(
    text=_TEXT, kind=_TEXT, score=_FLOAT, box=_FLOATS, fact_id=_TEXT, answer=_TEXT, votes=_FLOATS
)
CONTEXTS = _schema(question_id=_TEXT, sentences=_INTS)

# tokenize. Texts list rows of WORDS; examples list rows of TEXTS.
WORDS = _schema(word=_TEXT, form=_TEXT, vector_ids=_INTS, character_ids=_INTS)
TEXTS = _schema(text=_TEXT, words=_INTS, starts=_INTS, ends=_INTS, capitals=pa.list_(pa.bool_()))
EXAMPLES = _schema(
    question_id=_TEXT,
    image=_TEXT,
    question=_INT,
    sentences=_INTS,
    kinds=pa.list_(pa.int8()),
    scores=pa.list_(pa.float32()),
    choices=_INTS,
    voted=_INTS,
    votes=pa.list_(pa.float32()),  # of each witness for each answer in `voted`
)

# predict and baseline. `attention` has a weight for each sentence of the context.
PREDICTIONS = _schema(
    question_id=_TEXT, seed=pa.int64(), answers=_TEXTS, probabilities=_FLOATS, attention=_FLOATS
)


def write(path: Path, table: pa.Table, made_by: Mapping[str, Any]) -> None:
    write_groups(path, table.schema, [table], made_by)


def write_rows(
    path: Path, schema: pa.Schema, rows: Iterable[Mapping[str, Any]], made_by: Mapping[str, Any]
) -> None:
    write_groups(path, schema, in_groups(rows, schema), made_by)


def write_groups(
    path: Path, schema: pa.Schema, groups: Iterable[pa.Table], made_by: Mapping[str, Any]
) -> None:
    """Write a table, a group of rows at a time, with its format version and what made it."""
    metadata = json.dumps({"format_version": FORMAT_VERSION, "made_by": made_by}, sort_keys=True)
    stamped = schema.with_metadata({_METADATA_KEY: metadata})
    with (
        replacing(path) as scratch,
        pq.ParquetWriter(scratch, stamped, compression="zstd", write_page_checksum=True) as writer,
    ):
        for group in groups:
            writer.write_table(group)


def in_groups(
    rows: Iterable[Mapping[str, Any]], schema: pa.Schema, size: int = _GROUP_ROWS
) -> Iterator[pa.Table]:
    """Rows take ten times the room in Python, so only one group is ever held that way."""
    remaining = iter(rows)
    while group := list(islice(remaining, size)):
        yield pa.Table.from_pylist(group, schema)


def table_of(rows: Iterable[Mapping[str, Any]], schema: pa.Schema) -> pa.Table:
    return pa.concat_tables([schema.empty_table(), *in_groups(rows, schema)])


@contextmanager
def opened(path: Path) -> Iterator[pq.ParquetFile]:
    made_by(path)  # refuses a newer format
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            yield file
    except (pa.ArrowException, OSError) as error:
        raise UserError(f"{path} is damaged: {error}") from error


def read(path: Path) -> pa.Table:
    with opened(path) as file:
        return file.read()


def read_rows(path: Path) -> list[dict[str, Any]]:
    return read(path).to_pylist()


def stream(path: Path, columns: Sequence[str]) -> Iterator[tuple]:
    """The values of some columns, row by row, without holding the table."""
    with opened(path) as file:
        for batch in file.iter_batches(_GROUP_ROWS, columns=columns):
            yield from zip(*(batch[name].to_pylist() for name in columns), strict=True)


def made_by(path: Path) -> dict[str, Any]:
    """What made a table; empty for a Parquet file from another program."""
    try:
        with path.open("rb") as file:
            metadata = json.loads((pq.read_schema(file).metadata or {}).get(_METADATA_KEY, "{}"))
    except pa.ArrowInvalid as error:
        raise UserError(f"{path} is not a whole Parquet file: {error}") from error
    check_version(path, metadata.get("format_version", FORMAT_VERSION))
    return metadata.get("made_by", {})


def check_version(path: Path, version: object) -> None:
    if str(version) not in map(str, range(1, FORMAT_VERSION + 1)):
        raise UserError(
            f"{path} has format version {version}, and this vqarc reads up to {FORMAT_VERSION}:"
            " upgrade vqarc"
        )
