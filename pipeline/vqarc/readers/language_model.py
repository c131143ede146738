"""Reading with a language model, shown similar training questions first (PICa's method)."""

import math
import re
from collections.abc import Sequence
from functools import cached_property
from itertools import batched
from typing import NamedTuple

from vqarc.console import track
from vqarc.io import hub
from vqarc.io.chat import Chat, LocalChat, Message
from vqarc.io.files import read_json
from vqarc.readers.reader import Reading
from vqarc.readers.seq2seq import Seq2Seq
from vqarc.records.question import Asked
from vqarc.records.sentence import Sentence
from vqarc.text.answers import answer_key, mentions
from vqarc.text.choices import choice_in_reply, lettered, restrict
from vqarc.text.subjects import subject_of
from vqarc.text.synonyms import stems_with_synonyms
from vqarc.text.words import content_stems

_NO_ANSWER = "unanswerable"
# Small chat models wrap a yes or a count in a sentence, however they are asked.
_SENTENCE = re.compile(r"^(yes|no)[,.].*|^there (?:is|are) (\d+) .*", re.IGNORECASE)
_READ_TOGETHER = 256
_CHAT_TOKENS = 64

type Case = tuple[Asked, Sequence[Sentence]]


class Shot(NamedTuple):
    """A training question, as an example."""

    context: str
    question: str
    answer: str


class LanguageModelReader:
    def __init__(self, model: str, url: str | None = None) -> None:
        self._name, self._url = model, url

    @cached_property
    def _model(self) -> Chat | Seq2Seq:
        if self._url:
            from vqarc.io.server import ServerChat

            return ServerChat(self._name, self._url)
        if read_json(hub.find(self._name).folder / "config.json").get("is_encoder_decoder"):
            return Seq2Seq(self._name)
        return LocalChat(self._name, "auto", sees=False)

    def read(self, cases: Sequence[Case], shots: Sequence[Sequence[Shot]] = ()) -> list[Reading]:
        """`shots` has each case's examples."""
        groups = list(
            batched(
                zip(cases, shots or [()] * len(cases), strict=True), _READ_TOGETHER, strict=False
            )
        )
        readings = []
        for group in track(groups, "Reading") if len(groups) > 1 else groups:
            for ((asked, context), _), offered in zip(group, self._offers(group), strict=True):
                if asked.choices:
                    answers = restrict(offered, asked.choices, asked.question)
                else:
                    answers = _merge([(_uncut(text, context), p) for text, p in offered.items()])
                readings.append(Reading(answers, _attention((asked, context), answers)))
        return readings

    def _offers(self, group: Sequence[tuple[Case, Sequence[Shot]]]) -> list[dict[str, float]]:
        """Replies, or choices, with their probabilities."""
        choices = [asked.choices for (asked, _), _ in group]
        if isinstance(self._model, Seq2Seq):
            return self._model.answer([_seq2seq_prompt(*own) for own in group], choices)
        messages = [Message(_chat_prompt(*own), _CHAT_TOKENS) for own in group]
        offers = []
        for own, (text, logs, finished) in zip(
            choices, self._model.complete(messages), strict=True
        ):
            line, _, rest = re.sub(r'[*"`]|^\s*Answer:', "", text).strip().partition("\n")
            line = _SENTENCE.sub(lambda found: found[1] or found[2], line) if not own else line
            answer = choice_in_reply(line, own) if own else line if finished or rest else None
            offers.append({answer: math.exp(sum(logs))} if answer else {})
        return offers


def as_paragraph(context: Sequence[Sentence]) -> str:
    return " ".join(f"{sentence.text.rstrip('.')}." for sentence in context)


def _chat_prompt(case: Case, shots: Sequence[Shot]) -> str:
    asked, context = case
    wanted = "the letter of the best choice" if asked.choices else "a single word or short phrase"
    turn = "Context: {}\nQuestion: {}\nAnswer: {}".format
    question = f"{asked.question}\n{lettered(asked.choices)}".strip()
    turns = [*(turn(*shot) for shot in shots), turn(as_paragraph(context), question, "").strip()]
    task = f"Each context describes a picture. Answer the last question with {wanted} only."
    return "\n\n".join([task, *turns])


def _seq2seq_prompt(case: Case, shots: Sequence[Shot]) -> str:
    asked, context = case
    turns = [f"{_instruction(shot.context, shot.question)}\n{shot.answer}" for shot in shots]
    return "\n\n".join([*turns, _instruction(as_paragraph(context), asked.question)])


def _instruction(paragraph: str, question: str) -> str:
    # Offered a way out, the model takes it whenever it has to notice an absence.
    if subject_of(question).kind == "presence":
        return f"{paragraph}\n\n{question} Answer yes or no."
    if question.lower().startswith("how many"):  # it does not take "a cat" for a count
        paragraph = re.sub(r"\bThere is an? ", "There is one ", paragraph)
    return (
        f"Read this and answer the question. If the question is unanswerable, say"
        f' "{_NO_ANSWER}".\n\n{paragraph}\n\n{question}'
    )


def _uncut(answer: str, context: Sequence[Sentence]) -> str:
    """The model may stop inside a code such as QX-44-ZT, or a time or a date."""
    if not re.search(r"\d", answer):
        return answer
    pattern = rf"(?<![\w.,])(?:\w+[-/:])*{re.escape(answer.rstrip('.'))}(?:[-/:.]\w+)*(?!\w)"
    found = [match for sentence in context for match in re.findall(pattern, sentence.text)]
    return min(found, key=len, default=answer)


def _merge(beams: Sequence[tuple[str, float]]) -> dict[str, float]:
    """Spellings of one answer add up. What "unanswerable" takes is lost to the others."""
    spellings: dict[str, str] = {}
    chances: dict[str, float] = {}
    for text, chance in sorted(beams, key=lambda beam: -beam[1]):
        if key := answer_key(text):
            spelling = spellings.setdefault(key, text.strip().rstrip("."))
            chances[spelling] = chances.get(spelling, 0) + chance
    chances.pop(spellings.get(_NO_ANSWER, ""), None)
    return dict(sorted(chances.items(), key=lambda item: -item[1]))


def _attention(case: Case, answers: dict[str, float]) -> list[float]:
    """The sentences that hold the answer weigh most, then those that share the question's words."""
    asked, context = case
    answer = next(iter(answers), "")
    wanted = stems_with_synonyms(f"{asked.question} {answer}")
    weights = [
        (3 if mentions(sentence.text, answer) else 1)
        * 3 ** len(wanted & content_stems(sentence.text))
        - 1
        for sentence in context
    ]
    return [weight / max(sum(weights), 1) for weight in weights]
