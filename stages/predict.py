"""Answer one fold's test questions with one reader."""

import time

from vqarc.captioning.image_features import Pictures
from vqarc.config import stage
from vqarc.config.params import Params
from vqarc.context.examples import load_examples
from vqarc.context.tokenize import Tokens, shuffle_questions
from vqarc.io import layout, schemas
from vqarc.io.files import write_json
from vqarc.io.ingested import load_splits
from vqarc.readers.predict import predict
from vqarc.training.model_folder import load_model


def main(params: Params, reader: str, fold: int) -> None:
    tokens = Tokens.load(layout.tokens(fold))
    if params.readers[reader].shuffle_test_words:
        tokens = shuffle_questions(tokens, params.readers[reader].seed)
    test = load_examples(tokens).in_split(load_splits(fold), "test")
    model = load_model(layout.model(reader, fold), Pictures.load(layout.FEATURES, layout.IMAGES))
    started = time.monotonic()
    readings = predict(model.reader, test)
    speed = round(len(test) / (time.monotonic() - started))
    write_json(layout.speed(reader, fold, "predict"), {"questions_a_second": speed})
    rows = (
        {
            "question_id": question_id,
            "answers": list(reading.answers),
            "probabilities": list(reading.answers.values()),
            "attention": list(reading.attention),
        }
        for question_id, reading in zip(test.question_ids, readings, strict=True)
    )
    schemas.write_rows(layout.predictions(reader, fold), schemas.PREDICTIONS, rows, {})


if __name__ == "__main__":
    stage.run(main)
