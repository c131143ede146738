"""Is the evidence real? Remove each answer's cited sentences, or as many others, and read again.

Run it in a finished project's folder: python path/to/evidence.py [READER]
Without READER, it checks the shipped reader, with the project's focus and without.
"""

import random
import sys
from collections.abc import Sequence
from statistics import fmean

from vqarc.answering.evidence import cite
from vqarc.answering.trained import TrainedReader
from vqarc.io import layout
from vqarc.io.contexts import StoredContexts
from vqarc.io.ingested import load_questions
from vqarc.readers.language_model import Case
from vqarc.readers.reader import Reading
from vqarc.text.answers import answer_key

MOST_QUESTIONS = 2000


def first(reading: Reading) -> str:
    return next(iter(reading.answers), "")


def check(name: str, reader: TrainedReader, cases: Sequence[Case]) -> None:
    chance, before = random.Random(0), []
    trials: dict[str, list[Case]] = {"the cited sentences": [], "as many others": []}
    for (asked, context), reading in zip(cases, reader.read(cases), strict=True):
        texts = {sentence.text for sentence in context}
        cited = texts & {e.text for e in cite(asked, first(reading), context, reading.attention)}
        if 0 < len(cited) <= len(texts) / 2:
            before.append(answer_key(first(reading)))
            others = chance.sample(sorted(texts - cited), len(cited))
            for trial, removed in zip(trials.values(), (cited, others), strict=True):
                trial.append((asked, [s for s in context if s.text not in removed]))
    for removed, trial in trials.items():
        after = [answer_key(first(reading)) for reading in reader.read(trial)]
        changed = fmean(old != new for old, new in zip(before, after, strict=True))
        print(f"{name}: without {removed}, {changed:.1%} of {len(before)} answers change")


def main(run: str | None = None) -> None:
    reader, contexts = TrainedReader(run), StoredContexts(layout.contexts(0))
    questions = [asked for asked in load_questions(0) if asked.split == "test"]
    questions = random.Random(0).sample(questions, min(len(questions), MOST_QUESTIONS))
    cases = [(asked, contexts[asked.question_id]) for asked in questions]
    check(run or "with focus", reader, cases)
    if not run:
        unfocused = [(asked, [s for s in own if s.kind != "focus"]) for asked, own in cases]
        check("without focus", reader, unfocused)


if __name__ == "__main__":
    main(*sys.argv[1:])
