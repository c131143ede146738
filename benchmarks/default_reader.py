"""Compare pretrained text readers for `vqarc ask` on a finished project's training questions.

Run it in a project's folder: python path/to/default_reader.py
"""

import random
import time
from collections.abc import Callable, Sequence

import torch
from transformers import AutoModelForQuestionAnswering, AutoTokenizer

from vqarc.hardware import devices
from vqarc.io import hub, layout
from vqarc.io.contexts import StoredContexts
from vqarc.io.ingested import load_labels, load_questions
from vqarc.io.runner import Runner
from vqarc.readers.language_model import Case, LanguageModelReader
from vqarc.text.answers import answer_key

QUESTIONS = 200
type Answering = Callable[[Sequence[Case]], list[str]]


def generative(name: str) -> Answering:
    reader = LanguageModelReader(name)
    return lambda cases: [next(iter(reading.answers), "") for reading in reader.read(cases)]


def extractive(name: str) -> Answering:
    runner = Runner(hub.find(name), "auto")
    model = runner.load(AutoModelForQuestionAnswering)
    tokenizer = AutoTokenizer.from_pretrained(runner.weights.folder)

    def answer(case: Case) -> str:
        asked, context = case
        paragraph = " ".join(f"{sentence.text.rstrip('.')}." for sentence in context)
        inputs = tokenizer(asked.question, paragraph, truncation=True, return_tensors="pt")
        output = model(inputs.input_ids.to(devices.device()))
        outside = torch.tensor([part != 1 for part in inputs.sequence_ids()])
        starts, ends = (
            logits[0].float().cpu().masked_fill(outside, -1e4).softmax(0)
            for logits in (output.start_logits, output.end_logits)
        )
        first, last = divmod(int(starts.outer(ends).triu().tril(12).argmax()), len(ends))
        return paragraph[inputs.token_to_chars(first).start : inputs.token_to_chars(last).end]

    return lambda cases: [answer(case) for case in cases]


def main() -> None:
    labels, contexts = load_labels(layout.LABELS, 0), StoredContexts(layout.contexts(0))
    training = [asked for asked in load_questions(0) if asked.split == "train"]
    cases = [(q, contexts[q.question_id]) for q in random.Random(0).sample(training, QUESTIONS)]
    truths = [answer_key(labels[asked.question_id].answer) for asked, _ in cases]
    for name, make in (
        ("distilbert/distilbert-base-cased-distilled-squad", extractive),
        ("google/flan-t5-small", generative),
        ("google/flan-t5-base", generative),
    ):
        answering = make(name)
        answering(cases[:1])
        start = time.perf_counter()
        answers = answering(cases)
        seconds = (time.perf_counter() - start) / QUESTIONS
        right = sum(
            answer_key(answer) == truth for answer, truth in zip(answers, truths, strict=True)
        )
        print(f"{name}: top-1 {100 * right / QUESTIONS:.1f}%, {seconds:.2f} s a question")


if __name__ == "__main__":
    main()
