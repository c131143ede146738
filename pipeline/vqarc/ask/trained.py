"""Reading with a model folder that the pipeline wrote."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from vqarc.core.errors import UserError, some_of
from vqarc.core.files import naming_damage
from vqarc.core.folds import Asked
from vqarc.core.params import DescribeParams, RetrieveParams, SelectParams, validate
from vqarc.core.sentence import Sentence
from vqarc.knowledge.facts import load_facts
from vqarc.readers.examples import load_examples
from vqarc.readers.predict import predict
from vqarc.readers.reader import Reading
from vqarc.text.tokenize import tokenize
from vqarc.training.model_folder import FACTS, RETRIEVER, SETTINGS, load_model

_PIXEL_SOURCES = ("dense", "objects", "florence")


class TrainedReader:
    """It also knows how its training contexts were made, so that new ones are made alike."""

    def __init__(self, run: str | Path) -> None:
        folder = _find(Path(run))
        with naming_damage(folder):
            self._model = load_model(folder)
        made_by = self._model.made_by
        self.retriever = folder / RETRIEVER
        self.facts = load_facts(folder / FACTS)
        self.retrieve = validate(RetrieveParams, made_by["retrieve"], str(folder))
        self.select = validate(SelectParams, made_by["select"], str(folder))
        self.reads_text = self._model.reader.setup.params.head != "cnn"
        self.describe = (
            _describe_params(made_by["describe"])
            if self.reads_text
            else DescribeParams(source="none")
        )
        focus = _find_key(made_by["focus"], "captioner")
        self.focus_captioner: str | None = focus["model"] if focus else None
        self.uses_focus = bool(made_by["focus"])

    def read(self, cases: Sequence[tuple[Asked, Sequence[Sentence]]]) -> list[Reading]:
        return predict(self._model.reader, load_examples(tokenize(cases, self._model.vectors)))


def _find(run: Path) -> Path:
    """A model folder, a folder of folds, or the name of one of this project's readers."""
    for folder in (run, Path("models") / run):
        if found := [*folder.glob(SETTINGS), *sorted(folder.glob(f"fold*/{SETTINGS}"))]:
            return found[0].parent
    known = sorted({path.parents[1].name for path in Path().glob(f"models/*/fold*/{SETTINGS}")})
    hint = f"this project has {some_of(known)}" if known else "train one with dvc repro"
    raise UserError(f"found no model folder for the run {run}: {hint}")


def _find_key(made_by: Mapping[str, Any], key: str) -> Any:
    """Imported files nest the record of what made them."""
    if key in made_by:
        return made_by[key]
    nested = (_find_key(value, key) for value in made_by.values() if isinstance(value, dict))
    return next((value for value in nested if value), None)


def _describe_params(made_by: Mapping[str, Any]) -> DescribeParams:
    """The built-in sources that wrote the paragraphs; `dense` if they came from elsewhere."""
    sources = [name for name in _PIXEL_SOURCES if _find_key(made_by, name)]
    settings = {"source": "+".join(sources) or "dense"}
    if sources:
        settings["profile"] = _find_key(made_by, "profile") or "fast"
        for role in ("detector", "captioner"):
            if model := _find_key(made_by, role):
                settings[role] = model["model"]
    return validate(DescribeParams, settings, "the model's record of its paragraphs")
