"""Train one reader on one fold, once for each seed, and write its model folder."""

from dataclasses import replace

from vqarc.captioning.image_features import Pictures
from vqarc.config import stage
from vqarc.config.params import Params
from vqarc.context.examples import load_examples
from vqarc.context.tokenize import Tokens
from vqarc.context.vectors import WordVectors
from vqarc.io import layout, schemas, store
from vqarc.io.files import write_json
from vqarc.io.ingested import has_exact_answers, load_labels, load_splits
from vqarc.readers.reader import Reader, Setup
from vqarc.text.answers import key_function, plainly
from vqarc.training import parallel
from vqarc.training.checkpoint import known_answers, start_from
from vqarc.training.curves import live_curves
from vqarc.training.model_folder import Model, new_reader, save_model, save_weights
from vqarc.training.resume import resume_key
from vqarc.training.trainer import commonest_answers, train


def main(params: Params, reader: str, fold: int) -> None:
    settings, folder = params.readers[reader], layout.model(reader, fold)
    parallel.join(getattr(settings, "processes", 1))
    examples, splits = load_examples(Tokens.load(layout.tokens(fold))), load_splits(fold)
    training, validation = (examples.in_split(splits, split) for split in ("train", "validation"))
    labels, key = load_labels(layout.LABELS, fold), key_function(has_exact_answers(layout.LABELS))
    answers = (answer for name in training.question_ids for answer in labels[name].accepted)
    # To a candidate reader, "cat" and "cats" differ: it learns which of them a question wants.
    same = plainly if settings.head == "candidates" else key
    commonest = commonest_answers(answers, same, getattr(settings, "max_answers", 0))
    classes = known_answers(layout.PRETRAINED, settings, commonest)
    vectors, pictures = WordVectors(layout.VECTORS), Pictures.load(layout.FEATURES, layout.IMAGES)
    setup = Setup(settings, vectors.table, classes, key, vectors.model, pictures, vectors.rows)
    inputs = [layout.SPLITS, layout.LABELS, layout.IMAGES, layout.FEATURES, layout.PRETRAINED]
    inputs += [layout.VECTORS, layout.tokens(fold)]

    networks, runs, speed = list[Reader](), [], 0.0
    with live_curves(layout.curve(reader, fold)) as log:
        for own in params.repeats(reader):
            network = new_reader(replace(setup, params=own))
            if own.head == "llm":
                network.keep_examples(training, labels)  # type: ignore[operator]
            else:
                network.prepare(training)
                start_from(layout.PRETRAINED, network)
                runs.append(resume_key(network, inputs, fold))
                progress = train(
                    network, training, validation, labels, runs[-1], None if networks else log
                )
                speed = progress.examples_a_second
            networks.append(network.cpu())
    if parallel.is_leader():
        for repeat, network in enumerate(networks[1:], 1):
            save_weights(folder, network, repeat)
        made_by = schemas.made_by(layout.tokens(fold) / "examples.parquet")
        save_model(
            folder, Model(networks[0], vectors, made_by), layout.retriever(fold), layout.FACTS
        )
        write_json(layout.speed(reader, fold, "train"), {"questions_a_second": round(speed)})
        for run in runs:
            store.forget(run)


if __name__ == "__main__":
    stage.run(main)
