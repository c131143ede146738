from dataclasses import replace

import pytest
import torch

from helpers import COLORS, color_cases, examples_of
from vqarc.core import hub
from vqarc.core.folds import Asked
from vqarc.core.params import ReaderParams, WordParams
from vqarc.core.sentence import Sentence
from vqarc.readers.reader import Setup
from vqarc.readers.transformer import _lay_out
from vqarc.text.answers import answer_key
from vqarc.text.vectors import WordVectors, write_vectors
from vqarc.training.model_folder import Model, load_model, new_reader, save_model


@pytest.fixture(scope="module")
def vectors(tmp_path_factory):
    folder = tmp_path_factory.mktemp("vectors")
    write_vectors(folder, WordParams())
    return WordVectors(folder)


def reader_of(head, vectors):
    params = ReaderParams(head=head, transformer=True)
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
    (example,) = examples_of([case], vectors)
    rows, _ = _lay_out(example, example.choices, 512)
    assert rows[:, 1].max() < 512 < len(rows) == len({tuple(row) for row in rows[:, 1:].tolist()})
