from dataclasses import replace

import pandas as pd
import pytest

from vqarc.app.report.build import render_report
from vqarc.config.params import EvaluateParams
from vqarc.evaluation.baseline import guess_answers
from vqarc.evaluation.metrics import score, spread
from vqarc.evaluation.outcomes import Outcome
from vqarc.evaluation.recall import net_recall
from vqarc.evaluation.statistics import interval, p_value, resampled_means
from vqarc.records.question import Asked, Label
from vqarc.records.sentence import Sentence
from vqarc.text.answers import answer_key, exact_answer_key


def outcome(truth, answers, context="", fold=0, kind="what", key=answer_key):
    asked = Asked("0", f"{truth}.jpg", "What?", [], "test")
    sentences = [Sentence(context)]
    return Outcome(
        fold, asked, Label(truth, kind), key, sentences, answers, [], [], ["cat"], None, [], []
    )


def test_scores_worked_out_by_hand():
    outcomes = [
        outcome("cat", ["The cats"]),
        outcome("dog", ["cat", "emu", "dog"], "a dog"),
        outcome("emu", ["a", "b", "c", "emu"], kind="who"),
        outcome("cup, pen", [], kind="who"),
    ]
    metrics = score(outcomes, EvaluateParams())
    assert (metrics["top1"], metrics["top3"], metrics["question_only"]["top1"]) == (25, 50, 25)
    assert metrics["errors"] == {"answer_not_in_context": 50, "missed_by_reader": 25}
    assert [group["top1"] for group in metrics["by_type"].values()] == [50, 0]


def test_folds_weigh_the_same_whatever_their_size():
    outcomes = [outcome("cat", ["cat"]), *(outcome("dog", [], fold=1) for _ in range(3))]
    assert score(outcomes, EvaluateParams())["top1"] == 50


def test_an_exact_benchmark_tells_singular_from_plural_and_has_a_single_word_view():
    pairs = [("books", "book"), ("cup", "cup"), ("cup, pen", "pen,cup")]
    outcomes = [outcome(truth, [answer], key=exact_answer_key) for truth, answer in pairs]
    metrics = score(outcomes, EvaluateParams())
    assert (metrics["top1"], metrics["single_word"]["top1"]) == (66.67, 50)
    all_right = [outcome(truth, [truth], key=exact_answer_key) for truth, _ in pairs]
    assert spread([outcomes, all_right])["single_word_top1"]["each"] == [50, 100]


def test_the_captioners_reply_counts_for_the_choice_that_holds_it():
    asked = Asked("0", "a.jpg", "Where?", ["At home.", "In a park."], "test")
    chosen = replace(outcome("In a park.", []), asked=asked, direct_answer="Park")
    assert score([chosen], EvaluateParams())["captioner_asked_directly"] == 100


def resampled(values, repeats=1):
    rows = pd.DataFrame({"value": values, "image": range(len(values)), "fold": 0})
    return resampled_means(pd.concat([rows] * repeats), "value", EvaluateParams())


def test_repeating_an_images_questions_does_not_narrow_the_interval():
    once = interval(resampled([0, 1] * 50))
    assert once == pytest.approx({"low": 40.2, "high": 59.8}, abs=1.5)
    assert interval(resampled([0, 1] * 50, repeats=9)) == once


def test_the_paired_test():
    def p(gains):
        return p_value(resampled(gains))

    assert p([1] * 20 + [0] * 80) < 0.01
    assert p([1, -1] * 50) > 0.5 and p([0] * 100) == 1


def test_boilerplate_earns_no_net_recall():
    paragraphs = {name: [Sentence(f"A {name} on a table.")] for name in ("cat", "dog", "emu")}
    answers = [("cat", "cats"), ("dog", "table"), ("emu", "cat"), ("emu", "emu"), ("emu", "a, b")]
    assert net_recall(answers, paragraphs) == {"own": 75, "other": 37.5, "net": 37.5}


@pytest.mark.parametrize("choices", [[], ["2", "red"]])
def test_the_baseline_learns_from_the_question(choices):
    pairs = [("What color?", "red"), ("How many?", "2")] * 5
    questions = [Asked(str(i), "", text, choices, "train") for i, (text, _) in enumerate(pairs)]
    labels = {str(i): Label(answer) for i, (_, answer) in enumerate(pairs)}
    guesses = guess_answers(questions, labels, questions[:2], answer_key)
    assert [next(iter(guess)) for guess in guesses] == ["red", "2"]


def test_a_choice_is_scored_as_itself_and_any_accepted_answer_counts():
    chosen = outcome("Cats.", [])
    chosen.asked = replace(chosen.asked, choices=["Cats.", "A cat."])
    assert chosen.credit(["Cats."]) and not chosen.credit(["A cat."])
    listed = replace(outcome("sofa", []), label=Label("sofa", votes=["couch"]))
    assert listed.credit(["a couch"]) and not listed.credit(["bed"])


@pytest.mark.parametrize(("right", "verdict"), [(2, ": not significant"), (20, ": significant")])
def test_the_report_says_whether_a_lead_is_significant(right, verdict):
    outcomes = [outcome("cat", ["cat" if n < right else "dog"]) for n in range(40)]
    for number, own in enumerate(outcomes):
        own.asked, own.guesses = replace(own.asked, image=str(number)), ["dog"]
        own.probabilities = [0.5]
    metrics = score(outcomes, EvaluateParams()) | {"dataset": {"dataset": "folder", "folds": 1}}
    run = {"name": "span", "outcomes": outcomes, "metrics": metrics, "curves": []}
    report = render_report([run], dict.fromkeys(map(str, range(40))), [0], 5)
    assert f"{right * 2.5} points ahead of the question-only baseline{verdict}" in report


def test_the_report_shows_sentences_that_a_reader_did_not_weigh():
    context = [Sentence("A cat sleeps."), Sentence("It is a cat.", "focus", votes={"captioner": 1})]
    one = replace(outcome("cat", ["cat"]), context=context, probabilities=[0.9], attention=[1.0])
    dataset = {"dataset": "folder", "folds": 1, "comparable": False}
    metrics = score([one], EvaluateParams()) | {"dataset": dataset}
    run = {"name": "span", "outcomes": [one], "metrics": metrics, "curves": []}
    assert "It is a cat." in render_report([run], {one.asked.image: None}, [0], 5)
