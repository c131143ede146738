"""Answer one fold's test questions with one reader."""

from vqarc.core import layout, schemas, stage
from vqarc.core.folds import load_splits
from vqarc.core.params import Params
from vqarc.readers.examples import load_examples
from vqarc.readers.predict import predict
from vqarc.text.tokenize import Tokens
from vqarc.training.model_folder import load_model


def main(params: Params, reader: str, fold: int) -> None:
    splits = load_splits(fold)
    examples = load_examples(Tokens.load(layout.tokens(fold)))
    test = [example for example in examples if splits[example.question_id] == "test"]
    readings = predict(load_model(layout.model(reader, fold)).reader, test)
    rows = (
        {
            "question_id": example.question_id,
            "answers": list(reading.answers),
            "probabilities": list(reading.answers.values()),
            "attention": list(reading.attention),
        }
        for example, reading in zip(test, readings, strict=True)
    )
    schemas.write_rows(layout.predictions(reader, fold), schemas.PREDICTIONS, rows, {})


if __name__ == "__main__":
    stage.run(main)
