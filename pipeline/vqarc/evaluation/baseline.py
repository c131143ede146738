"""The question-only baseline: what can be answered without looking at the picture."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from vqarc.records.question import Asked, Label
from vqarc.text.choices import restrict
from vqarc.text.classifier import Classifier, terms_of
from vqarc.text.questions import question_word

_STRENGTH = 5.0
_MOST_CLASSES = 1000  # rarer answers are never its best guess, and each one costs time
_MOST_QUESTIONS = 100_000  # fitting holds a number for each question and class


def guess_answers(
    training: Sequence[Asked],
    labels: Mapping[str, Label],
    test: Sequence[Asked],
    key: Callable[[str], str],
) -> list[dict[str, float]]:
    """Three guesses for each test question. With nothing to learn from, it says yes."""
    if not training:
        return [restrict({"yes": 1}, q.choices, q.question) or {"yes": 1.0} for q in test]
    training = training[:: math.ceil(len(training) / _MOST_QUESTIONS)]
    answers = [labels[asked.question_id].answer for asked in training]
    if all(asked.choices for asked in [*training, *test]):
        return _judge_choices(training, answers, test)

    counts = Counter(map(key, answers)).most_common(_MOST_CLASSES)
    classes = {name for name, count in counts if count > 1 or len(training) < 1000} or {
        counts[0][0]
    }
    spellings = {key(answer): answer for answer, _ in reversed(Counter(answers).most_common())}
    pairs = [(q, key(a)) for q, a in zip(training, answers, strict=True) if key(a) in classes]
    classifier = Classifier.fit(
        [terms_of(asked.question) for asked, _ in pairs],
        [spellings[name] for _, name in pairs],
        _STRENGTH,
    )
    count = len(classes) if any(asked.choices for asked in test) else 3
    guesses = classifier.likeliest([terms_of(asked.question) for asked in test], count)
    return [
        restrict(guess, asked.choices, asked.question)
        if asked.choices
        else dict(list(guess.items())[:3])
        for asked, guess in zip(test, guesses, strict=True)
    ]


def _judge_choices(
    training: Sequence[Asked],
    answers: Sequence[str],
    test: Sequence[Asked],
) -> list[dict[str, float]]:
    def terms(asked: Asked, choice: str) -> list[str]:
        own, opening = terms_of(choice), question_word(asked.question)
        return own + [f"{opening}: {term}" for term in own]

    inputs = [terms(asked, choice) for asked in training for choice in asked.choices]
    verdicts = [
        "right" if choice == answer else "wrong"
        for asked, answer in zip(training, answers, strict=True)
        for choice in asked.choices
    ]
    classifier = Classifier.fit(inputs, verdicts, strength=1.0)
    guesses = []
    for asked in test:
        chances = classifier.probabilities([terms(asked, choice) for choice in asked.choices])
        right = chances[:, classifier.labels.index("right")].tolist()
        guesses.append(
            restrict(dict(zip(asked.choices, right, strict=True)), asked.choices, asked.question)
        )
    return guesses
