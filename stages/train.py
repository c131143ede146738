"""Train one reader on one fold, and write its model folder."""

import inspect
from pathlib import Path

import pyarrow as pa

from vqarc.core import hardware, layout, schemas, stage, store
from vqarc.core.files import hash_file
from vqarc.core.folds import has_exact_answers, load_labels, load_splits
from vqarc.core.params import Params
from vqarc.core.tables import write_table
from vqarc.readers.examples import load_examples
from vqarc.readers.reader import Setup
from vqarc.text.tokenize import Tokens
from vqarc.text.vectors import WordVectors
from vqarc.text.words import key_function
from vqarc.training.model_folder import Model, new_reader, save_model
from vqarc.training.trainer import commonest_answers, train


def main(params: Params, reader: str, fold: int) -> None:
    settings, splits = params.readers[reader], load_splits(fold)
    examples = load_examples(Tokens.load(layout.tokens(fold)))
    training = [example for example in examples if splits[example.question_id] == "train"]
    validation = [example for example in examples if splits[example.question_id] == "validation"]
    answers = {name: label.answer for name, label in load_labels(layout.LABELS, fold).items()}
    key = key_function(has_exact_answers(layout.LABELS))
    classes = commonest_answers(
        (answers[e.question_id] for e in training), key, settings.max_answers
    )
    vectors = WordVectors(layout.VECTORS)
    network = new_reader(Setup(settings, vectors.table, classes, key))

    # A checkpoint is resumed only with the data, settings and code that began it.
    library = Path(inspect.getfile(Setup)).parents[1]
    code = [
        file for part in ("readers", "text", "training") for file in (library / part).glob("*.py")
    ]
    inputs = [layout.SPLITS, layout.LABELS, *layout.tokens(fold).iterdir()]
    hashes = sorted(map(hash_file, [*inputs, *code, Path(inspect.getfile(type(network)))]))
    resume_key = ["train", fold, settings.model_dump(), hashes, hardware.device().type]
    progress = train(network, training, validation, answers, resume_key)

    made_by = schemas.made_by(layout.tokens(fold) / "examples.parquet")
    model = Model(network, vectors, made_by)
    save_model(layout.model(reader, fold), model, layout.retriever(fold), layout.FACTS)
    write_table(layout.curve(reader, fold), pa.Table.from_pylist(progress.history), {})
    store.forget(resume_key)


if __name__ == "__main__":
    stage.run(main)
