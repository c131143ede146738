"""From a reading to an answer: evidence, notes, premises and statements. No model is loaded."""

import pandas as pd
import pytest

from vqarc.answering import premises
from vqarc.answering.conclusion import if_likely, if_supported, rests_on_a_fact
from vqarc.captioning.statements import statement
from vqarc.errors import UserError
from vqarc.evaluation.statistics import calibration_error
from vqarc.io.focus import Focus, read_focus, write_focus
from vqarc.readers.reader import Reading
from vqarc.records.question import Asked
from vqarc.records.sentence import Sentence

BOX = (1, 2, 30, 40)
UMBRELLA = Sentence("There is an umbrella.", "object", 0.9, BOX)


def asked(question, choices=()):
    return Asked("0", "", question, list(choices), "")


def reply(text, answer, **votes):
    return Sentence(text, "focus", votes.get("captioner"), BOX, None, answer, votes)


def conclude(question, answers, *context, choices=(), rule=if_likely):
    weights = [1.0 for sentence in context if not sentence.votes]
    return rule(asked(question, choices), context, Reading(answers, weights))


def test_a_reply_names_the_witnesses_that_back_it():
    red = reply("The umbrella is red.", "red", captioner=0.5, matcher=0.25)
    pink = reply("The umbrella is pink.", "pink", captioner=0.125, matcher=0.75)
    alone = conclude(
        "What color is the umbrella?", {"red": 0.6}, Sentence("A bus is red."), red, pink
    )
    assert [(e.text, e.box, e.witnesses) for e in alone.evidence] == [
        (red.text, BOX, ["captioner"])
    ]
    assert "only the captioner's word" in alone.note
    other = conclude("What color is the umbrella?", {"pink": 0.6}, UMBRELLA, red, pink)
    assert (other.evidence[0].witnesses, other.note) == (["matcher"], None)


def test_an_unlikely_answer_is_withheld_unless_it_is_a_choice():
    answer = conclude("Who is it?", {"man": 0.04}, UMBRELLA)
    assert (answer.answer, answer.alternatives[0].answer) == (None, "man") and answer.note
    chosen = conclude("Who is it?", {"a": 0.04, "b": 0.03}, UMBRELLA, choices=["a", "b"])
    assert (chosen.answer, chosen.evidence) == ("a", []) and "guess" in chosen.note


@pytest.mark.parametrize(
    ("question", "texts", "expected"),
    [
        ("What number is on the bus?", ["Route 96", "CITY"], "96"),
        ("What does the street sign say?", ["NO PARKING"], "NO PARKING"),
        ("What is written on the wall?", ["Open"], "Open"),
        ("What number is on the bus?", ["96", "12"], None),
        ("What number is on the bus?", ["CITY"], None),
        ("What is on the bus?", ["96"], None),
    ],
)
def test_the_only_text_that_fits_answers_a_question_about_writing(question, texts, expected):
    read = [Sentence(f'The text on the left reads "{text}".', "text", 0.9) for text in texts]
    assert conclude(question, {"5": 0.05}, *read).answer == expected


def test_a_no_says_what_was_looked_for():
    (evidence,) = conclude("Is there a giraffe?", {"no": 0.9}, UMBRELLA).evidence
    assert evidence.kind == "absence" and "a giraffe" in evidence.text


@pytest.mark.parametrize(
    ("question", "sentence", "supports"),
    [
        ("Is there a television?", Sentence("There are two tvs."), True),
        ("Is there a dog?", Sentence("There is a puppy."), True),
        ("Is there a dog?", Sentence("There is a hot dog."), False),
        ("Is there a dog?", Sentence("There may be a dog.", score=0.2), False),
    ],
)
def test_what_supports_a_yes(question, sentence, supports):
    answer = conclude(question, {"yes": 0.9}, sentence, rule=if_supported)
    assert answer.answer == ("yes" if supports else None)


@pytest.mark.parametrize(
    ("question", "test"),
    [
        ("What colour is the dog?", "Is there a dog?"),
        ("Is the big dog brown?", "Is there a dog?"),
        ("What is the colour of the dog's collar?", "Is there a dog?"),
        ("What are the giraffes eating?", "Are there giraffes?"),
        ("What is on the hot dog?", None),
        ("What colour is the umbrella?", None),
        ("What is the weather like in this picture?", None),
        ("Is there a dog?", None),
    ],
)
def test_premises(question, test):
    doubt = premises.doubt(asked(question), [UMBRELLA, Sentence("There is a hot dog.")])
    assert (doubt and doubt.question) == test


def test_a_fact_about_something_else_does_not_count():
    question, fact = asked("What animal is this?"), Sentence("A cat is an animal.", "fact")
    for seen, counts in (("There is a dog.", False), ("A kitten or cat sleeps.", True)):
        context = [fact, Sentence(seen)]
        answer = if_supported(question, context, Reading({"cat": 0.9}, [0.9, 0.1]))
        assert rests_on_a_fact(question, context, answer) == counts


@pytest.mark.parametrize(
    ("question", "answer", "said"),
    [
        ("What color is the umbrella?", "red", "The umbrella is red."),
        ("Are there any dogs?", "no", "There are no dogs."),
        ("How many people are there?", "3", "There are three people."),
        ("Is the man wearing a hat?", "no", "The man is not wearing a hat."),
        ("What is the girl holding?", "kite", "The girl is holding a kite."),
        ("What is the batter holding?", "bat", "The batter is holding a bat."),
        ("What sport is this?", "baseball", "The sport is baseball."),
        ("What is in the background?", "trees", "There are trees in the background."),
        ("Are there dishes in the sink?", "no", "There are no dishes in the sink."),
        ("How many cups are on the table?", "0", "There are no cups on the table."),
        ("How many people are wearing red?", "1", "One person is wearing red."),
        ("How many doors does the bus have?", "2", "The bus has two doors."),
        ("Is this plane parked on the runway?", "no", "This plane is not parked on the runway."),
        ("Do the buildings look new?", "no", "The buildings do not look new."),
        ("Who is sitting at the desk?", "cat", "A cat is sitting at the desk."),
        ("What animal is in the tree?", "owl", "The animal in the tree is an owl."),
        ("What place is this?", "living room", "The place is a living room."),
        ("Where is the man?", "office", "The place is an office."),
        ("Where is the dog lying?", "on bed", "The dog is lying on bed."),
        ("Where is the dog?", "bed", None),
        ("Is that a carving knife?", "no", "That is not a carving knife."),
        ("Is there anyone in the photo?", "yes", "There is someone."),
        ("Why?", "rain", None),
    ],
)
def test_statements(question, answer, said):
    assert statement(question, answer) == said


@pytest.mark.parametrize("name", ["focus.parquet", "focus.csv", "focus.jsonl"])
def test_votes_survive_a_focus_file(name, tmp_path):
    focus = Focus([reply("It is red.", "red", captioner=0.5, detector=0.0)], "red", "ab12")
    write_focus(tmp_path / name, {("a.jpg", "what color?"): focus}, {})
    assert read_focus(tmp_path / name) == {("a.jpg", "what color?"): focus}


def test_votes_without_a_sentence_are_refused(tmp_path):
    (tmp_path / "focus.csv").write_text("image,question,text,candidate,captioner\na.jpg,Who?,,me,1")
    with pytest.raises(UserError, match="line 2: text is empty"):
        read_focus(tmp_path / "focus.csv")


def test_calibration_error():
    confidences = pd.Series([0.25] * 4 + [1.0] * 4)
    assert calibration_error(confidences, pd.Series([1, 0, 0, 0, 1, 1, 1, 1])) == 0
    assert calibration_error(confidences, pd.Series([1, 0, 0, 0, 1, 1, 0, 0])) == 0.25


@pytest.mark.parametrize(("thing", "is_guess"), [("plate", False), ("napkin", True)])
def test_the_color_of_another_thing_is_called_a_guess(thing, is_guess):
    told = Sentence(f"A {thing} that is white is on the desk.")
    answer = conclude("What color is the plate?", {"white": 0.4}, told)
    assert answer.answer == "white" and ("another thing" in (answer.note or "")) == is_guess


def test_a_preposition_about_another_thing_is_not_cited():
    on, plant = reply("The lamp is on.", "on", captioner=0.9), Sentence("A plant is on the left.")
    answer = conclude("Is the lamp on or off?", {"on": 0.9}, plant, on)
    assert [own.text for own in answer.evidence] == [on.text]


def test_a_doubtful_premise_lowers_the_confidence():
    eating = conclude("What is the cat doing?", {"eating": 0.9, "lying": 0.1}, Sentence("eating"))
    denial = conclude("Is there a cat?", {"no": 0.8}, UMBRELLA)
    answer = premises.unless_refuted(eating, denial, is_presumed=True)
    assert (answer.answer, answer.confidence) == ("eating", pytest.approx(0.62, abs=0.01))
    assert answer.alternatives[0].confidence < 0.07 and "may be absent" in answer.note
