"""Reading with a model folder that the pipeline wrote, or with the shipped reader."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from vqarc.config.params import ContextParams
from vqarc.context.examples import load_examples
from vqarc.context.provenance import context_params
from vqarc.context.tokenize import tokenize
from vqarc.errors import UserError, some_of
from vqarc.io.checkpoint import SHIPPED
from vqarc.io.files import naming_damage
from vqarc.readers.predict import predict
from vqarc.readers.reader import Reading
from vqarc.records.question import Asked
from vqarc.records.sentence import Sentence
from vqarc.training.model_folder import FACTS, RETRIEVER, SETTINGS, load_model, load_shipped


class TrainedReader:
    def __init__(
        self, run: str | Path | None = None, llm: Mapping[str, str | None] | None = None
    ) -> None:
        folder = _find(Path(run)) if run else SHIPPED
        with naming_damage(folder):
            self._model = load_model(folder, llm=llm) if run else load_shipped()
            made_by = self._model.made_by
            saved = made_by.get("context")
            self.context = ContextParams.model_validate(saved) if saved else context_params(made_by)
        self.knowledge = (folder / RETRIEVER, folder / FACTS)
        self.head = self._model.reader.setup.params.head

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
