"""The one reader and writer of tables that people make: CSV, Excel, JSON and Parquet."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

import pyarrow as pa
from python_calamine import CalamineError, load_workbook

from vqarc.errors import UserError
from vqarc.io import schemas
from vqarc.io.files import read_text, write_json, write_text
from vqarc.io.rows import Row

CSV_SUFFIXES = (".csv", ".tsv")
JSON_SUFFIXES = (".jsonl", ".ndjson")
WRITTEN_SUFFIXES = (*CSV_SUFFIXES, *JSON_SUFFIXES, ".parquet")
SUFFIXES = (*WRITTEN_SUFFIXES, ".json", ".xlsx", ".xls", ".ods")
# Other tools' names for our columns, which count where a table lacks ours.
_ALIASES = {
    "image": ("file_name", "filename", "image_path", "image_name", "image_file", "image_id"),
    "answer": ("answers", "correct_choice_idx", "answer_index", "answer_idx", "direct_answers"),
    "choices": ("options",),
    "subject": ("start", "head"),
    "relation": ("rel", "predicate"),
    "object": ("end", "tail"),
}
_HEADER_SEARCH_LINES = 50
_FORMULA = re.compile(r"'*\s*[=+\-@]")  # what a spreadsheet would run
_TOTAL = re.compile(r"\s*(grand |sub)?totals?:?\s*", re.IGNORECASE)
csv.field_size_limit(2**31 - 1)  # a cell may hold a picture


def read_table(path: Path, required: Sequence[str]) -> Iterator[Row]:
    """The rows of a table with the required columns. Blank rows and totals are passed over."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise UserError(f"{path}: the name should end in one of {', '.join(SUFFIXES)}")
    if suffix in CSV_SUFFIXES:
        rows = _csv_rows(path, required)
    elif suffix in (".json", *JSON_SUFFIXES):
        rows = _json_rows(path)
    else:
        rows = _parquet_rows(path) if suffix == ".parquet" else _sheet_rows(path, required)
    for row in rows:
        if any(str(cell).strip() for cell in row.cells.values() if cell is not None):
            if absent := [column for column in required if column not in row.columns]:
                raise row.fault(f"no column named {', '.join(absent)}")
            if not _is_footer(row, required):
                yield row


def _is_footer(row: Row, required: Sequence[str]) -> bool:
    first = next(iter(row.cells.values()))
    is_total = isinstance(first, str) and bool(_TOTAL.fullmatch(first))
    return is_total and any(row.cell(column) in (None, "") for column in required)


def column_name(written: str) -> str:
    return re.sub(r"[\s_-]+", "_", written.strip().casefold())


@lru_cache(maxsize=64)
def _columns(header: tuple[str, ...]) -> dict[str, str]:
    own = {column_name(name): name for name in header}
    aliased = {ours: own[a] for ours, names in _ALIASES.items() for a in names[::-1] if a in own}
    return aliased | own


def _checked_columns(header: Iterable[str], path: Path, place: str) -> dict[str, str]:
    names = [name for written in header if (name := column_name(written))]
    if len(set(names)) < len(names):
        raise UserError(f"{path}, {place}: two columns are named {max(names, key=names.count)}")
    return _columns(tuple(header))


def _parquet_rows(path: Path) -> Iterator[Row]:
    with schemas.opened(path) as file:
        columns = _checked_columns(file.schema_arrow.names, path, "header")
        batches = (
            pa.record_batch(list(map(_as_printed, batch.columns)), batch.schema.names)
            for batch in file.iter_batches(256)
        )
        records = (record for batch in batches for record in batch.to_pylist())
        for number, record in enumerate(records, 1):
            yield Row(path, f"row {number}", record, columns)


def _as_printed(column: pa.Array) -> pa.Array:
    """A float32's 3.3 is 3.3, not 3.299999952316284."""
    if column.type == pa.float32():
        return column.cast(pa.string()).cast(pa.float64())
    if getattr(column.type, "value_type", None) == pa.float32():
        return column.cast(pa.list_(pa.string()))
    return column


def _json_rows(path: Path) -> Iterator[Row]:
    """A list of objects, or one object on each line, whatever the file's name."""

    def parse(text: str, line: int) -> Any:
        try:
            return json.loads(text, parse_float=str, parse_constant=lambda _: None)
        except json.JSONDecodeError as error:
            raise UserError(f"{path}, line {line + error.lineno}: not JSON: {error.msg}") from None

    text = read_text(path)
    if re.match(r"\s*\[", text):
        records = ((f"item {number}", item) for number, item in enumerate(parse(text, 0), 1))
    else:
        lines = enumerate(text.split("\n"))
        records = ((f"line {at + 1}", parse(line, at)) for at, line in lines if line.strip())
    for place, record in records:
        if not isinstance(record, dict):
            raise UserError(f"{path}, {place}: each row should be one JSON object")
        yield Row(path, place, record, _checked_columns(record, path, place))


def _is_header(cells: Iterable[object], required: Sequence[str]) -> bool:
    return _columns(tuple(map(str, cells))).keys() >= set(required)


def _no_header(path: Path, required: Sequence[str]) -> UserError:
    return UserError(f"{path}: found no header line with the columns {', '.join(required)}")


def _sheet_rows(path: Path, required: Sequence[str]) -> Iterator[Row]:
    try:
        with path.open("rb") as file, load_workbook(file) as book:
            sheets = [
                book.get_sheet_by_name(name, load_merged_cells=False).to_python(False)
                for name in book.sheet_names
            ]
    except CalamineError as error:
        raise UserError(f"{path} is not a whole spreadsheet: {error}") from None
    tables = [
        [(f"row {number}", cells) for number, cells in enumerate(sheet, 1)][index:]
        for sheet in sheets
        for index in islice((i for i, top in enumerate(sheet) if _is_header(top, required)), 1)
    ]
    if len(tables) > 1:
        raise UserError(f"{path}: {len(tables)} sheets have these columns; keep one")
    if not tables:
        raise _no_header(path, required)
    return _below_header(path, iter(tables[0]), "")


def _csv_rows(path: Path, required: Sequence[str]) -> Iterator[Row]:
    """The header is the first line that, split by some separator, names the required columns."""
    lines = io.StringIO(read_text(path)).readlines()
    for index, line in enumerate(lines[:_HEADER_SEARCH_LINES]):
        for separator in ",;\t|":
            cells = next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True))
            if _is_header(cells, required):
                records = _csv_records(path, lines, index, separator, len(cells))
                return _below_header(path, records, f"; quote text with {separator!r}")
    raise _no_header(path, required)


def _csv_records(
    path: Path, lines: list[str], index: int, separator: str, width: int
) -> Iterator[tuple[str, list[str]]]:
    """Spreadsheets quote the cells of a TSV file, but scripts write quotes as they come."""

    def is_row(at: int) -> bool:
        return lines[at].count(separator) == width - 1

    while index < len(lines):
        place, rest = f"line {index + 1}", map(lines.__getitem__, range(index, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            cells = next(reader)
            spanned = [at for at in range(index, index + reader.line_num) if lines[at].strip()]
            if len(spanned) > 1 and all(map(is_row, spanned)):
                raise csv.Error("it swallows the rows below")
            index += reader.line_num
        except csv.Error as error:
            if separator != "\t" or not is_row(index):
                cause = f"a quote is misplaced or unclosed ({error})"
                raise UserError(f"{path}, {place}: {cause}") from None
            cells = lines[index].rstrip("\n").split(separator)
            index += 1
        yield place, list(map(_unescape, cells))


def _below_header(path: Path, records: Iterator[tuple[str, list]], advice: str) -> Iterator[Row]:
    place, header = next(records)
    names = [str(name) for name in header]
    columns = _checked_columns(names, path, place)
    width = max(index for index, name in enumerate(names) if name.strip()) + 1
    plain = list(map(column_name, names))
    for place, cells in records:
        row = Row(path, place, dict(zip_longest(names[:width], cells[:width])), columns)
        if advice and any(cell.strip() for cell in cells[width:]):
            raise row.fault(f"more cells than the header names{advice}")
        if [column_name(str(cell)[:100]) for cell in cells] != plain:  # joined files repeat it
            yield row


def _escape(cell: object) -> object:
    """A leading apostrophe makes a spreadsheet show a formula as the text it is."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _unescape(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def check_writable(path: Path, *inputs: Path | None) -> None:
    if path.suffix.lower() not in WRITTEN_SUFFIXES or path.is_dir():
        raise UserError(f"{path}: the name should end in one of {', '.join(WRITTEN_SUFFIXES)}")
    if any(file and file.resolve() == path.resolve() for file in inputs):
        raise UserError(f"{path} is an input too, and would be overwritten: name another file")


def write_table(path: Path, table: pa.Table, made_by: Mapping[str, Any]) -> None:
    """Write in the format that the name asks for.

    `made_by` goes beside a file that has no room for it.
    """
    check_writable(path)
    suffix = path.suffix.lower()
    if suffix == ".parquet":
        schemas.write(path, table, made_by)
    elif suffix in JSON_SUFFIXES:
        lines = (
            json.dumps(row, ensure_ascii=False, default=str) + "\n" for row in table.to_pylist()
        )
        write_text(path, "".join(lines))
    else:
        text = io.StringIO()
        writer = csv.writer(text, delimiter="\t" if suffix == ".tsv" else ",", lineterminator="\n")
        writer.writerow(table.column_names)
        writer.writerows(map(_escape, row.values()) for row in table.to_pylist())
        write_text(path, text.getvalue())
    if made_by and suffix != ".parquet":
        record = {"format_version": schemas.FORMAT_VERSION, "made_by": made_by}
        write_json(path.with_name(f"{path.name}.about.json"), record)
