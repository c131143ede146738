"""The rules of VQA, A-OKVQA and POPE, on cases worked out by hand."""

import json

import pytest

from vqarc.config.params import EvaluateParams
from vqarc.evaluation.metrics import score
from vqarc.evaluation.outcomes import Outcome
from vqarc.evaluation.results import write_results
from vqarc.io import schemas
from vqarc.records.question import Asked, Label
from vqarc.records.sentence import Sentence
from vqarc.text.answers import answer_key
from vqarc.text.choices import choice_in_reply
from vqarc.text.official import credit, vqa_normalise

VOTES = ["cat"] * 4 + ["two"] * 3 + ["t-shirt"] * 2 + ["dont know"]


@pytest.mark.parametrize(
    ("answer", "vqa", "aokvqa"),
    [
        ("The Cat.", 1, 1),
        ("cats", 0, 0),
        ("2", 0.9, 0),
        ("t shirt", 0.6, 0),
        ("t-shirt", 0.6, 2 / 3),
        ("don't know", 0.3, 0),
    ],
)
def test_soft_accuracy(answer, vqa, aokvqa):
    labels = [Label("cat", votes=VOTES, scoring=rule) for rule in ("vqa", "aokvqa")]
    assert [credit(answer, own, [], answer_key) for own in labels] == pytest.approx([vqa, aokvqa])


def test_vqas_punctuation():
    given = ["1,000.", "3.5", "red, white", "a/b", "7:30", "None"]
    assert list(map(vqa_normalise, given)) == ["1000", "3.5", "red white", "b", "7:30", "0"]


def test_soft_targets_follow_the_votes():
    shares = {"cat": 3 / 9, "two": 3 / 9, "t-shirt": 2 / 9, "dont know": 1 / 9}
    assert Label("cat", votes=VOTES).targets == pytest.approx(shares)


def outcome(number, label, answer, context="", paragraph="", **more):
    asked, read = Asked(str(number), "a.jpg", "Is there?", [], "test"), [Sentence(context)]
    return Outcome(
        0,
        asked,
        label,
        answer_key,
        read,
        [answer],
        [1],
        [],
        [],
        paragraph=[Sentence(paragraph)],
        **more,
    )


def written(folder, outcomes):
    metrics = score(outcomes, EvaluateParams()) | {"dataset": {"folds": 1}}
    write_results(folder, "reader", outcomes, metrics)
    return metrics


def test_popes_scores_and_answer_file(tmp_path):
    pairs = [
        ("yes", "Yes."),
        ("yes", "There is not. Yes"),
        ("yes", "No, sorry"),
        ("no", "yes"),
        ("no", "no"),
    ]
    outcomes = [outcome(0, Label(true, "random", scoring="pope"), said) for true, said in pairs]
    metrics = written(tmp_path, outcomes)
    names = ("accuracy", "precision", "recall", "f1", "yes_share")
    assert [metrics[name] for name in names] == [40, 50, 33.33, 40, 40]
    lines = (tmp_path / "submission/random.jsonl").read_text().splitlines()
    assert [json.loads(line)["answer"] for line in lines] == ["yes", "no", "no", "yes", "no"]


@pytest.mark.parametrize(
    ("rule", "content"),
    [("vqa", [{"question_id": 7, "answer": "2"}]), ("aokvqa", {"7": {"direct_answer": "two"}})],
)
def test_submissions(tmp_path, rule, content):
    written(tmp_path, [outcome(7, Label("cat", votes=VOTES, scoring=rule), "Two.")])
    assert json.loads((tmp_path / "submission/answers.json").read_text()) == content


def test_each_wrong_answer_says_where_it_was_lost(tmp_path):
    plain, factual = Label("cat"), Label("cat", fact_id="f")
    outcomes = [
        outcome(0, plain, "cat"),
        outcome(1, plain, "dog", context="a cat"),
        outcome(2, plain, "dog", paragraph="a cat"),
        outcome(3, factual, "dog", fact_ids=["f"]),
        outcome(4, factual, "dog"),
        outcome(5, plain, "dog"),
    ]
    written(tmp_path, outcomes)
    assert [row["lost"] for row in schemas.read_rows(tmp_path / "errors.parquet")] == [
        *("misread", "cut by selection", "cut by selection"),
        *("fact not retrieved", "not in the paragraph"),
    ]


@pytest.mark.parametrize(
    ("reply", "meant"),
    [
        ("B", "red hat"),
        ("Answer: A.", "a cat"),
        ("A red hat", "red hat"),
        ("I see cats", "a cat"),
        ("No", None),
    ],
)
def test_a_reply_names_a_choice_by_its_letter_or_its_words(reply, meant):
    assert choice_in_reply(reply, ["a cat", "red hat"]) == meant
