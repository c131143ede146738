"""The shipped reader on given sentences and votes. No picture is looked at."""

from functools import partial
from unittest.mock import patch

import pytest
import torch

from helpers import tiny_reader, tiny_vectors
from vqarc.answering.trained import TrainedReader
from vqarc.captioning.detector import Detection
from vqarc.captioning.witnesses import locate
from vqarc.readers.reader import weights_of
from vqarc.records.question import Asked
from vqarc.records.sentence import Sentence
from vqarc.text.subjects import subject_of


@pytest.fixture(scope="module")
def read():
    reader = TrainedReader()

    def first(question, *context, choices=()):
        (reading,) = reader.read([(Asked("0", "", question, list(choices), ""), context)])
        return next(iter(reading.answers.items()))

    return first


def vote(answer, **votes):
    return Sentence(f"It is {answer}.", "focus", votes["captioner"], None, None, answer, votes)


@pytest.mark.parametrize(("thing", "sport"), [("surfboard", "surfing"), ("ski slope", "skiing")])
def test_a_word_speaks_for_a_related_answer(read, thing, sport):
    assert read("What sport is this?", Sentence(f"There is a {thing}.", "object", 0.9))[0] == sport


@pytest.mark.parametrize("choices", [(), ("surfing", "chess")])
def test_half_precision_gives_the_same_answer(read, choices):
    case = "What sport is this?", Sentence("A surfer is surfing on a surfboard.", "caption", 0.9)
    answer, confidence = read(*case, choices=choices)
    with patch("vqarc.readers.predict.mixed_precision", partial(torch.autocast, "cpu", torch.half)):
        assert read(*case, choices=choices) == (answer, pytest.approx(confidence, abs=0.02))


def test_other_witnesses_outvote_a_doubtful_captioner(read):
    yes = vote("yes", captioner=0.4, rephrased=0.4, detector=0.99, patches=0.9, matcher=0.9)
    no = vote("no", captioner=0.6, rephrased=0.6, detector=0.01, patches=0.1, matcher=0.1)
    assert (
        read("Is there a fork?", Sentence("There is a fork.", "object", 0.9), no, yes)[0] == "yes"
    )


def test_a_captioner_alone_is_believed_as_far_as_it_is_sure(read):
    told = Sentence("There is a man.", "object", 0.9)
    sure, unsure = (
        read("What is the man holding?", told, vote("kite", captioner=p), vote("cup", captioner=q))
        for p, q in ((0.95, 0.02), (0.3, 0.1))
    )
    assert sure[0] == "kite" and sure[1] > unsure[1]


def test_weights_that_a_model_folder_lacks_have_no_effect(tmp_path):
    reader = tiny_reader(tiny_vectors(tmp_path), head="candidates")
    stored = weights_of(reader)
    lacking = {name: stored.pop(name) for name in ("nearness", "doubt_of_prior", "trust_in_prior")}
    for name in lacking:
        torch.nn.init.ones_(reader.model.get_parameter(name))
    reader.load_state_dict(stored)
    assert not any(weights_of(reader)[name].any() for name in lacking)


@pytest.mark.parametrize(
    ("question", "right", "box"),
    [
        ("Is there a dog?", 60, (0, 0, 10, 10)),
        ("How many dogs are there?", 60, (0, 0, 60, 30)),
        ("What color is the dog?", 60, (30, 20, 60, 30)),
        ("What color is the dog?", 40, (0, 0, 40, 30)),
    ],
)
def test_the_box_is_that_of_what_the_question_means(question, right, box):
    dogs = [Detection("dog", 0.9, (0, 0, 10, 10)), Detection("dog", 0.8, (30, 20, right, 30))]
    assert locate(None, subject_of(question), dogs) == box
