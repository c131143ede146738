import math
import random
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import WORDS, color_cases, examples_of, labelled, tiny_reader, tiny_vectors
from vqarc.context.examples import load_examples
from vqarc.context.mentions import MentionFinder
from vqarc.context.padding import Contexts
from vqarc.context.tokenize import shuffle_questions, tokenize
from vqarc.errors import UserError
from vqarc.hardware.layers import Linear, drop
from vqarc.io import store
from vqarc.models.encoder import compile_encoders
from vqarc.models.spans import likeliest_spans
from vqarc.readers.batching import shuffled_batches
from vqarc.readers.predict import predict
from vqarc.readers.reader import Reader, Reading
from vqarc.records.batch import FLAGS
from vqarc.records.question import Asked
from vqarc.records.sentence import Sentence
from vqarc.training import trainer
from vqarc.training.checkpoint import save_checkpoint, start_from
from vqarc.training.step import Step
from vqarc.training.trainer import train

HEADS = ["span", "open-ended", "multiple-choice"]


@pytest.fixture(scope="module")
def vectors(tmp_path_factory):
    return tiny_vectors(tmp_path_factory.mktemp("vectors"))


@pytest.fixture(scope="module", params=HEADS)
def trained(request, vectors):
    cases, answers = color_cases(400)
    epochs = 20 if request.param == "multiple-choice" else 8  # its branches meet late
    reader = tiny_reader(vectors, head=request.param, epochs=epochs, batch_size=16)
    train(
        reader,
        examples_of(cases, vectors),
        examples_of(cases, vectors)[:0],
        labelled(answers),
        ["trained", request.param],
    )
    return reader


def first_answers(reader, cases, vectors):
    return [next(iter(reading.answers)) for reading in predict(reader, examples_of(cases, vectors))]


def test_each_head_learns_to_read(trained, vectors):
    cases, answers = color_cases(100, seed=1)
    assert np.mean(np.array(first_answers(trained, cases, vectors)) == list(answers.values())) > 0.9


def test_removing_the_evidence_changes_answers_and_removing_another_sentence_does_not(
    trained, vectors
):
    cases, _ = color_cases(100, seed=2)
    readings = predict(trained, examples_of(cases, vectors))
    before = np.array([next(iter(reading.answers)) for reading in readings])
    top = [int(np.argmax(reading.attention)) for reading in readings]
    at_random = [random.Random(i).randrange(len(context)) for i, (_, context) in enumerate(cases)]

    def changed(removed):
        cut = [(q, c[:i] + c[i + 1 :]) for (q, c), i in zip(cases, removed, strict=True)]
        return np.mean(before != first_answers(trained, cut, vectors))

    assert changed(top) > 1.5 * changed(at_random) > 0


@pytest.mark.parametrize("size", ["small", "paper"])
@pytest.mark.parametrize("head", HEADS)
def test_a_result_does_not_depend_on_the_rest_of_the_batch(vectors, head, size):
    cases, _ = color_cases(3)
    cases.append((Asked("long", "", "why " * 30, ["x", "red " * 9], ""), [Sentence("pen " * 270)]))
    reader = tiny_reader(vectors, head=head, size=size, clues=True)
    for case, together in zip(cases, predict(reader, examples_of(cases, vectors)), strict=True):
        (alone,) = predict(reader, examples_of([case], vectors))
        assert alone.answers == pytest.approx(together.answers, abs=1e-5)
        assert alone.attention == pytest.approx(together.attention, abs=1e-4)


@pytest.mark.parametrize("head", HEADS)
def test_empty_contexts_and_unknown_scripts_give_finite_numbers(vectors, head):
    cases = [
        (Asked("0", "", "这是什么", ["猫", "red"], ""), []),
        (Asked("1", "", "x", ["a", "b"], ""), [Sentence("...")]),
    ]
    reader, examples = tiny_reader(vectors, head=head, clues=True), examples_of(cases, vectors)
    assert math.isfinite(reader.loss(examples, ["red", "a"]).item())
    for reading in predict(reader, examples):
        assert np.isfinite([*reading.answers.values(), *reading.attention]).all()


@pytest.mark.parametrize("head", HEADS)
def test_half_precision_as_on_a_gpu_gives_nearly_the_same_loss(vectors, head):
    cases, answers = color_cases(8)
    reader, examples = tiny_reader(vectors, head=head).eval(), examples_of(cases, vectors)
    torch.manual_seed(0)
    full = reader.loss(examples, list(answers.values())).item()
    torch.manual_seed(0)
    with torch.autocast("cpu", torch.bfloat16):
        half = reader.loss(examples, list(answers.values()))
    half.backward()
    assert half.item() == pytest.approx(full, rel=0.05)
    with torch.autocast("cpu", torch.bfloat16), torch.inference_mode():
        assert all(reading.answers for reading in reader.read(examples, 3))


def test_choice_order_never_matters_and_ties_score_as_chance(vectors):
    cases, answers = color_cases(400)
    cases = [(replace(q, question=f"{q.question} {q.question_id}"), c) for q, c in cases]
    turned = [(replace(q, choices=q.choices[::-1]), c) for q, c in cases]
    reader = tiny_reader(vectors, head="multiple-choice")
    assert first_answers(reader, cases[:40], vectors) == first_answers(reader, turned[:40], vectors)
    torch.nn.init.zeros_(reader.model.judge[-1].weight)
    tied = first_answers(reader, cases, vectors)
    assert tied == first_answers(reader, turned, vectors)
    assert 0.18 < np.mean(np.array(tied) == list(answers.values())) < 0.32


def test_the_paper_size_has_the_papers_layers_and_no_learnt_positions(vectors):
    qanet = tiny_reader(vectors, size="paper").model.qanet
    assert (len(qanet.embedding_encoder.layers), len(qanet.model_encoder.layers)) == (6, 7 * 4)
    assert qanet.embedding.highways[0].in_features == vectors.table.shape[1] + 200
    assert not [name for name in qanet.state_dict() if "position" in name or "vectors" in name]


@given(
    st.lists(st.tuples(st.floats(0.01, 1), st.floats(0.01, 1), st.booleans()), min_size=1),
    st.integers(1, 6),
)
def test_span_decoding_agrees_with_trying_every_span(words, longest):
    starts, ends, breaks = map(np.array, zip(*words, strict=True))
    sentence_of = breaks.cumsum()
    expected = {
        (first, last): starts[first] * ends[last]
        for first in range(len(words))
        for last in range(first, min(first + longest, len(words)))
        if sentence_of[first] == sentence_of[last]
    }
    found = likeliest_spans(*(torch.tensor(x)[None] for x in (starts, ends, sentence_of)), longest)
    spans = [span for span in zip(*(x[0].tolist() for x in found), strict=True) if span[2]]
    assert all(expected[first, last] == chance for first, last, chance in spans)
    assert [chance for *_, chance in spans] == sorted(expected.values(), reverse=True)[:64]


def test_a_run_stopped_mid_epoch_ends_with_the_same_weights(vectors, monkeypatch, tmp_path):
    cases, answers = color_cases(60)
    examples = examples_of(cases, vectors)
    monkeypatch.setattr(trainer, "CHECKPOINT_SECONDS", -1)
    real_step, steps = Step.__call__, []

    def run(key, stop_at=None):
        def step(self, *arguments):
            if self._state.progress.step == stop_at:
                raise KeyboardInterrupt
            steps.append(self._state.progress.step)
            return real_step(self, *arguments)

        monkeypatch.setattr(Step, "__call__", step)
        reader = tiny_reader(vectors, epochs=3, batch_size=12)
        with store.elsewhere(tmp_path):
            return train(
                reader, examples[:48], examples[48:], labelled(answers), key
            ), reader.state_dict()

    with pytest.raises(KeyboardInterrupt):
        run("broken", stop_at=6)
    resumed = run("broken")
    assert steps == list(range(12))
    unbroken = run("whole")
    assert resumed[0] == unbroken[0]
    assert all(torch.equal(tensor, unbroken[1][name]) for name, tensor in resumed[1].items())


class Commonest(Reader):
    def __init__(self, setup):
        super().__init__(setup)
        self.scores = torch.nn.Parameter(torch.zeros(len(setup.answers)))

    def loss(self, examples, answers):
        return -self.scores.log_softmax(0)[[self.setup.answers.index(a) for a in answers]].sum()

    def read(self, examples, count):
        return [Reading({self.setup.answers[self.scores.argmax()]: 1.0}) for _ in examples]


def test_a_users_reader_trains_through_the_same_trainer(vectors):
    cases, answers = color_cases(20)
    reader = tiny_reader(vectors, head=f"{__name__}:Commonest")
    train(
        reader,
        examples_of(cases, vectors),
        examples_of(cases, vectors)[:0],
        labelled(dict.fromkeys(answers, "blue")),
        "commonest",
    )
    assert set(first_answers(reader, cases, vectors)) == {"blue"}
    with pytest.raises(UserError, match="not a subclass"):
        tiny_reader(vectors, head="pathlib:Path")


def test_running_out_of_memory_retries_with_smaller_batches(vectors, monkeypatch):
    cases, _ = color_cases(20)
    reader = tiny_reader(vectors)
    expected, read = first_answers(reader, cases, vectors), reader.read

    def cramped(examples, count):
        if len(examples) > 3:
            raise torch.OutOfMemoryError
        return read(examples, count)

    monkeypatch.setattr(reader, "read", cramped)
    assert first_answers(reader, cases, vectors) == expected


def test_our_linear_layer_and_dropout_agree_with_torchs():
    layer, x = Linear(64, 96), torch.randn(8, 70, 64, requires_grad=True)
    ours, theirs = layer(x), torch.nn.Linear.forward(layer, x)
    torch.testing.assert_close(ours, theirs)
    gradients = [
        torch.autograd.grad(y.sin().sum(), [x, *layer.parameters()]) for y in (ours, theirs)
    ]
    torch.testing.assert_close(*gradients, atol=1e-3, rtol=1e-3)
    dropped = drop(torch.ones(100_003), 0.2)
    assert dropped.unique().tolist() == [0, 1.25] and dropped.mean() == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("head", HEADS)
def test_a_training_step_never_reads_a_value_back_from_the_device(vectors, head):
    """Tensors on the meta device have no values, so whatever would wait for a GPU fails here."""
    cases, answers = color_cases(8)
    reader = tiny_reader(vectors, head=head, clues=True).to("meta")
    reader.loss(examples_of(cases, vectors), list(answers.values())).backward()
    assert reader.model.qanet.resize.weight.grad.is_meta


def test_compiled_blocks_give_the_same_loss_and_new_shapes_need_no_new_graph(vectors, monkeypatch):
    graphs, compile_ = [], torch.compile

    def backend(graph, _):
        graphs.append(graph)
        return graph.forward

    monkeypatch.setattr(torch, "compile", partial(compile_, backend=backend, fullgraph=True))
    cases, answers = color_cases(9)
    examples, labels = examples_of(cases, vectors), list(answers.values())
    reader = tiny_reader(vectors, size="paper", dropout=0)
    eager = [reader.loss(examples[:count], labels[:count]).item() for count in (3, 9)]
    compile_encoders(reader)
    compiled = [reader.loss(examples[:count], labels[:count]).item() for count in (3, 9)]
    assert compiled == pytest.approx(eager, rel=1e-4)
    assert len(graphs) == 2  # the embedding encoder's block, and the model encoder's


def test_windows_find_an_answer_anywhere_in_a_long_context(vectors):
    def lengthened(count, seed):
        cases, answers = color_cases(count, seed)
        filler = [Sentence("The used for is what.")] * 3
        return [(replace(q, choices=[]), [*filler, *c, *filler]) for q, c in cases], answers

    cases, answers = lengthened(300, 0)
    reader = tiny_reader(vectors, window=12, epochs=8, batch_size=16)
    examples = examples_of(cases, vectors)
    assert all(window.length <= 13 for window in examples[0].windows(12))
    train(reader, examples, examples_of(cases, vectors)[:0], labelled(answers), "windows")
    cases, answers = lengthened(50, 1)
    readings = predict(reader, examples_of(cases, vectors))
    evidence = [c[np.argmax(r.attention)].text for (_, c), r in zip(cases, readings, strict=True)]
    assert np.mean(np.array(first_answers(reader, cases, vectors)) == list(answers.values())) > 0.9
    assert np.mean([a in text for a, text in zip(answers.values(), evidence, strict=True)]) > 0.9


def test_an_epoch_has_each_example_once_in_batches_of_like_length():
    lengths = np.random.default_rng(0).integers(1, 500, 333)
    batches = shuffled_batches(lengths, 4, [0])
    assert len(batches) == 84 and sorted(i for batch in batches for i in batch) == list(range(333))
    assert np.median([np.ptp(lengths[batch]) for batch in batches]) < 30


def test_mentions_are_found_by_base_form_and_within_one_sentence(vectors):
    context = [Sentence("The Red cups, a red"), Sentence("cup red hat")]
    contexts = Contexts(examples_of([(Asked("", "", "?", [], ""), context)] * 2, vectors))
    found = MentionFinder(["red cup", "cup", "", "blue"]).find(contexts)
    assert sorted(found.T.tolist()) == [
        [row, *span] for row in (0, 1) for span in ([2, 3, 0], [3, 3, 1], [7, 7, 1])
    ]
    assert MentionFinder(["hat"], [1]).find(contexts).T.tolist() == [[1, 9, 9, 0]]


def test_flags_and_match_features_worked_out_by_hand(vectors):
    context = [Sentence("red Cups", score=0.1), Sentence("cup hat", "fact")]
    examples = examples_of([(Asked("", "", "red cup pen", [], ""), context)], vectors)
    batch = tiny_reader(vectors, clues=True).collate(Contexts(examples))
    flags = dict(zip(FLAGS, batch.context.flags[0, 1:5].T.int().tolist(), strict=True))
    assert list(flags.values()) == [[1, 0, 1, 0], [1, 1, 1, 0], [0, 0, 1, 0], [0, 0, 1, 1], [0] * 4]
    by_hand = [[0, 1, 0, 0], [1, 0, 1, 0], [2 / 3, 2 / 3, 1 / 3, 1 / 3], [1, 1, 0, 0]]
    by_hand += [[0.7, 0.8, 0.7, 0.9], [0.1, 0.1, 1, 1], [-1 / 3, -1 / 3, 0, 0]]
    torch.testing.assert_close(batch.match_features[0, 1:5].T, torch.tensor(by_hand))


def test_shuffling_questions_keeps_their_words_and_the_contexts(vectors):
    tokens = tokenize(color_cases(1)[0], vectors)
    plain, shuffled = (
        tiny_reader(vectors).collate(Contexts(load_examples(own)))
        for own in (tokens, shuffle_questions(tokens, 0))
    )
    assert not plain.question.words.equal(shuffled.question.words)
    assert plain.question.words.sort().values.equal(shuffled.question.words.sort().values)
    assert plain.context.words.equal(shuffled.context.words)


def test_a_reader_starts_from_a_checkpoint_only_if_it_fits(vectors, tmp_path):
    source = tiny_reader(vectors, seed=5)
    save_checkpoint(tmp_path, source, {})

    def started(**params):
        reader = tiny_reader(vectors, **params)
        start_from(tmp_path, reader)
        return torch.equal(reader.model.qanet.resize.weight, source.model.qanet.resize.weight)

    assert started(pretrained=True) and started(pretrained="auto", head="open-ended")
    assert not started(pretrained=False) and not started(pretrained="auto", size="paper")
    with pytest.raises(UserError, match="pretrained reader has size: small"):
        started(pretrained=True, size="paper")


def test_an_ensemble_averages_its_members(vectors):
    reader = tiny_reader(vectors, head="open-ended", members=3)
    examples = examples_of([(replace(q, choices=[]), c) for q, c in color_cases(1)[0]], vectors)
    own = [predict(member, examples)[0].answers for member in reader.members]
    assert own[0] != own[1]
    mean = {color: np.mean([answers[color] for answers in own]) for color in own[0]}
    assert predict(reader, examples)[0].answers == pytest.approx(mean)


@settings(max_examples=25)
@given(
    st.lists(st.lists(st.sampled_from(WORDS), max_size=40).map(" ".join), min_size=2, max_size=5)
)
def test_padding_never_changes_a_loss(vectors, texts):
    cases = [(Asked("", "", text[:30], [], ""), [Sentence(text)]) for text in texts]
    reader, examples = tiny_reader(vectors, clues=True).eval(), examples_of(cases, vectors)
    alone = sum(reader.loss([example], ["red"]).item() for example in examples)
    assert reader.loss(examples, ["red"] * len(texts)).item() == pytest.approx(alone, abs=1e-3)


def test_separate_answers_do_not_overlap(vectors):
    cases = [(Asked("0", "", "What?", [], ""), [Sentence("red green blue black cup hat pen key")])]
    for separate in (False, True):
        reader = tiny_reader(vectors, separate_answers=separate, max_span=3)
        words = " ".join(predict(reader, examples_of(cases, vectors))[0].answers).split()
        assert (len(words) == len(set(words))) == separate


def test_reading_on_several_threads_gives_the_same_answers(vectors):
    reader, examples = tiny_reader(vectors), examples_of(color_cases(100)[0], vectors)
    before, readings = torch.get_num_threads(), []
    for threads in (1, 2):
        torch.set_num_threads(threads)
        readings.append(predict(reader, examples))
        assert torch.get_num_threads() == threads
    torch.set_num_threads(before)
    assert readings[0] == readings[1]
