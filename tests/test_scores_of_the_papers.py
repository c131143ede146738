"""WUPS, SQuAD's scores and the papers' tables."""

import pytest

from vqarc.app.report.tables import paper_tables
from vqarc.datasets.squad_scores import squad_scores
from vqarc.evaluation.wups import wups

# Wu-Palmer is 2 d / (2 d + a + b), for a common ancestor at depth d that is a and b steps away.
# In WordNet 3.0, carnivore is at depth 12, above feline > cat and canine > dog.
CAT_DOG = 2 * 12 / (2 * 12 + 2 + 2)
CAT_FELINE = 2 * 13 / (2 * 13 + 1)


@pytest.mark.parametrize(
    ("given", "true", "strict", "lenient"),
    [
        ("cat", "dog", CAT_DOG / 10, CAT_DOG),
        ("cat", "feline", CAT_FELINE, CAT_FELINE),
        ("couch", "sofa", 1, 1),
        ("Coffee table", "coffee_table", 1, 1),
        ("qwzx", "qwzx", 1, 1),
        ("qwzx", "cat", 0, 0),
        ("", "cat", 0, 0),
        ("dog, cat", "cat,dog", 1, 1),
        ("cat", "cat, dog, feline", CAT_DOG / 10 * CAT_FELINE, CAT_DOG * CAT_FELINE),
    ],
)
def test_wups_follows_its_definition(given, true, strict, lenient):
    for pair in ((given, true), (true, given)):
        assert [wups(*pair, limit) for limit in (0.9, 0)] == pytest.approx([strict, lenient])


def test_squad_takes_the_closest_accepted_answer():
    answers = ["The Denver Broncos!", "in 1876 AD", ""]
    accepted = [["Broncos", "denver broncos"], ["1876", "July"], ["x"]]
    assert squad_scores(answers, accepted) == {"exact_match": 33.33, "f1": 50.0}


def test_folds_are_printed_with_their_mean_and_the_baseline():
    def scores(top1):
        return {"top1": top1, "top3": top1 + 5, "question_only": {"top1": 1, "top3": 2}}

    metrics = scores(15) | {"by_fold": {"0": scores(10), "1": scores(20)}, "by_question_word": {}}
    lines = paper_tables({"span": metrics | {"dataset": {"comparable": False}}}).splitlines()
    assert lines[2] == "| span          | 10.00 / 15.00 | 20.00 / 25.00 | 15.00 / 20.00 |"
    assert lines[3].startswith("| question only | 1.00 / 2.00") and "not comparable" in lines[-1]
