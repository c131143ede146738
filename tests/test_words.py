import pytest
from hypothesis import given
from hypothesis import strategies as st

from vqarc.text.answers import answer_key, exact_answer_key, mentions
from vqarc.text.questions import asking_fault, question_fault, question_word
from vqarc.text.words import split_words, word_spans

phrases = st.lists(st.sampled_from(["cat", "Red", "dishes", "7", "café", "кот"]), min_size=1).map(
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
        ("wine glasses", "wine glass"),
        *[(f"{word}s", word) for word in ("hoodie", "quiche", "flash drive", "smoothie")],
        ("12,000", "12000"),
        ("4.50", "4.5"),
        ("3.0", "three"),
        ("08:15", "8:15"),
        ("U.K.", "UK"),
        ("\u22122", "-2"),
        ("-$5", "$-5"),
        ("knives", "knife"),
    ],
)
def test_equal_answers(one, other):
    assert answer_key(one) == answer_key(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        *[("A+", "A-"), ("C++", "C#"), ("F#", "F"), ("£2", "$2"), ("<3", ">3"), ("6", "\u22126")],
        *[
            ("glass", "glasses"),
            ("vitamin A", "vitamin"),
            ("8 A", "8"),
            ("-$5", "$5"),
            ("1/2", "1:2"),
        ],
        ("007", "7"),
        ("3.5", "35"),
        ("A", "?"),
        ("1,000", "1"),
        ("猫", "犬"),
        ("-5", "5"),
    ],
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


def test_only_a_plainly_foreign_question_is_refused():
    for question in ("Wo ist der Hund?", "¿De qué color es el gato?", "这是什么", "Где кот?"):
        assert "English" in asking_fault(question)
    for question in ("Café open?", "Pizza or pasta?", "dog color?", "What does 出口 mean?"):
        assert asking_fault(question) is None
