import pytest
import safetensors.torch
import torch

from vqarc.config.params import RetrieveParams
from vqarc.io.facts import read_facts
from vqarc.records.fact import Fact, render
from vqarc.records.question import Asked, Label
from vqarc.records.sentence import Sentence
from vqarc.retrieval.dense_search import FEATURE_COUNT
from vqarc.retrieval.fitting import fit_retriever
from vqarc.retrieval.index import KnowledgeBase
from vqarc.retrieval.reranker import Reranker, Scorer, fit_reranker
from vqarc.retrieval.retrieval import Retrieval
from vqarc.retrieval.retriever import Retriever, query_terms
from vqarc.text.classifier import terms_of

TRIPLES = [
    ("a knife", "UsedFor", "cutting"),
    ("knife", "AtLocation", "kitchen"),
    ("spoon", "UsedFor", "stirring"),
    ("scissors", "UsedFor", "cutting"),
    ("tennis racket", "sold_by", "sports shops"),
]
BASE = KnowledgeBase([Fact(str(i), *triple, render(*triple)) for i, triple in enumerate(TRIPLES)])
PARAGRAPH = [Sentence("Two knives and a spoon beside a Tennis Racket.")]


def ranked(retriever, question, paragraph=PARAGRAPH, base=BASE, types=3):
    (predicted,) = retriever.query_types(base, [question], types)
    return list(retriever.rank(base, question, predicted, base.sightings(paragraph), 10))


@pytest.fixture(scope="module")
def fitted():
    asked = [("What is used for cutting?", "knife"), ("Where is this found?", "kitchen")] * 6
    asked.append(("Zebra zebra?", "stirring"))
    questions = [Asked(str(i), f"{i}.jpg", text, [], "train") for i, (text, _) in enumerate(asked)]
    labels = {str(i): Label(answer) for i, (_, answer) in enumerate(asked)}
    return fit_retriever(
        questions, labels, {q.image: PARAGRAPH for q in questions}, BASE, RetrieveParams()
    )


def test_only_facts_about_what_is_seen_come_back_best_first():
    found = ranked(Retriever(), "What can cut?")
    assert found[0] == 0 and set(found) == {0, 1, 2, 4}
    assert ranked(Retriever(), "What can cut?", []) == []


def test_a_query_type_limits_the_relation_and_the_kind_of_concept(fitted):
    retriever, _ = fitted
    assert ranked(retriever, "Where is this found?", [Sentence("knife", "object")], types=1) == [1]
    assert ranked(retriever, "Where is this found?", [Sentence("knife", "scene")], types=1) == []


def test_a_relation_that_the_classifier_never_saw_is_still_found(fitted):
    assert 4 in ranked(fitted[0], "Who sells the tennis racket?", types=1)


def test_training_questions_get_types_from_a_classifier_that_never_saw_them(fitted):
    retriever, held_out = fitted
    assert list(retriever.query_types(BASE, ["Zebra zebra?"], 1)[0]) == ["UsedFor|object|kb"]
    assert "UsedFor|object|kb" not in held_out["12"]


def test_facts_about_unseen_things_come_back_only_where_paragraphs_miss_things(fitted, tmp_path):
    question, spoon = "What is used for cutting?", [Sentence("A spoon.")]
    assert ranked(fitted[0], question, spoon) == [2]

    asked = [Asked(str(i), str(i), question, [], "train") for i in range(6)]
    labels = {q.image: Label("scissors", "", "3", "UsedFor|object|image") for q in asked}
    retriever, _ = fit_retriever(
        asked, labels, dict.fromkeys(labels, spoon), BASE, RetrieveParams()
    )
    retriever.save(tmp_path)
    assert set(ranked(Retriever.load(tmp_path), question, spoon)[:2]) == {0, 3}


def test_a_fact_is_reached_by_its_alias_too():
    base = KnowledgeBase([Fact("0", "cutter", "UsedFor", "cutting", "", subject_alias="knife")])
    assert base.leads_to(0, base.sightings(PARAGRAPH)) and not base.leads_to(0, [])


def test_the_classifier_hears_which_relations_fit_the_words():
    assert query_terms(BASE, "Which is in a kitchen?")[-1] == "fits atlocation 0.99"
    assert query_terms(BASE, "Zebra?") == terms_of("Zebra?")


def test_a_scorer_with_fewer_features_ignores_the_newer_ones(tmp_path):
    scorer, features = Scorer(), torch.randn(5, FEATURE_COUNT)
    Reranker("encoder", [], scorer).save(tmp_path)
    weights = scorer.state_dict()
    for name in ("mean", "spread", "straight.weight", "bent.0.weight"):
        weights[name] = weights[name][..., :31].contiguous()
    safetensors.torch.save_file(weights, tmp_path / "reranker.safetensors")
    expected = scorer(features * (torch.arange(FEATURE_COUNT) < 31)).detach()
    assert Reranker.load(tmp_path).scores(features.numpy()) == pytest.approx(expected, abs=1e-5)


def test_a_saved_retriever_ranks_the_same(fitted, tmp_path):
    fitted[0].save(tmp_path)
    loaded, question = Retriever.load(tmp_path), "What is used for stirring?"
    assert loaded.query_types(BASE, [question], 3) == fitted[0].query_types(BASE, [question], 3)
    assert ranked(loaded, question) == ranked(fitted[0], question)


def test_facts_from_a_text_file(tmp_path):
    (tmp_path / "kb.txt").write_text(
        "A spoon is made of steel.\n\nKnives must be sharpened.\nCats purr.\n"
    )
    base = KnowledgeBase(read_facts(tmp_path / "kb.txt"))
    assert ranked(Retriever(), "What must be sharpened?", base=base) == [1, 0]


def test_the_neural_ranker_grounds_by_meaning_and_survives_saving(tmp_path):
    shown = {"sofa": "couch", "television": "tv", "bicycle": "bike", "car": "automobile"}
    shown |= {"dog": "puppy", "cat": "kitten", "boat": "ship", "cup": "mug", "hat": "cap"}
    base = KnowledgeBase([Fact(name, name, "HasProperty", "useful", "") for name in shown])
    paragraphs = {name: [Sentence(f"There is a {other}.")] for name, other in shown.items()}
    asked = [Asked(name, name, "Which thing is useful?", [], "") for name in shown]
    labels = {name: Label(name, "", name, "HasProperty|object|image") for name in shown}
    params, training, test = RetrieveParams(ranker="neural"), asked[2:], asked[:2]
    retriever, held_out = fit_retriever(training, labels, paragraphs, base, params)
    linear = Retrieval(base, retriever, params)
    (undecided,) = linear.retrieve(test[:1], paragraphs)
    assert len(set(undecided.facts.values())) == 1  # by words alone, none of the things is seen

    retriever.save(tmp_path)
    fit_reranker(linear, training, labels, paragraphs, held_out).save(tmp_path)
    neural = Retrieval.load(tmp_path, base.facts, params)
    assert [next(iter(found.facts)) for found in neural.retrieve(test, paragraphs)] == [0, 1]
    (nothing_seen,) = neural.retrieve(test[:1], {})
    assert sum(nothing_seen.facts.values()) == pytest.approx(1)


def test_without_a_ranker_every_candidate_is_as_likely():
    retrieval = Retrieval(BASE, Retriever(), RetrieveParams(ranker="none"))
    (found,) = retrieval.retrieve([Asked("0", "a", "What can cut?", [], "")], {"a": PARAGRAPH})
    assert found.facts == dict.fromkeys([0, 1, 2, 4], 0.25)
