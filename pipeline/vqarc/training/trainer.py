"""Training any reader: seeded, selected on validation, and resumable from the store."""

import math
import time
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice

import torch
from torch import Tensor

from vqarc.core import hardware, store
from vqarc.core.console import say, track
from vqarc.core.errors import UserError
from vqarc.readers.batches import shuffled_batches
from vqarc.readers.examples import Example
from vqarc.readers.predict import compile_if_it_pays, mixed_precision, predict, within_memory
from vqarc.readers.reader import Reader
from vqarc.readers.windows import windows_to_learn
from vqarc.text.answers import key_among
from vqarc.training import parallel
from vqarc.training.schedule import share_of_peak
from vqarc.training.state import Progress, TrainingState, weights_of

CHECKPOINT_SECONDS = 60
_MAX_GRADIENT_NORM = 5.0

type Answers = Mapping[str, str]  # by question id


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
    if saved := parallel.from_leader(store.load(resume_key)):
        state.restore(saved)
        say(f"Resuming at step {state.progress.step:,}")
    compile_if_it_pays(reader, training, passes=3 * params.epochs)
    progress = state.progress
    steps_per_epoch = math.ceil(len(training) / params.batch_size)

    def checkpoint() -> None:
        if parallel.is_leader():
            store.save(resume_key, state.to_bytes())

    for epoch in range(len(progress.history), params.epochs):
        batches = shuffled_batches(training, params.batch_size, [params.seed, epoch])
        done = progress.step - epoch * steps_per_epoch
        loss = torch.tensor(progress.epoch_loss, device=hardware.device())
        started = last_saved = time.monotonic()
        reader.train()
        for batch in track(
            islice(batches, done, None), f"Epoch {epoch + 1}", steps_per_epoch - done
        ):
            loss += _step(
                state, batch, answers, share_of_peak(params, progress.step, steps_per_epoch)
            )
            progress.step += 1
            if time.monotonic() - last_saved > CHECKPOINT_SECONDS:
                progress.epoch_loss = loss.item()
                checkpoint()
                last_saved = time.monotonic()
        mean_loss = loss.item() / len(training)
        if not done:
            progress.examples_a_second = len(training) / (time.monotonic() - started)
        _close_epoch(state, mean_loss, validation, answers)
        checkpoint()

    reader.load_state_dict(state.best)
    return progress


def _step(state: TrainingState, batch: Sequence[Example], answers: Answers, share: float) -> Tensor:
    """One update, at a share of the peak learning rate. Nothing here waits for the GPU."""
    reader, step = state.reader, state.progress.step
    params = reader.setup.params
    seed = (params.seed * 1_000_003 + step) % 2**32
    cases = windows_to_learn(batch, answers, params.window, seed) if params.window else batch

    def backward(pieces: list[Sequence[Example]]) -> Tensor:
        # Seeding each step makes a resumed run draw the same dropout as an unbroken one.
        torch.manual_seed(seed + (parallel.rank() << 20))
        losses = []
        state.optimizer.zero_grad()
        for piece in pieces:
            with mixed_precision():
                loss = reader.loss(piece, [answers[example.question_id] for example in piece])
            state.scaler.scale(loss / len(batch)).backward()
            losses.append(loss.detach())
        return torch.stack(losses).sum()

    if own := parallel.own_share(cases):
        loss = within_memory(reader, own, backward)
    else:
        state.optimizer.zero_grad()
        loss = torch.zeros((), device=hardware.device())
    weights = [weight for weight in reader.parameters() if weight.requires_grad]
    loss = parallel.add_up_gradients(weights, loss)
    for group in state.optimizer.param_groups:
        group["lr"] = share * group["peak"]
    state.scaler.unscale_(state.optimizer)
    torch.nn.utils.clip_grad_norm_(weights, _MAX_GRADIENT_NORM, foreach=True)
    state.scaler.step(state.optimizer)
    state.scaler.update()

    decay = min(params.average_decay, (1 + step) / (10 + step))  # forget the random start quickly
    update = torch.optim.swa_utils.get_ema_multi_avg_fn(decay)
    update([w for w in state.average.parameters() if w.requires_grad], [*weights], step)
    return loss


def _close_epoch(
    state: TrainingState, loss: float, validation: Sequence[Example], answers: Answers
) -> None:
    if not math.isfinite(loss):
        raise UserError("training diverged: lower the reader's learning_rate")
    progress, key = state.progress, state.reader.setup.answer_key
    for averaged, current in zip(state.average.buffers(), state.reader.buffers(), strict=True):
        averaged.copy_(current)  # running statistics are averages already
    own = parallel.own_share(validation)
    right = 0
    for example, reading in zip(own, predict(state.average, own), strict=True):
        same = key_among(example.choice_texts, key)
        right += same(next(iter(reading.answers), "")) == same(answers[example.question_id])
    right = parallel.add_up(right)
    accuracy = round(100 * right / len(validation), 2) if validation else None
    if (accuracy or 0) >= progress.best_accuracy:  # so, without validation, the last epoch
        progress.best_accuracy, state.best = accuracy or 0, weights_of(state.average)
    epoch = len(progress.history) + 1
    progress.history.append({"epoch": epoch, "loss": round(loss, 4), "validation_top1": accuracy})
    progress.epoch_loss = 0.0
    if parallel.is_leader():
        scored = f", validation top-1 {accuracy}%" if validation else ""
        say(f"epoch {epoch}: loss {loss:.3f}{scored}")
