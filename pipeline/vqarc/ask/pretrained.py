"""Reading with an instruction-tuned text model, so that `ask` works before anything is trained."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import torch
from torch import Tensor

from vqarc.core import hardware, hub
from vqarc.core.console import track
from vqarc.core.folds import Asked
from vqarc.core.sentence import Sentence
from vqarc.readers.reader import Reading
from vqarc.text.choices import restrict
from vqarc.text.questions import asks_for_presence
from vqarc.text.words import answer_key, content_stems, mentions

DEFAULT_MODEL = "google/flan-t5-base"
_NO_ANSWER = "unanswerable"
_BEAMS, _LONGEST_ANSWER, _BATCH = 4, 12, 8

Case = tuple[Asked, Sequence[Sentence]]


class PretrainedReader:
    def __init__(self, model: str = DEFAULT_MODEL) -> None:
        self._runner = hardware.Runner(hub.find(model), "auto")

    @cached_property
    def _model(self) -> Any:
        from transformers import AutoModelForSeq2SeqLM

        return self._runner.load(AutoModelForSeq2SeqLM)

    @cached_property
    def _tokenizer(self) -> Any:
        from transformers import AutoTokenizer

        return AutoTokenizer.from_pretrained(self._runner.weights.folder, trust_remote_code=False)

    @torch.inference_mode()
    def read(self, cases: Sequence[Case]) -> list[Reading]:
        answers = {i: self._choose(case) for i, case in enumerate(cases) if case[0].choices}
        unchosen = sorted(
            set(range(len(cases))) - set(answers), key=lambda i: len(_prompt(cases[i]))
        )
        batches = [unchosen[start : start + _BATCH] for start in range(0, len(unchosen), _BATCH)]
        for batch in track(batches, "Reading") if len(batches) > 1 else batches:
            answers.update(zip(batch, self._generate([cases[i] for i in batch]), strict=True))
        return [Reading(answers[i], _attention(case, answers[i])) for i, case in enumerate(cases)]

    def _encode(self, texts: Sequence[str]) -> Any:
        return self._tokenizer(list(texts), padding=True, return_tensors="pt").to(hardware.device())

    def _generate(self, cases: Sequence[Case]) -> list[dict[str, float]]:
        output = self._model.generate(
            **self._encode([_prompt(case) for case in cases]),
            num_beams=_BEAMS,
            num_return_sequences=_BEAMS,
            max_new_tokens=_LONGEST_ANSWER,
            length_penalty=0.0,  # so that a beam's score is its log probability
            return_dict_in_generate=True,
            output_scores=True,
        )
        texts = self._tokenizer.batch_decode(output.sequences, skip_special_tokens=True)
        beams = list(zip(texts, output.sequences_scores.float().exp().tolist(), strict=True))
        return [_merge(beams[start : start + _BEAMS]) for start in range(0, len(beams), _BEAMS)]

    def _choose(self, case: Case) -> dict[str, float]:
        """Each choice's likelihood as the reply. The model never sees the list, nor its order."""
        asked = case[0]
        states: Tensor = self._model.get_encoder()(
            **self._encode([_prompt(case)])
        ).last_hidden_state
        replies = self._encode([choice.lower().rstrip(".") for choice in asked.choices])
        logits = self._model(
            encoder_outputs=(states.expand(len(asked.choices), -1, -1),), labels=replies.input_ids
        ).logits
        likelihoods = logits.float().log_softmax(-1).gather(2, replies.input_ids[..., None])[..., 0]
        chances = (likelihoods * replies.attention_mask).sum(1).softmax(0).tolist()
        return restrict(
            dict(zip(asked.choices, chances, strict=True)), asked.choices, asked.question
        )


def _prompt(case: Case) -> str:
    asked, context = case
    paragraph = " ".join(f"{sentence.text.rstrip('.')}." for sentence in context)
    # Offered a way out, the model takes it whenever it has to notice an absence.
    if asks_for_presence(asked.question):
        return f"{paragraph}\n\n{asked.question} Answer yes or no."
    if asked.question.lower().startswith("how many"):  # it does not take "a cat" for a count
        paragraph = re.sub(r"\bThere is an? ", "There is one ", paragraph)
    return (
        f"Read this and answer the question. If the question is unanswerable, say"
        f' "{_NO_ANSWER}".\n\n{paragraph}\n\n{asked.question}'
    )


def _merge(beams: Sequence[tuple[str, float]]) -> dict[str, float]:
    """Spellings of one answer add up. What "unanswerable" takes is lost to the others."""
    spellings: dict[str, str] = {}
    chances: dict[str, float] = {}
    for text, chance in beams:
        if key := answer_key(text):
            spelling = spellings.setdefault(key, text.strip().rstrip("."))
            chances[spelling] = chances.get(spelling, 0) + chance
    chances.pop(spellings.get(_NO_ANSWER, ""), None)
    return dict(sorted(chances.items(), key=lambda item: -item[1]))


def _attention(case: Case, answers: dict[str, float]) -> list[float]:
    """The sentences that hold the answer weigh most, then those that share the question's words."""
    asked, context = case
    answer = next(iter(answers), "")
    wanted = content_stems(f"{asked.question} {answer}")
    weights = [
        (3 if mentions(sentence.text, answer) else 1)
        * 3 ** len(wanted & content_stems(sentence.text))
        - 1
        for sentence in context
    ]
    return [weight / max(sum(weights), 1) for weight in weights]
