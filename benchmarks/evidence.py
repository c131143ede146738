"""Is the evidence real? Remove each answer's top sentences, or as many random ones, and read again.

Run it in a finished project's folder: python path/to/evidence.py [READER]
Without READER, it checks the pretrained reader that `vqarc ask` uses by default.
"""

import random
import sys
from collections.abc import Sequence
from statistics import fmean

from vqarc.answering.trained import TrainedReader
from vqarc.config.readers import LlmParams
from vqarc.io import layout
from vqarc.io.contexts import StoredContexts
from vqarc.io.ingested import load_questions
from vqarc.readers.language_model import Case, LanguageModelReader
from vqarc.readers.reader import Reading
from vqarc.text.answers import answer_key

REMOVED = 2


def answers(readings: Sequence[Reading]) -> list[str]:
    return [answer_key(next(iter(reading.answers), "")) for reading in readings]


def without(case: Case, removed: Sequence[int]) -> Case:
    return case[0], [sentence for index, sentence in enumerate(case[1]) if index not in removed]


def main(run: str | None = None) -> None:
    reader = TrainedReader(run) if run else LanguageModelReader(LlmParams().model)
    chance, contexts = random.Random(0), StoredContexts(layout.contexts(0))
    cases = [(q, contexts[q.question_id]) for q in load_questions(0) if q.split == "test"]
    cases = [case for case in cases if len(case[1]) > REMOVED]
    cases = chance.sample(cases, min(len(cases), 2000 if run else 100))
    readings = reader.read(cases)
    removals = {
        "top": [
            sorted(range(len(r.attention)), key=r.attention.__getitem__)[-REMOVED:]
            for r in readings
        ],
        "random": [chance.sample(range(len(context)), REMOVED) for _, context in cases],
    }
    for name, removed in removals.items():
        after = answers(reader.read(list(map(without, cases, removed, strict=False))))
        changed = fmean(old != new for old, new in zip(answers(readings), after, strict=True))
        print(f"without {REMOVED} {name} sentences, {changed:.1%} of {len(cases)} answers change")


if __name__ == "__main__":
    main(*sys.argv[1:])
