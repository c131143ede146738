from dataclasses import replace

import pytest
import torch

from helpers import COLORS, color_cases, examples_of
from vqarc.config.params import WordParams
from vqarc.config.readers import reader_params
from vqarc.context.padding import Contexts
from vqarc.context.vectors import WordVectors, write_vectors
from vqarc.io import hub
from vqarc.readers.reader import Setup
from vqarc.records.question import Asked
from vqarc.records.sentence import Sentence
from vqarc.text.answers import answer_key
from vqarc.training.model_folder import Model, load_model, new_reader, save_model


@pytest.fixture(scope="module")
def vectors(tmp_path_factory):
    folder = tmp_path_factory.mktemp("vectors")
    write_vectors(folder, WordParams())
    return WordVectors(folder)


def reader_of(head, vectors):
    params = reader_params({"head": head, "transformer": True})
    reader = new_reader(Setup(params, vectors.table, list(COLORS), answer_key, vectors.model))
    reader.prepare([])
    return reader.eval()


@torch.inference_mode()
def answers(reader, cases, vectors):
    return [reading.answers for reading in reader.read(examples_of(cases, vectors), 9)]


@pytest.mark.parametrize("head", ["span", "open-ended", "multiple-choice"])
def test_neither_the_batch_nor_the_order_of_choices_matters(head, vectors):
    reader, ((asked, context),) = reader_of(head, vectors), color_cases(1)[0]
    long = (Asked("long", "", "why 猫", ["x", "red " * 9], ""), [Sentence("penultimately " * 300)])
    (alone,) = answers(reader, [(asked, context)], vectors)
    turned = replace(asked, choices=asked.choices[::-1])
    assert answers(reader, [long, (turned, context)], vectors)[1] == pytest.approx(alone, abs=1e-4)


def test_its_model_folder_needs_no_hub(vectors, tmp_path, monkeypatch):
    reader, (cases, _) = reader_of("span", vectors), color_cases(2)
    (tmp_path / "retriever").mkdir()
    (tmp_path / "facts").touch()
    save_model(
        tmp_path / "m", Model(reader, vectors, {}), tmp_path / "retriever", tmp_path / "facts"
    )
    monkeypatch.delattr(hub, "find")
    loaded = load_model(tmp_path / "m").reader
    assert answers(loaded, cases, vectors) == answers(reader, cases, vectors)


def test_no_position_is_past_the_models_and_none_repeats_within_a_segment(vectors):
    case = (Asked("", "", "why " * 190, ["x " * 190, "y"], ""), [Sentence("penultimately " * 400)])
    reader = reader_of("multiple-choice", vectors)
    pieces = reader.collate(Contexts(examples_of([case], vectors))).vocabulary
    places = torch.stack([pieces.positions, pieces.parts, pieces.segments], -1)[pieces.parts > 0]
    assert pieces.positions.max() < 512 < len(places) == len(places.unique(dim=0))
