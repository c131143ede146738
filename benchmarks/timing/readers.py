"""Readers, on the published DAQUAR paragraphs and questions. This needs no hub and no DVC."""

import random
from collections import deque
from collections.abc import Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from uuid import uuid4

import numpy as np
import torch
from torch.nn import functional
from torch.utils.data import DataLoader

from timing import ROOT, Row, seconds
from timing.plain_qanet import PlainQANet
from vqarc.config.params import SelectParams, WordParams, load_params
from vqarc.config.readers import ReaderParams, SpanParams, reader_params
from vqarc.context.examples import Examples, load_examples
from vqarc.context.padding import Contexts
from vqarc.context.select import select
from vqarc.context.tokenize import tokenize
from vqarc.context.vectors import WordVectors, write_vectors
from vqarc.hardware import devices
from vqarc.io.focus import read_focus
from vqarc.io.paragraphs import load_paragraphs
from vqarc.models.encoder import compile_encoders
from vqarc.readers.batching import shuffled_batches
from vqarc.readers.predict import predict
from vqarc.readers.reader import Reader, Setup
from vqarc.records.question import Asked, Label
from vqarc.records.sentence import Sentence
from vqarc.text.answers import answer_key
from vqarc.text.words import split_words
from vqarc.training.model_folder import new_reader
from vqarc.training.trainer import commonest_answers, train

GFLOP_A_QUESTION, WORDS, QUESTION_WORDS = 5.4, 500, 20
ON_GPU = torch.cuda.is_available()
_PUBLISHED = ROOT / "data/published/daquar"

type Case = tuple[Asked, list[Sentence], str]  # a question, its picture's paragraph and an answer


@cache
def real_cases() -> list[Case]:
    paragraphs = load_paragraphs(_PUBLISHED / "paragraphs.parquet")
    cases = [
        (Asked(str(number), image, question, [], ""), paragraphs[image], focus.direct_answer or "")
        for number, ((image, question), focus) in enumerate(read_focus(_PUBLISHED).items())
    ]
    return random.Random(0).sample(cases, len(cases))


@cache
def random_vectors(scratch: Path) -> WordVectors:
    """As wide as the default ones; their values do not affect speed."""
    texts = {text for a, own, _ in real_cases() for text in (a.question, *(s.text for s in own))}
    words = sorted({word.lower() for text in texts for word in split_words(text)})
    table = np.random.default_rng(0).normal(size=(len(words), 384)).round(2)
    lines = (f"{word} {' '.join(map(str, row))}\n" for word, row in zip(words, table, strict=True))
    (scratch / "vectors.txt").write_text("".join(lines))
    write_vectors(scratch / "vectors", WordParams(file=str(scratch / "vectors.txt")))
    return WordVectors(scratch / "vectors")


def make_reader(params: ReaderParams, vectors: WordVectors) -> Reader:
    one_epoch = params.model_copy(update={"epochs": 1})
    return new_reader(Setup(one_epoch, vectors.table, [], answer_key)).to(devices.device())


def run_reader(
    reader: Reader, cases: Sequence[Case], vectors: WordVectors, limit: SelectParams, learn: bool
) -> None:
    """From sentences to answers, or through one epoch."""
    contexts = [(asked, select(asked.question, own, [], [], limit)) for asked, own, _ in cases]
    examples = load_examples(tokenize(contexts, vectors))
    if learn:
        answers = {asked.question_id: Label(answer) for asked, _, answer in cases}
        train(reader, examples, examples[:0], answers, uuid4().hex)
    else:
        predict(reader, examples)


@cache
def plain_rate(scratch: Path, learn: bool) -> float:
    """Questions a second at the better of two batch sizes, on ids that are ready on the device."""
    table, device = torch.from_numpy(random_vectors(scratch).table), devices.device()
    model = PlainQANet(table).to(device).train(learn)
    optimizer = torch.optim.Adam(model.parameters())

    def step(batch: int) -> None:
        texts = [
            tuple(torch.randint(1, 256, (batch, n, *more), device=device) for more in ((), (16,)))
            for n in (WORDS, QUESTION_WORDS)
        ]
        with torch.inference_mode(not learn):
            logits = model(*texts)
        if learn:
            optimizer.zero_grad()
            functional.cross_entropy(logits, texts[0][0][:, :2]).backward()
            optimizer.step()

    batches = (32, 128) if ON_GPU else (2, 8)
    return max(batch / seconds(partial(step, batch), 10 if ON_GPU else 1) for batch in batches)


def ceiling() -> float:
    """GFLOP a second on a 2048 x 2048 product in float32."""
    square = torch.randn(2048, 2048, device=devices.device())
    return 2 * 2048**3 / 1e9 / seconds(lambda: square @ square, 9)


def long_examples(
    vectors: WordVectors, count: int, words: int
) -> tuple[Examples, dict[str, Label]]:
    """Contexts of so many words, each made of several pictures' sentences, and their answers."""
    cases, limit = real_cases(), SelectParams(max_words=words - 1, by_question=False)
    contexts = [
        (asked, select("", [s for _, own, _ in cases[at : at + 5] for s in own], [], [], limit))
        for at, (asked, _, _) in enumerate(cases[:count])
    ]
    answers = {asked.question_id: Label(answer) for asked, _, answer in cases}
    return load_examples(tokenize(contexts, vectors)), answers


def qanet(scratch: Path) -> Iterator[Row]:
    """The `paper` size on contexts of 500 words."""
    vectors = random_vectors(scratch)
    reader = make_reader(SpanParams(size="paper", batch_size=128 if ON_GPU else 32), vectors)
    if ON_GPU:  # as in a long run; the warm-up pays for it
        compile_encoders(reader)
    count = 8192 if ON_GPU else 32
    examples, answers = long_examples(vectors, count, WORDS)
    works = {
        "inference": lambda: predict(reader, examples),
        "training": lambda: train(reader, examples, examples[:0], answers, uuid4().hex),
    }
    for name, work in works.items():
        learn = name == "training"
        rate = count / seconds(work, 1 if learn else 3)
        work_done = rate * GFLOP_A_QUESTION * (3 if learn else 1)
        yield Row(f"qanet_{name}_of_ceiling", work_done, ceiling(), "GFLOP/s")
        yield Row(f"qanet_{name}_against_plain", rate, plain_rate(scratch, learn), "questions/s")


def fast_reader(scratch: Path) -> Iterator[Row]:
    """The shipped span reader, with selection and tokenizing, against the plain QANet."""
    params, vectors = load_params(ROOT / "params.yaml"), random_vectors(scratch)
    reader, cases = make_reader(params.readers["span"], vectors), real_cases()
    for name, learn in (("inference", False), ("training", True)):
        run = partial(run_reader, reader, vectors=vectors, limit=params.select, learn=learn)
        run(cases[:64])
        unseen = cases[1024 * (1 + learn) :][:1024]
        rate = len(unseen) / seconds(partial(run, unseen), 1, warm_up=False)
        yield Row(f"fast_reader_{name}", rate, plain_rate(scratch, learn), "questions/s")


def batches(scratch: Path) -> Iterator[Row]:
    """Preparing the tensors of a training step, against what an H100 is meant to take."""
    vectors, cases = random_vectors(scratch), real_cases()
    answers = commonest_answers((answer for *_, answer in cases), answer_key, 5000)
    for words, wanted in ((128, 10_000), (500, 4000)):
        examples, truths = long_examples(vectors, 4096, words)
        for head in ("span", "open-ended"):
            params = reader_params({"head": head, "clues": True})
            reader = new_reader(Setup(params, vectors.table, answers, answer_key))

            def collate(own, reader=reader, truths=truths):
                return reader.collate(Contexts(own), [truths[e.question_id].targets for e in own])

            sampler = shuffled_batches(examples.lengths, params.batch_size, [0])
            loader = DataLoader(examples, batch_sampler=sampler, collate_fn=collate)
            rate = len(examples) / seconds(partial(deque, loader, 0))
            yield Row(f"batches_{head}_{words}", rate, wanted, "questions/s")
