"""Fitting a retriever on one fold's training questions."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
from scipy.optimize import minimize

from vqarc.config.params import RetrieveParams
from vqarc.records.query_type import CONCEPT_KINDS, QueryType, QueryTypes
from vqarc.records.question import Asked, Label
from vqarc.records.sentence import Paragraphs
from vqarc.retrieval.index import KnowledgeBase, Sighting
from vqarc.retrieval.retriever import ALL_TYPES, Retriever, query_terms
from vqarc.text.answers import normalise
from vqarc.text.classifier import Classifier
from vqarc.text.words import content_stems

_QQ_STRENGTH = 10.0
_PULL_TO_DEFAULTS = 0.5  # with few questions, the ranker stays near its default weights


def fit_retriever(
    training: Sequence[Asked],
    labels: Mapping[str, Label],
    paragraphs: Paragraphs,
    base: KnowledgeBase,
    params: RetrieveParams,
) -> tuple[Retriever, dict[str, QueryTypes]]:
    """The retriever, and each training question's query types, predicted without seeing it."""
    seen = sightings_of(training, paragraphs, base)
    supports = find_supports(training, labels, seen, base)
    supported = [asked for asked in training if asked.question_id in supports]
    if not supported:
        return Retriever(), {}
    terms = {asked.question_id: query_terms(base, asked.question) for asked in supported}

    def fit_on(questions: Sequence[Asked]) -> Retriever:
        if not questions:
            return Retriever()
        types = [str(supports[asked.question_id].query_type) for asked in questions]
        inputs = [terms[asked.question_id] for asked in questions]
        return Retriever(Classifier.fit(inputs, types, _QQ_STRENGTH))

    # Cross-fitting: a classifier is nearly always right about its own training questions, and a
    # reader trained on such clean contexts would be unprepared for test ones.
    part_of = {image: i % params.cross_fit_parts for i, image in enumerate(seen)}
    held_out: dict[str, QueryTypes] = {}
    count = ALL_TYPES if params.ranker == "neural" else params.query_types
    for part in set(part_of.values()):
        inside = [asked for asked in training if part_of[asked.image] == part]
        others = fit_on([asked for asked in supported if part_of[asked.image] != part])
        types = others.query_types(base, [asked.question for asked in inside], count)
        held_out |= {asked.question_id: found for asked, found in zip(inside, types, strict=True)}

    retriever = fit_on(supported)
    positions = {fact.fact_id: position for position, fact in enumerate(base.facts)}
    # Only labelled facts can show that paragraphs miss things.
    retriever.looks_further = params.ranker != "none" and any(
        not base.leads_to(positions[str(supports[asked.question_id].fact_id)], seen[asked.image])
        for asked in supported
        if labels[asked.question_id].fact_id
    )
    lists = []
    for asked in supported:
        top = dict(islice(held_out[asked.question_id].items(), params.query_types))
        links, features = retriever.candidates(base, asked.question, top, seen[asked.image])
        right = links // 2 == positions[str(supports[asked.question_id].fact_id)]
        if right.any():
            lists.append((features, right))
    retriever.weights = _fit_ranker(lists, retriever.weights)
    return retriever, held_out


def sightings_of(
    questions: Sequence[Asked], paragraphs: Paragraphs, base: KnowledgeBase
) -> dict[str, dict[str, Sighting]]:
    images = dict.fromkeys(asked.image for asked in questions)
    return {image: base.sightings(paragraphs.get(image, [])) for image in images}


def find_supports(
    training: Sequence[Asked],
    labels: Mapping[str, Label],
    seen: Mapping[str, Mapping[str, Sighting]],
    base: KnowledgeBase,
) -> dict[str, Label]:
    """The labels of the questions that rest on a fact."""
    supports = {}
    for asked in training:
        label = labels[asked.question_id]
        if label.fact_id is None:
            label = _infer_support(asked.question, label, base, seen[asked.image])
        if label.query_type:
            supports[asked.question_id] = label
    return supports


def _infer_support(
    question: str, label: Label, base: KnowledgeBase, seen: Mapping[str, Sighting]
) -> Label:
    """Without a labelled fact, take the one that ends in the answer and best fits the question."""
    answer, stems = normalise(label.answer), content_stems(question)
    best, best_fit = label, 0.0
    for relation, links in base.links.get(answer, {}).items():
        for link in links if relation else ():
            fact = base.facts[link // 2]
            far_end = fact.subject if link % 2 else fact.object
            shared = len(stems & content_stems(far_end))
            if answer in seen and shared:
                concept, source = answer, "image"
            elif answer not in seen and normalise(far_end) in seen:
                concept, source = normalise(far_end), "kb"
            else:
                continue
            if (fit := 1 + len(stems & content_stems(fact.text))) > best_fit:
                kind = next(kind for kind in CONCEPT_KINDS if kind in seen[concept].kinds)
                query_type = str(QueryType(fact.relation, kind, source))
                best, best_fit = replace(label, fact_id=fact.fact_id, query_type=query_type), fit
    return best


def _fit_ranker(lists: list[tuple[np.ndarray, np.ndarray]], defaults: np.ndarray) -> np.ndarray:
    """Maximise the softmax probability of the right fact in each list of candidates."""
    if not lists:
        return defaults
    features = np.concatenate([rows for rows, _ in lists])
    right = np.concatenate([flags for _, flags in lists])
    sizes = np.array([len(flags) for _, flags in lists])
    starts = np.cumsum(sizes) - sizes

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = features @ weights
        odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes))
        total, of_right = (
            np.add.reduceat(odds, starts),
            np.add.reduceat(odds * right, starts) + 1e-300,
        )
        surplus = odds / np.repeat(total, sizes) - odds * right / np.repeat(of_right, sizes)
        drift = weights - defaults
        value = np.log(total / of_right).sum() + _PULL_TO_DEFAULTS * drift @ drift / 2
        return value, surplus @ features + _PULL_TO_DEFAULTS * drift

    return minimize(loss, defaults, jac=True, method="L-BFGS-B").x.round(4)
