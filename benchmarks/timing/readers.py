"""Readers, on the published DAQUAR paragraphs and questions. This needs no hub and no DVC."""

import random
from collections import deque
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import batched
from pathlib import Path
from statistics import fmean
from uuid import uuid4

import numpy as np
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.data import DataLoader
from torch.utils.flop_counter import FlopCounterMode

from timing import ROOT, Row, seconds
from timing.stock_qanet import in_stock_layers
from vqarc.config.params import SelectParams, WordParams
from vqarc.config.readers import ReaderParams, SpanParams, reader_params
from vqarc.context.examples import Examples, load_examples
from vqarc.context.padding import Contexts
from vqarc.context.select import select
from vqarc.context.tokenize import tokenize
from vqarc.context.vectors import WordVectors, write_vectors
from vqarc.hardware import devices
from vqarc.hardware.layers import Linear
from vqarc.io.focus import read_focus
from vqarc.io.paragraphs import load_paragraphs
from vqarc.models.encoder import compile_encoders
from vqarc.readers.batching import shuffled_batches
from vqarc.readers.predict import predict
from vqarc.readers.reader import Reader, Reading, Setup
from vqarc.records.question import Asked, Label
from vqarc.records.sentence import Sentence
from vqarc.text.answers import answer_key
from vqarc.text.words import split_words
from vqarc.training.model_folder import new_reader
from vqarc.training.trainer import commonest_answers, train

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


def ceiling() -> float:
    """GFLOP a second of the fastest float32 product here: torch's own, or oneDNN's."""
    square, layer = torch.randn(2048, 2048), Linear(2048, 2048)
    square, layer = square.to(devices.device()), layer.to(devices.device())
    with torch.inference_mode():
        fastest = min(seconds(lambda: square @ square, 5), seconds(lambda: layer(square), 5))
    return 2 * 2048**3 / 1e9 / fastest


def examples_of(vectors: WordVectors, lengths: Sequence[int]) -> tuple[Examples, dict[str, Label]]:
    """Contexts of up to so many words, made of several pictures' sentences, and their answers."""
    cases, contexts = real_cases(), []
    for at, words in enumerate(lengths):
        sentences = [s for _, own, _ in cases[at : at + 5] for s in own]
        limit = SelectParams(max_words=words - 1, by_question=False)
        contexts.append((cases[at][0], select("", sentences, [], [], limit)))
    answers = {asked.question_id: Label(answer) for asked, _, answer in cases}
    return load_examples(tokenize(contexts, vectors)), answers


def stock_reading(reader: Reader, examples: Examples, size: int) -> list[Reading]:
    ordered = sorted(examples, key=lambda example: example.length)
    with torch.inference_mode(), devices.mixed_precision():
        batches = batched(ordered, size, strict=False)
        found = [reading for batch in batches for reading in reader.eval().read(batch, 5)]
    return [reading for _, reading in sorted(zip((e.row for e in ordered), found, strict=True))]


def stock_training(reader: Reader, examples: Examples, labels: dict[str, Label], size: int) -> None:
    """Each step has as many examples as ours, and goes through the model `size` at a time."""
    ordered = sorted(examples, key=lambda example: example.length)
    optimizer = torch.optim.AdamW(reader.train().parameters(), fused=True)
    for step in batched(ordered, reader.setup.params.batch_size, strict=False):
        optimizer.zero_grad()
        for part in batched(step, size, strict=False):
            with devices.mixed_precision():
                loss = reader.loss(part, [labels[example.question_id].answer for example in part])
            loss.backward()
        optimizer.step()


def qanet(scratch: Path) -> Iterator[Row]:
    """The `paper` size, on contexts of 100 to 500 words. The baseline gets its best batch size."""
    vectors = random_vectors(scratch)
    reader = make_reader(SpanParams(size="paper", batch_size=128 if ON_GPU else 32), vectors)
    stock = in_stock_layers(reader)
    if ON_GPU:  # as in a long run; the warm-up pays for it
        compile_encoders(reader)
    count, sizes = (8192, (128, 512)) if ON_GPU else (32, (1, 2, 4, 8))
    examples, labels = examples_of(vectors, np.linspace(100, 500, count).astype(int).tolist())
    pairs = zip(predict(reader, examples), stock_reading(stock, examples, sizes[-1]), strict=True)
    agreeing = fmean([*ours.answers][:1] == [*theirs.answers][:1] for ours, theirs in pairs)
    if agreeing < 0.9:  # rounding breaks some ties of an untrained reader
        raise RuntimeError("the baseline does not give the same answers")
    with FlopCounterMode(display=False) as counter, sdpa_kernel(SDPBackend.MATH):
        stock_reading(stock, sample := examples[:: count // 8], 1)
    gflop = counter.get_total_flops() / 1e9 / len(sample)

    def learn() -> None:
        train(reader, examples, examples[:0], labels, uuid4().hex)

    for name, ours, theirs, passes in (
        (
            "inference",
            partial(predict, reader, examples),
            partial(stock_reading, stock, examples),
            1,
        ),
        ("training", learn, partial(stock_training, stock, examples, labels), 3),
    ):
        rate = count / seconds(ours, 3)
        best = min(sizes, key=lambda size, work=theirs: seconds(partial(work, size), 1, ON_GPU))
        yield Row(
            f"qanet_{name}", rate, count / seconds(partial(theirs, best), 3, False), "questions/s"
        )
        yield Row(f"qanet_{name}_of_ceiling", rate * gflop * passes, ceiling(), "GFLOP/s")


def batches(scratch: Path) -> Iterator[Row]:
    """Preparing the tensors of a training step, against what an H100 is meant to take."""
    vectors, cases = random_vectors(scratch), real_cases()
    answers = commonest_answers((answer for *_, answer in cases), answer_key, 5000)
    for words, wanted in ((128, 10_000), (500, 4000)):
        examples, truths = examples_of(vectors, [words] * 4096)
        for head in ("span", "open-ended"):
            params = reader_params({"head": head, "clues": True})
            reader = new_reader(Setup(params, vectors.table, answers, answer_key))

            def collate(own, reader=reader, truths=truths):
                return reader.collate(Contexts(own), [truths[e.question_id].targets for e in own])

            sampler = shuffled_batches(examples.lengths, params.batch_size, [0])
            loader = DataLoader(examples, batch_sampler=sampler, collate_fn=collate)
            rate = len(examples) / seconds(partial(deque, loader, 0))
            yield Row(f"batches_{head}_{words}", rate, wanted, "questions/s")
