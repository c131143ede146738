"""Training any reader: seeded, selected on validation, and resumable from the store."""

import math
import time
from collections import Counter
from collections.abc import Callable, Iterable, Mapping

import torch
from torch.utils.data import DataLoader

from vqarc.console import say, track
from vqarc.context.examples import Examples
from vqarc.errors import UserError
from vqarc.hardware.devices import device
from vqarc.readers.batching import compile_if_it_pays, shuffled_batches
from vqarc.readers.predict import predict
from vqarc.readers.reader import Reader, weights_of
from vqarc.records.question import Label
from vqarc.text.answers import AnswerKey
from vqarc.text.official import credit
from vqarc.training.schedule import share_of_peak
from vqarc.training.state import Progress, TrainingState
from vqarc.training.step import Step

CHECKPOINT_SECONDS = 60

type Log = Callable[[dict[str, float]], None]  # takes each epoch's metrics
type Labels = Mapping[str, Label]  # by question id


def commonest_answers(answers: Iterable[str], key: AnswerKey, most: int) -> list[str]:
    """The answer classes, each in its commonest spelling."""
    spellings: dict[str, str] = {}
    classes = Counter[str]()
    for answer, count in Counter(answers).most_common():
        spellings.setdefault(key(answer), answer)
        classes[key(answer)] += count
    return [spellings[name] for name, _ in classes.most_common(most)]


def train(
    reader: Reader,
    training: Examples,
    validation: Examples,
    labels: Labels,
    resume_key: object,
    log: Log | None = None,
) -> Progress:
    """Leave in `reader` the averaged weights of the epoch that did best on validation."""
    params, state = reader.setup.params, TrainingState(reader, resume_key)
    state.resume()
    compile_if_it_pays(reader, training, passes=3 * params.epochs)
    progress, step = state.progress, Step(state, labels)
    log = log or (lambda metrics: None)
    for metrics in progress.history:
        log(metrics)
    for epoch in range(len(progress.history), params.epochs):
        batches = shuffled_batches(training.lengths, params.batch_size, [params.seed, epoch])
        done = progress.step - epoch * len(batches)
        loader = DataLoader(training, batch_sampler=batches[done:], collate_fn=step.collate)
        loss = torch.tensor(progress.epoch_loss, device=device())
        started = last_saved = time.monotonic()
        reader.train()
        for parts in track(loader, f"Epoch {epoch + 1}", len(loader)):
            loss += step(parts, share_of_peak(params, progress.step, len(batches)))
            progress.step += 1
            if time.monotonic() - last_saved > CHECKPOINT_SECONDS:
                progress.epoch_loss = loss.item()
                state.save()
                last_saved = time.monotonic()
        mean_loss = loss.item() / len(training)
        if not done:
            progress.examples_a_second = len(training) / (time.monotonic() - started)
        _close_epoch(state, mean_loss, validation, labels)
        state.save()
        log(progress.history[-1])
    reader.load_state_dict(progress.best_weights)
    return progress


def _close_epoch(state: TrainingState, loss: float, validation: Examples, labels: Labels) -> None:
    if not math.isfinite(loss):
        raise UserError("training diverged: lower the reader's learning_rate")
    progress, accelerator = state.progress, state.accelerator
    for averaged, current in zip(state.average.buffers(), state.reader.buffers(), strict=True):
        averaged.copy_(current)  # running statistics are averages already
    own, right = validation[accelerator.process_index :: accelerator.num_processes], 0.0
    for example, reading in zip(own, predict(state.average, own), strict=True):
        answer, label = next(iter(reading.answers), ""), labels[example.question_id]
        right += credit(answer, label, example.choice_texts, state.reader.setup.answer_key)
    right = float(accelerator.reduce(torch.tensor(right, device=device()), "sum"))
    accuracy = round(100 * right / max(len(validation), 1), 2)
    if accuracy >= progress.best_accuracy:  # so, without validation, the last epoch
        progress.best_accuracy, progress.best_weights = accuracy, weights_of(state.average)
    scores = {"validation_top1": accuracy} if validation else {}
    progress.history.append({"loss": round(loss, 4)} | scores)
    progress.epoch_loss = 0.0
    if accelerator.is_main_process:
        scored = f", validation top-1 {accuracy}%" if validation else ""
        say(f"epoch {len(progress.history)}: loss {loss:.3f}{scored}")
