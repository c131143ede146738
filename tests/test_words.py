import pytest
from hypothesis import given
from hypothesis import strategies as st

from vqarc.text.questions import question_fault, question_word
from vqarc.text.words import answer_key, exact_answer_key, mentions, split_words, word_spans

phrases = st.lists(st.sampled_from(["cat", "Red", "glasses", "7", "café", "кот"]), min_size=1).map(
    " ".join
)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("The Cats.", "cat"),
        ("two", "2"),
        ("garbage_bin", "garbage bins"),
        ("people", "a person"),
        ("book, papers", "paper,book"),
        *[(f"{word}s", word) for word in ("tie", "glove", "microwave", "horse", "vase", "cookie")],
        ("buses", "bus"),
        ("glasses", "glass"),
        ("knives", "knife"),
    ],
)
def test_equal_answers(one, other):
    assert answer_key(one) == answer_key(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [("007", "7"), ("3.5", "35"), ("A", "?"), ("1,000", "1"), ("猫", "犬"), ("-5", "5")],
)
def test_different_answers(one, other):
    assert answer_key(one) != answer_key(other)


def test_exact_answers_keep_number_but_not_order():
    assert exact_answer_key("book") != exact_answer_key("books")
    assert exact_answer_key("tape_dispenser, book") == exact_answer_key("book,tape dispenser")


@given(phrases)
def test_case_articles_and_full_stops_never_matter(phrase):
    assert answer_key(f"The {phrase.upper()}.") == answer_key(phrase)


@given(st.text())
def test_offsets_cut_out_the_words(text):
    assert [text[start:end] for start, end in word_spans(text)] == split_words(text)


def test_a_mention_is_made_of_whole_words():
    assert mentions("There are two Cats here.", "cat")
    assert not mentions("A category.", "cat")


def test_question_limits_and_types():
    assert "no words" in question_fault(" ? ")
    assert "limit of 200 words" in question_fault("why " * 201)
    assert question_fault("Где кот?") is None
    assert question_word("In which room is it?") == "which"
