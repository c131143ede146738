"""Reading with an instruction-tuned text model, so that `ask` works before anything is trained."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import batched
from typing import Any

import torch
from torch import Tensor

from vqarc.console import track
from vqarc.hardware import devices
from vqarc.io import hub
from vqarc.io.runner import Runner
from vqarc.readers.reader import Reading
from vqarc.records.question import Asked
from vqarc.records.sentence import Sentence
from vqarc.text.answers import answer_key, mentions
from vqarc.text.choices import restrict
from vqarc.text.questions import asks_for_presence
from vqarc.text.words import content_stems

DEFAULT_MODEL = "google/flan-t5-base"
_NO_ANSWER = "unanswerable"
_BEAMS, _BATCH = 4, 8
_LONGEST_ANSWER = 256  # tokens; a reply that has not ended by then is no answer
_TOKENS_AT_ONCE = 512  # of choices; each has a logit for every word of the vocabulary
# The model's vocabulary lacks these, and would read "<5" as "5".
_SPELT_OUT = str.maketrans({"<": "less than ", ">": "more than ", "\u2212": "-", "~": "about "})

type Case = tuple[Asked, Sequence[Sentence]]


class Seq2SeqReader:
    def __init__(self, model: str = DEFAULT_MODEL) -> None:
        self._runner = Runner(hub.find(model), "auto")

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
        spelt = [text.translate(_SPELT_OUT) for text in texts]
        return self._tokenizer(spelt, padding=True, return_tensors="pt").to(devices.device())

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
        ended = (output.sequences == self._tokenizer.eos_token_id).any(1)
        texts = [text if end else "" for text, end in zip(texts, ended.tolist(), strict=True)]
        beams = list(zip(texts, output.sequences_scores.float().exp().tolist(), strict=True))
        return [
            _merge([(_uncut(text, context), chance) for text, chance in own])
            for (_, context), own in zip(cases, batched(beams, _BEAMS, strict=True), strict=True)
        ]

    def _choose(self, case: Case) -> dict[str, float]:
        """Each choice's likelihood as the reply. The model never sees the list, nor its order."""
        asked = case[0]
        states: Tensor = self._model.get_encoder()(
            **self._encode([_prompt(case)])
        ).last_hidden_state
        replies = [_as_reply(choice) for choice in asked.choices]
        longest = self._encode(replies).input_ids.shape[1]
        # Each reply has a copy of the prompt's keys and values too.
        parts = batched(
            replies, max(_TOKENS_AT_ONCE // (longest + states.shape[1] // 8), 1), strict=False
        )
        chances = torch.cat([self._likelihoods(states, part) for part in parts]).softmax(0).tolist()
        return restrict(
            dict(zip(asked.choices, chances, strict=True)), asked.choices, asked.question
        )

    def _likelihoods(self, states: Tensor, texts: Sequence[str]) -> Tensor:
        replies = self._encode(texts)
        logits = self._model(
            encoder_outputs=(states.expand(len(texts), -1, -1),),
            labels=replies.input_ids,
            use_cache=False,
        ).logits
        likelihoods = logits.float().log_softmax(-1).gather(2, replies.input_ids[..., None])[..., 0]
        return (likelihoods * replies.attention_mask).sum(1)


def _as_reply(choice: str) -> str:
    """As the model would write it: "Red." as "red", but "B+" and "USA" as they are."""
    return re.sub(r"\b[A-Z](?=[a-z]|\s[a-z])", lambda capital: capital[0].lower(), choice).rstrip(
        "."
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
