"""Pretraining a span reader on SQuAD."""

from pathlib import Path

import pyarrow as pa

from vqarc.config.params import PretrainParams, SelectParams
from vqarc.console import say
from vqarc.context.examples import load_examples
from vqarc.context.select import select
from vqarc.context.tokenize import tokenize
from vqarc.context.vectors import WordVectors
from vqarc.datasets import squad
from vqarc.datasets.squad_scores import squad_scores
from vqarc.io import store
from vqarc.io.files import write_json
from vqarc.io.tables import write_table
from vqarc.readers.predict import predict
from vqarc.readers.reader import Setup
from vqarc.records.question import Label
from vqarc.text.answers import answer_key
from vqarc.training import parallel
from vqarc.training.checkpoint import save_checkpoint
from vqarc.training.model_folder import new_reader
from vqarc.training.resume import resume_key
from vqarc.training.trainer import train


def pretrain(params: PretrainParams, vectors: WordVectors, folder: Path) -> None:
    """Write a checkpoint, with its scores and predictions on the dev set."""
    data, limit = squad.load(Path(params.file)), SelectParams(max_words=params.max_words)
    cases = (
        (asked, select(asked.question, data.paragraphs[asked.image], [], [], limit))
        for asked in data.questions
    )
    examples = load_examples(tokenize(cases, vectors))
    splits = {asked.question_id: asked.split for asked in data.questions}
    training, validation, dev = (
        examples.in_split(splits, split) for split in ("train", "validation", "test")
    )
    reader = new_reader(Setup(params.reader, vectors.table, [], answer_key, vectors.model))
    reader.prepare(training)
    key = resume_key(reader, [Path(params.file), vectors.folder], params.max_words)
    labels = {name: Label(accepted[0]) for name, accepted in data.answers.items()}
    train(reader, training, validation, labels, key)
    if not parallel.is_leader():
        return

    ranked = [[*reading.answers, "", "", ""] for reading in predict(reader, dev)]
    scores = squad_scores([r[0] for r in ranked], [data.answers[n] for n in dev.question_ids])
    counts = {"questions": len(dev), "training_questions": len(training) + len(validation)}
    rows = [
        {"question_id": name} | {f"answer_{rank + 1}": found[rank] for rank in range(3)}
        for name, found in zip(dev.question_ids, ranked, strict=True)
    ]
    write_table(folder / "predictions.csv", pa.Table.from_pylist(rows), {})
    write_json(folder / "metrics.json", counts | scores)
    save_checkpoint(folder, reader, {"dataset": "squad", **counts, **scores})
    store.forget(key)
    say("SQuAD dev: exact match {exact_match}%, F1 {f1}%".format(**scores))
