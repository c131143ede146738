"""One row of a table that a person made, and the values that its cells may hold."""

import ast
import base64
import binascii
import datetime
import json
import math
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import Any

from vqarc.errors import UserError
from vqarc.io.image_names import image_name

MAX_TEXT_CHARACTERS = 5000
_ITEM = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|-?\d[\d.]*+"""
_PYTHON_LIST = re.compile(rf"\[\s*(?:(?:{_ITEM})\s*,?\s*)*\]")  # NumPy prints no commas
# A data URL, or how JPEG, PNG, GIF and WebP files begin in base64.
_BASE64 = re.compile(r"(?:data:image/[\w.+-]+;base64,|(?=/9j/|iVBORw0|R0lGOD|UklGR))(.{20,})", re.S)


@dataclass(frozen=True, slots=True)
class Row:
    """It knows its place, so that a fault can be named."""

    path: Path
    place: str
    cells: Mapping[str, Any]  # by the table's own column names
    columns: Mapping[str, str]  # the table's name for each of ours

    def fault(self, cause: str) -> UserError:
        return UserError(f"{self.path}, {self.place}: {cause}")

    def cell(self, column: str) -> Any:
        return self.cells[self.columns[column]] if column in self.columns else None

    def text(self, column: str) -> str:
        """The cell as text on one line; empty if it is blank or absent."""
        return self._as_text(self.cell(column), column)

    def required(self, column: str) -> str:
        if not (text := self.text(column)):
            raise self.fault(f"{column} is empty")
        return text

    def image(self) -> str:
        cell = self.cell("image")
        if isinstance(cell, dict):  # Hugging Face's, without its bytes
            return image_name(str(cell.get("path")))
        text = self.required("image")
        return image_name(cell if isinstance(cell, str) else text)  # inner spaces matter here

    def embedded_image(self) -> bytes | None:
        """The picture file's content, where the image cell holds that instead of a name."""
        cell = self.cell("image")
        cell = cell.get("bytes") if isinstance(cell, dict) else cell
        if isinstance(cell, str) and (encoded := _BASE64.match(cell.strip())):
            try:
                return base64.b64decode(encoded[1] + "==")
            except binascii.Error, ValueError:
                raise self.fault("the picture's base64 is cut short") from None
        return cell if isinstance(cell, bytes) else None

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

    def items(self, column: str) -> list[str] | None:
        """The items of a list, blanks too, be it a real one or written as in JSON or Python."""
        items = self.cell(column)
        if isinstance(items, str) and (text := self.text(column))[:1] in ("[", "{"):
            with suppress(ValueError, SyntaxError):
                items = (
                    [ast.literal_eval(item) for item in re.findall(_ITEM, text)]
                    if _PYTHON_LIST.fullmatch(text)
                    else json.loads(text, parse_float=str)
                )
        if isinstance(items, dict):  # {"A": ..., "B": ...}
            items = list(items.values())
        if not isinstance(items, list):
            return None
        # VQA's answers are records.
        plain = (item.get(column, item) if isinstance(item, dict) else item for item in items)
        return [self._as_text(item, column) for item in plain]

    def choices(self) -> list[str]:
        """In the table's order, blanks too, so that a letter or an index can be followed."""
        if (items := self.items("choices")) is not None:
            return items
        if text := self.text("choices"):
            return [choice.strip() for choice in text.split("|")]
        labelled = {
            label[1]: column
            for column in self.columns
            if (label := re.fullmatch(r"(?:(?:choice|option)_?|(?=[a-z]$))([a-z]|\d)", column))
        }
        for labels in ("abcdefghijklmnopqrstuvwxyz", "0123456789", "123456789"):
            if len(run := list(takewhile(labelled.__contains__, labels))) > 1:
                return [self.text(labelled[label]) for label in run]
        return []

    def _as_text(self, value: Any, column: str) -> str:
        match value:
            case list() | dict():
                raise self.fault(f"{column} should be one value, not {type(value).__name__}")
            case float():  # data frames and spreadsheets hold 2 as 2.0, and blank as NaN
                value = None if math.isnan(value) else int(value) if value.is_integer() else value
            case datetime.time(second=0):
                value = f"{value:%H:%M}"
        text = "" if value is None else " ".join(str(value).split())
        if len(text) > MAX_TEXT_CHARACTERS:
            raise self.fault(f"{column} is over the limit of {MAX_TEXT_CHARACTERS:,} characters")
        return text
