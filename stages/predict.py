"""Answer one fold's test and validation questions with one reader, once for each seed."""

import time

from vqarc.captioning.image_features import Pictures
from vqarc.config import stage
from vqarc.config.params import Params
from vqarc.config.readers import LlmParams
from vqarc.context.examples import load_examples
from vqarc.context.tokenize import Tokens, shuffle_questions
from vqarc.io import layout, schemas
from vqarc.io.files import write_json
from vqarc.io.ingested import load_splits
from vqarc.readers.predict import predict
from vqarc.training.model_folder import load_model, load_weights

_MOST_VALIDATED = 5000


def main(params: Params, reader: str, fold: int) -> None:
    settings, folder = params.readers[reader], layout.model(reader, fold)
    tokens, splits = Tokens.load(layout.tokens(fold)), load_splits(fold)
    if getattr(settings, "shuffle_test_words", False):
        tokens = shuffle_questions(tokens, getattr(settings, "seed", 0))
    examples = load_examples(tokens)
    test, validation = (examples.in_split(splits, split) for split in ("test", "validation"))
    llm = (
        {"model": settings.model, "url": settings.url} if isinstance(settings, LlmParams) else None
    )
    network = load_model(folder, Pictures.load(layout.FEATURES, layout.IMAGES), llm).reader
    rows, started = [], time.monotonic()
    for repeat, seed in enumerate(params.seeds[: len(params.repeats(reader))]):
        load_weights(folder, network, repeat)
        for own in (test, validation[:: len(validation) // _MOST_VALIDATED + 1]):
            rows += [
                {"question_id": name, "seed": seed, "answers": list(reading.answers)}
                | {
                    "probabilities": list(reading.answers.values()),
                    "attention": list(reading.attention),
                }
                for name, reading in zip(own.question_ids, predict(network, own), strict=True)
            ]
    speed = round(len(rows) / (time.monotonic() - started))
    write_json(layout.speed(reader, fold, "predict"), {"questions_a_second": speed})
    schemas.write_rows(layout.predictions(reader, fold), schemas.PREDICTIONS, rows, {})


if __name__ == "__main__":
    stage.run(main)
