"""Train one reader on one fold, and write its model folder."""

from vqarc.captioning.image_features import Pictures
from vqarc.config import stage
from vqarc.config.params import Params
from vqarc.context.examples import load_examples
from vqarc.context.tokenize import Tokens
from vqarc.context.vectors import WordVectors
from vqarc.io import layout, schemas, store
from vqarc.io.files import write_json
from vqarc.io.ingested import has_exact_answers, load_labels, load_splits
from vqarc.readers.reader import Setup
from vqarc.text.answers import key_function
from vqarc.training import parallel
from vqarc.training.checkpoint import start_from
from vqarc.training.curves import live_curves
from vqarc.training.model_folder import Model, new_reader, save_model
from vqarc.training.resume import resume_key
from vqarc.training.trainer import commonest_answers, train


def main(params: Params, reader: str, fold: int) -> None:
    settings = params.readers[reader]
    parallel.join(settings.processes)
    examples, splits = load_examples(Tokens.load(layout.tokens(fold))), load_splits(fold)
    training, validation = (examples.in_split(splits, split) for split in ("train", "validation"))
    answers = {name: label.answer for name, label in load_labels(layout.LABELS, fold).items()}
    key = key_function(has_exact_answers(layout.LABELS))
    classes = commonest_answers(
        (answers[name] for name in training.question_ids), key, getattr(settings, "max_answers", 0)
    )
    vectors, pictures = WordVectors(layout.VECTORS), Pictures.load(layout.FEATURES, layout.IMAGES)
    network = new_reader(Setup(settings, vectors.table, classes, key, vectors.model, pictures))
    network.prepare(training)
    start_from(layout.PRETRAINED, network)

    inputs = [layout.SPLITS, layout.LABELS, layout.IMAGES, layout.FEATURES, layout.PRETRAINED]
    run = resume_key(network, [*inputs, layout.VECTORS, layout.tokens(fold)], fold)
    if not parallel.is_leader():
        train(network, training, validation, answers, run)
        return
    with live_curves(layout.curve(reader, fold)) as log:
        progress = train(network, training, validation, answers, run, log)

    made_by = schemas.made_by(layout.tokens(fold) / "examples.parquet")
    model = Model(network, vectors, made_by)
    save_model(layout.model(reader, fold), model, layout.retriever(fold), layout.FACTS)
    speed = round(progress.examples_a_second)
    write_json(layout.speed(reader, fold, "train"), {"questions_a_second": speed})
    store.forget(run)


if __name__ == "__main__":
    stage.run(main)
