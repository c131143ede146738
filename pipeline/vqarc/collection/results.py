"""What a collection gives back, and the forms that it can be saved in."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vqarc.answering.answer import Alternative, Evidence
from vqarc.answering.answerer import FilePath
from vqarc.answering.batch import write_answers
from vqarc.collection.search import Hit
from vqarc.errors import UserError
from vqarc.io.files import write_text
from vqarc.io.tables import WRITTEN_SUFFIXES, check_writable
from vqarc.views.render import render, thumbnails

if TYPE_CHECKING:
    import pandas as pd

MOST_SHOWN = 500  # pictures on a contact sheet


@dataclass(frozen=True)
class Row:
    """A picture's answer. The fields are those of an `Answer`."""

    image: str
    answer: str | None
    confidence: float
    alternatives: list[Alternative]
    evidence: list[Evidence]
    note: str | None


class Results[Item: Hit | Row](list[Item]):
    def __init__(self, items: Iterable[Item], title: str, files: dict[str, Path]) -> None:
        super().__init__(items)
        self._title, self._files = title, files

    def to_dicts(self) -> list[dict[str, Any]]:
        return list(map(asdict, self))

    def to_pandas(self) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame(self.to_dicts() or {"image": [], "score": [], "evidence": []})

    def tally(self) -> dict[str | None, int]:
        """How often each answer was given, the commonest first."""
        return dict(Counter(row.answer for row in self if isinstance(row, Row)).most_common())

    def summary(self) -> str:
        counts = (f"{answer or 'no answer'}: {count:,}" for answer, count in self.tally().items())
        return ", ".join(counts) or (f"{len(self):,} found" if self else "Nothing fits.")

    def shown(self) -> dict[str, Any]:
        """For a grid. The surest answers come first, and the denials last."""

        def rank(item: Hit | Row) -> tuple[bool, float]:
            if isinstance(item, Hit):
                return False, -item.score
            return item.answer in (None, "no", "0"), -item.confidence

        items = list(map(asdict, sorted(self, key=rank)[:MOST_SHOWN]))
        cut = f" The first {MOST_SHOWN} are shown." if len(self) > MOST_SHOWN else ""
        return {"title": self._title, "summary": self.summary() + cut, "items": items}

    def save(self, path: FilePath) -> None:
        """A contact sheet if the name ends in .html, or else a table."""
        if not is_sheet(Path(path)):
            return write_answers(Path(path), self.to_dicts())
        shown = self.shown()
        files = {item["image"]: self._files.get(item["image"]) for item in shown["items"]}
        write_text(Path(path), render("sheet.html", **shown, pictures=thumbnails(files)))


def is_sheet(path: Path) -> bool:
    return path.suffix.lower() in (".html", ".htm")


def check_savable(path: Path | None, *inputs: Path | None) -> None:
    if path and not is_sheet(path):
        if path.suffix.lower() not in WRITTEN_SUFFIXES:
            raise UserError(f"{path}: the name should end in .html, {', '.join(WRITTEN_SUFFIXES)}")
        check_writable(path, *inputs)
