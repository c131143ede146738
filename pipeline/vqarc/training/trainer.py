"""Training any reader: seeded, selected on validation, and resumable from the store."""

import math
import time
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

import torch
from torch import Tensor

from vqarc.core import hardware, store
from vqarc.core.console import say, track
from vqarc.core.errors import UserError
from vqarc.readers.batches import shuffled_batches
from vqarc.readers.examples import Example
from vqarc.readers.predict import mixed_precision, predict, within_memory
from vqarc.readers.reader import Reader
from vqarc.training.schedule import learning_rate
from vqarc.training.state import Progress, TrainingState, weights_of

CHECKPOINT_SECONDS = 60
_MAX_GRADIENT_NORM = 5.0

Answers = Mapping[str, str]  # by question id


def commonest_answers(answers: Iterable[str], key: Callable[[str], str], most: int) -> list[str]:
    """The answer classes, each in its commonest spelling."""
    spellings: dict[str, str] = {}
    classes = Counter[str]()
    for answer, count in Counter(answers).most_common():
        spellings.setdefault(key(answer), answer)
        classes[key(answer)] += count
    return [spellings[name] for name, _ in classes.most_common(most)]


def train(
    reader: Reader,
    training: Sequence[Example],
    validation: Sequence[Example],
    answers: Answers,
    resume_key: object,
) -> Progress:
    """Leave in `reader` the averaged weights of the epoch that did best on validation.

    `resume_key` names all that decides the run. Its checkpoint stays in the store under that key.
    """
    params = reader.setup.params
    state = TrainingState(reader)
    if saved := store.load(resume_key):
        state.restore(saved)
        say(f"Resuming at step {state.progress.step:,}")
    progress = state.progress
    steps_per_epoch = math.ceil(len(training) / params.batch_size)

    for epoch in range(len(progress.history), params.epochs):
        batches = shuffled_batches(training, params.batch_size, [params.seed, epoch])
        loss = torch.tensor(progress.epoch_loss, device=hardware.device())
        last_saved = time.monotonic()
        reader.train()
        for batch in track(
            batches[progress.step - epoch * steps_per_epoch :], f"Epoch {epoch + 1}"
        ):
            loss += _step(
                state, batch, answers, learning_rate(params, progress.step, steps_per_epoch)
            )
            progress.step += 1
            if time.monotonic() - last_saved > CHECKPOINT_SECONDS:
                progress.epoch_loss = loss.item()
                store.save(resume_key, state.to_bytes())
                last_saved = time.monotonic()
        _close_epoch(state, loss.item() / len(training), validation, answers)
        store.save(resume_key, state.to_bytes())

    reader.load_state_dict(state.best)
    return progress


def _step(state: TrainingState, batch: Sequence[Example], answers: Answers, rate: float) -> Tensor:
    reader, step = state.reader, state.progress.step
    params = reader.setup.params

    def backward(pieces: list[Sequence[Example]]) -> Tensor:
        # Seeding each step makes a resumed run draw the same dropout as an unbroken one.
        torch.manual_seed((params.seed * 1_000_003 + step) % 2**32)
        state.optimizer.zero_grad()
        losses = []
        for piece in pieces:
            with mixed_precision():
                loss = reader.loss(piece, [answers[example.question_id] for example in piece])
            state.scaler.scale(loss / len(batch)).backward()
            losses.append(loss.detach())
        return torch.stack(losses).sum()

    loss = within_memory(batch, backward)
    group = state.optimizer.param_groups[0]
    group["lr"] = rate
    state.scaler.unscale_(state.optimizer)
    torch.nn.utils.clip_grad_norm_(group["params"], _MAX_GRADIENT_NORM, foreach=True)
    state.scaler.step(state.optimizer)
    state.scaler.update()

    decay = min(params.average_decay, (1 + step) / (10 + step))  # forget the random start quickly
    update = torch.optim.swa_utils.get_ema_multi_avg_fn(decay)
    update(list(state.average.parameters()), group["params"], step)
    return loss


def _close_epoch(
    state: TrainingState, loss: float, validation: Sequence[Example], answers: Answers
) -> None:
    if not math.isfinite(loss):
        raise UserError("training diverged: lower the reader's learning_rate")
    progress, key = state.progress, state.reader.setup.answer_key
    for averaged, current in zip(state.average.buffers(), state.reader.buffers(), strict=True):
        averaged.copy_(current)  # running statistics are averages already
    right = [
        key(next(iter(reading.answers), "")) == key(answers[example.question_id])
        for example, reading in zip(validation, predict(state.average, validation), strict=True)
    ]
    accuracy = round(100 * sum(right) / len(right), 2) if right else None
    if (accuracy or 0) >= progress.best_accuracy:  # so, without validation, the last epoch
        progress.best_accuracy, state.best = accuracy or 0, weights_of(state.average)
    epoch = len(progress.history) + 1
    progress.history.append({"epoch": epoch, "loss": round(loss, 4), "validation_top1": accuracy})
    progress.epoch_loss = 0.0
    say(f"epoch {epoch}: loss {loss:.3f}" + (f", validation top-1 {accuracy}%" if right else ""))
