"""The one reader and writer of tables that people make: CSV, JSON Lines and Parquet."""

import codecs
import csv
import io
import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import ijson
import pyarrow as pa

from vqarc.core import schemas
from vqarc.core.errors import UserError
from vqarc.core.files import write_json, write_text
from vqarc.core.images import image_name

CSV_SUFFIXES = (".csv", ".tsv")
JSON_SUFFIXES = (".jsonl", ".ndjson")
SUFFIXES = (*CSV_SUFFIXES, *JSON_SUFFIXES, ".parquet")
MAX_TEXT_CHARACTERS = 5000
_HEADER_SEARCH_LINES = 50
_FORMULA = re.compile(r"'*\s*[=+\-@]")  # what a spreadsheet would run


@dataclass(frozen=True, slots=True)
class Row:
    """One record, which knows its place so that a fault can be named."""

    path: Path
    place: str
    cells: Mapping[str, Any]

    def fault(self, cause: str) -> UserError:
        return UserError(f"{self.path}, {self.place}: {cause}")

    def text(self, column: str) -> str:
        """The cell as text on one line; empty if it is blank or absent."""
        value = self.cells.get(column)
        if isinstance(value, list | dict):
            raise self.fault(f"{column} should be one value, not {type(value).__name__}")
        if isinstance(value, float):  # Parquet from a data frame holds 2 as 2.0, and blank as NaN
            value = None if math.isnan(value) else int(value) if value.is_integer() else value
        text = "" if value is None else " ".join(str(value).split())
        if len(text) > MAX_TEXT_CHARACTERS:
            raise self.fault(f"{column} is over the limit of {MAX_TEXT_CHARACTERS:,} characters")
        return text

    def required(self, column: str) -> str:
        if not (text := self.text(column)):
            raise self.fault(f"{column} is empty")
        return text

    def image(self) -> str:
        written = self.required("image") and str(self.cells["image"])  # inner spaces matter here
        try:
            return image_name(written)
        except UserError as error:
            raise self.fault(str(error)) from None

    def number(self, column: str) -> float | None:
        text = self.text(column)
        if text.lower() in ("", "na", "n/a", "nan"):
            return None
        if mark := re.fullmatch(r"-?[1-9]\d{0,2}([.,])\d{3}", text):
            cells = map(str, self.cells.values())
            if mark[1] == "," or any(re.fullmatch(r"-?\d+,\d+", cell) for cell in cells):
                raise self.fault(
                    f"{column} is {text}, whose {mark[1]!r} may mark decimals or thousands"
                )
        try:
            number = float(text.replace(",", "."))
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            raise self.fault(f"{column} should be a number, not {text!r}")
        return number

    def texts(self, column: str) -> list[str]:
        """A list cell: a real list, a JSON list, or items separated by `|`."""
        items = self.cells.get(column)
        if not isinstance(items, list):
            text = self.text(column)
            items = _parse_json(text, self) if text.startswith("[") else text.split("|")
        cells = [Row(self.path, self.place, {column: item}).text(column) for item in items]
        return [cell for cell in cells if cell]


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise UserError(f"{path}, line {line}: not UTF-8 text; save the file as UTF-8") from None


def read_lines(path: Path) -> list[str]:
    return [line.strip() for line in read_text(path).split("\n") if line.strip()]


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise UserError(f"{path}, line {error.lineno}: not JSON: {error.msg}") from None


def read_json_items(path: Path) -> Iterator[Any]:
    """The items of a JSON list one by one, for files too large to hold."""
    with codecs.EncodedFile(path.open("rb"), "utf-8", "utf-8-sig") as file:
        try:
            yield from ijson.items(file, "item", use_float=True)
        except (ijson.JSONError, UnicodeDecodeError) as error:
            raise UserError(f"{path}: not JSON: {str(error).splitlines()[0]}") from None


def read_table(path: Path, required: Sequence[str]) -> Iterator[Row]:
    """The rows of a table that has the required columns. Blank rows are passed over."""
    suffix = path.suffix.lower()
    if suffix in CSV_SUFFIXES:
        rows = _csv_rows(path, required)
    elif suffix in JSON_SUFFIXES:
        rows = _json_rows(path)
    elif suffix == ".parquet":
        rows = _parquet_rows(path)
    else:
        raise UserError(f"{path}: the name should end in one of {', '.join(SUFFIXES)}")
    for row in rows:
        if any(str(cell).strip() for cell in row.cells.values() if cell is not None):
            if absent := [column for column in required if column not in row.cells]:
                raise row.fault(f"no column named {', '.join(absent)}")
            yield row


def _column_name(written: str) -> str:
    return re.sub(r"[\s_-]+", "_", written.strip().casefold())


def _column_names(written: Iterable[str], where: str) -> list[str]:
    names = [_column_name(name) for name in written]
    if twice := [name for name in names if name and names.count(name) > 1]:
        raise UserError(f"{where}: two columns are named {twice[0]}")
    return names


def _parquet_rows(path: Path) -> Iterator[Row]:
    table = schemas.read(path)
    table = table.rename_columns(_column_names(table.column_names, str(path)))
    records = (record for batch in table.to_batches(10_000) for record in batch.to_pylist())
    return (Row(path, f"row {number}", record) for number, record in enumerate(records, 1))


def _parse_json(text: str, row: Row) -> Any:
    try:
        return json.loads(text, parse_int=str, parse_float=str, parse_constant=lambda _: None)
    except json.JSONDecodeError as error:
        raise row.fault(f"not JSON: {error.msg}") from None


def _json_rows(path: Path) -> Iterator[Row]:
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            blank = Row(path, f"line {number}", {})
            record = _parse_json(line, blank)
            if not isinstance(record, dict):
                raise blank.fault("each line should be one JSON object")
            names = _column_names(record, f"{path}, {blank.place}")
            yield Row(path, blank.place, dict(zip(names, record.values(), strict=True)))


def _find_header(path: Path, lines: list[str], required: Sequence[str]) -> tuple[int, str]:
    """The header is the first line that, split by some separator, names the required columns."""
    for index, line in enumerate(islice(lines, _HEADER_SEARCH_LINES)):
        for separator in ",;\t|":
            cells = next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True))
            if set(required) <= {_column_name(cell) for cell in cells}:
                return index, separator
    raise UserError(f"{path}: found no header line with the columns {', '.join(required)}")


def _csv_rows(path: Path, required: Sequence[str]) -> Iterator[Row]:
    lines = io.StringIO(read_text(path)).readlines()
    skipped, separator = _find_header(path, lines, required)
    reader = csv.reader(lines[skipped:], delimiter=separator, skipinitialspace=True, strict=True)
    line = skipped + 1
    try:
        names = _column_names(next(reader), f"{path}, line {line}")
        width = max(index for index, name in enumerate(names) if name) + 1
        line = skipped + reader.line_num + 1
        for cells in reader:
            padded = [_unescape(cell) for cell in cells] + [""] * len(names)
            row = Row(path, f"line {line}", dict(zip(names, padded, strict=False)))
            if any(cell.strip() for cell in cells[width:]):
                raise row.fault(f"more cells than the header names; quote text with {separator!r}")
            if [_column_name(cell) for cell in cells] != names:  # joined files repeat the header
                yield row
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise UserError(
            f"{path}, line {line}: a quote is misplaced or unclosed ({error})"
        ) from None


def _escape(cell: object) -> object:
    """A leading apostrophe makes a spreadsheet show a formula as the text it is."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _unescape(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def check_writable(path: Path, *inputs: Path | None) -> None:
    if path.suffix.lower() not in SUFFIXES or path.is_dir():
        raise UserError(f"{path}: the name should end in one of {', '.join(SUFFIXES)}")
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
        lines = (json.dumps(row, ensure_ascii=False) + "\n" for row in table.to_pylist())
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
