"""The neural ranker: a small network over what `DenseSearch` finds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

from vqarc.io.files import read_json, write_json
from vqarc.records.fact import Fact
from vqarc.records.query_type import QueryType, QueryTypes
from vqarc.records.question import Asked, Label
from vqarc.records.sentence import Paragraphs
from vqarc.retrieval.dense_search import FEATURE_COUNT, Precedent
from vqarc.retrieval.fitting import find_supports, sightings_of
from vqarc.retrieval.retrieval import Retrieval
from vqarc.text.words import content_stems

SETTINGS, _WEIGHTS = "reranker.json", "reranker.safetensors"
_WIDTH, _EPOCHS, _LISTS_A_STEP, _FEWEST_STEPS = 64, 16, 32, 300
_NO_CHANCE = -1e4


class Scorer(nn.Module):
    mean: Tensor
    spread: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(FEATURE_COUNT))
        self.register_buffer("spread", torch.ones(FEATURE_COUNT))
        self.straight = nn.Linear(FEATURE_COUNT, 1)
        self.bent = nn.Sequential(nn.Linear(FEATURE_COUNT, _WIDTH), nn.SiLU(), nn.Linear(_WIDTH, 1))

    def forward(self, features: Tensor) -> Tensor:
        standard = (features - self.mean) / self.spread
        return (self.straight(standard) + self.bent(standard))[..., 0]


@dataclass
class Reranker:
    encoder: str  # the sentence encoder's name
    precedents: Sequence[Precedent]
    scorer: Scorer

    def scores(self, features: np.ndarray) -> np.ndarray:
        with torch.inference_mode():
            return self.scorer(torch.from_numpy(features)).double().numpy()

    def save(self, folder: Path) -> None:
        write_json(folder / SETTINGS, {"encoder": self.encoder, "precedents": self.precedents})
        (folder / _WEIGHTS).write_bytes(safetensors.torch.save(self.scorer.state_dict()))

    @classmethod
    def load(cls, folder: Path) -> Self:
        settings, scorer = read_json(folder / SETTINGS), Scorer()
        saved = safetensors.torch.load_file(folder / _WEIGHTS)
        unused = (0, FEATURE_COUNT - len(saved["mean"]))  # features that are newer than the scorer
        for name in ("mean", "spread", "straight.weight", "bent.0.weight"):
            saved[name] = nn.functional.pad(saved[name], unused, value=name == "spread")
        scorer.load_state_dict(saved)
        return cls(settings["encoder"], [Precedent(*p) for p in settings["precedents"]], scorer)


def fit_reranker(
    retrieval: Retrieval,
    training: Sequence[Asked],
    labels: Mapping[str, Label],
    paragraphs: Paragraphs,
    held_out: Mapping[str, QueryTypes],
) -> Reranker | None:
    """None if no training question's supporting fact can be found."""
    base = retrieval.base
    supports = find_supports(training, labels, sightings_of(training, paragraphs, base), base)
    supported = [asked for asked in training if asked.question_id in supports]
    if not supported:
        return None
    positions = {fact.fact_id: position for position, fact in enumerate(base.facts)}
    precedents = []
    for asked in supported:
        label = supports[asked.question_id]
        fact = base.facts[positions[str(label.fact_id)]]
        texts = [sentence.text for sentence in paragraphs.get(asked.image, [])]
        seen = _object_is_seen(fact, label)
        precedents.append(
            Precedent(asked.image, asked.question, texts, str(label.query_type), fact.fact_id, seen)
        )

    reranker = Reranker(retrieval.params.encoder, precedents, Scorer())
    retrieval = replace(retrieval, reranker=reranker)
    found = retrieval.search.search(retrieval.queries(supported, paragraphs, held_out))
    lists = []
    for asked, past, (links, features, _) in zip(supported, precedents, found, strict=True):
        is_labelled = links // 2 == positions[past.fact_id]
        answers = retrieval.search.end_in(links, labels[asked.question_id].answer)
        if is_labelled.any():
            lists.append((features, np.column_stack([is_labelled, is_labelled | answers])))
    return replace(reranker, scorer=_fit_scorer(lists)) if lists else None


def _object_is_seen(fact: Fact, label: Label) -> bool:
    answer = content_stems(label.answer)
    subject, target = (len(answer ^ content_stems(end)) for end in (fact.subject, fact.object))
    return (target < subject) == (QueryType.parse(str(label.query_type)).answer_source == "image")


def _fit_scorer(lists: Sequence[tuple[np.ndarray, np.ndarray]]) -> Scorer:
    """Maximise the probability of each list's labelled fact, and of any that has its answer."""

    def padded(arrays: list[np.ndarray]) -> Tensor:
        return nn.utils.rnn.pad_sequence(list(map(torch.from_numpy, arrays)), batch_first=True)

    features, right = padded([rows for rows, _ in lists]), padded([flags for _, flags in lists])
    real = padded([np.ones(len(flags), bool) for _, flags in lists])
    torch.manual_seed(0)
    scorer = Scorer()
    scorer.mean, scorer.spread = features[real].mean(0), features[real].std(0, correction=0) + 0.01
    steps = max(_EPOCHS * len(lists) // _LISTS_A_STEP, _FEWEST_STEPS)
    optimizer = torch.optim.AdamW(scorer.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.01, total_steps=steps)
    for rows in torch.randint(len(lists), (steps, _LISTS_A_STEP)):
        logs = scorer(features[rows]).masked_fill(~real[rows], _NO_CHANCE).log_softmax(1)
        optimizer.zero_grad()
        (-logs[..., None].masked_fill(~right[rows], _NO_CHANCE).logsumexp(1).mean()).backward()
        optimizer.step()
        schedule.step()
    return scorer
