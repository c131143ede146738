"""An encoder-decoder such as flan-t5, which can weigh several answers."""

import json
import re
from collections.abc import Sequence
from functools import cached_property, partial
from itertools import batched
from typing import Any

import torch
from torch import Tensor

from vqarc.hardware import devices
from vqarc.io import hub, store
from vqarc.io.runner import Runner

_BEAMS, _BATCH = 4, 8
_LONGEST_ANSWER = 256  # tokens; a reply that has not ended by then is no answer
_TOKENS_AT_ONCE = 512  # of choices; each has a logit for every word of the vocabulary
# The model's vocabulary lacks these, and would read "<5" as "5".
_SPELT_OUT = str.maketrans({"<": "less than ", ">": "more than ", "\u2212": "-", "~": "about "})


class Seq2Seq:
    def __init__(self, model: str) -> None:
        self._runner = Runner(hub.find(model), "auto")

    @cached_property
    def network(self) -> Any:
        from transformers import AutoModelForSeq2SeqLM

        return self._runner.load(AutoModelForSeq2SeqLM)

    @cached_property
    def _tokenizer(self) -> Any:
        from transformers import AutoTokenizer

        return AutoTokenizer.from_pretrained(self._runner.weights.folder, trust_remote_code=False)

    def answer(
        self, prompts: Sequence[str], choices: Sequence[Sequence[str]]
    ) -> list[dict[str, float]]:
        """For each prompt, its choices or else the likeliest replies, with their probabilities."""
        settings = ["seq2seq", self._runner.provenance, _BEAMS, _LONGEST_ANSWER, _SPELT_OUT]
        spelt = [[_as_reply(choice) for choice in own] for own in choices]
        keys = [[*settings, prompt, own] for prompt, own in zip(prompts, spelt, strict=True)]
        found = {}
        for at in filter(spelt.__getitem__, range(len(prompts))):
            chances = store.remember_json(keys[at], partial(self._choose, prompts[at], spelt[at]))
            found[at] = dict(zip(choices[at], chances, strict=True))
        unchosen = sorted(set(range(len(prompts))) - set(found), key=lambda at: len(prompts[at]))
        for batch in batched(unchosen, _BATCH, strict=False):
            own_keys, own = [keys[at] for at in batch], [prompts[at] for at in batch]
            entries = store.remember_many(own_keys, own, self._generate)
            found.update(zip(batch, map(json.loads, entries), strict=True))
        return [found[at] for at in range(len(prompts))]

    def _encode(self, texts: Sequence[str]) -> Any:
        spelt = [text.translate(_SPELT_OUT) for text in texts]
        return self._tokenizer(spelt, padding=True, return_tensors="pt").to(devices.device())

    @torch.inference_mode()
    def _generate(self, prompts: Sequence[str]) -> list[bytes]:
        output = self.network.generate(
            **self._encode(prompts),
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
        groups = batched(beams, _BEAMS, strict=True)  # of equal texts, the likeliest is kept
        return [json.dumps(dict(reversed(own))).encode() for own in groups]

    @torch.inference_mode()
    def _choose(self, prompt: str, replies: Sequence[str]) -> list[float]:
        """Each choice's likelihood as the reply. The model never sees the list, nor its order."""
        states: Tensor = self.network.get_encoder()(**self._encode([prompt])).last_hidden_state
        longest = self._encode(replies).input_ids.shape[1]
        # Each reply has a copy of the prompt's keys and values too.
        parts = batched(
            replies, max(_TOKENS_AT_ONCE // (longest + states.shape[1] // 8), 1), strict=False
        )
        return torch.cat([self._likelihoods(states, part) for part in parts]).softmax(0).tolist()

    def _likelihoods(self, states: Tensor, texts: Sequence[str]) -> Tensor:
        replies = self._encode(texts)
        logits = self.network(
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
