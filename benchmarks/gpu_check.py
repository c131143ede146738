"""Check a GPU's logits and gradients against the CPU's. It needs no hub, no DVC and no data.

python benchmarks/gpu_check.py
"""

import copy
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import torch

from timing import readers
from vqarc.config.params import SelectParams
from vqarc.config.readers import reader_params
from vqarc.context.examples import load_examples
from vqarc.context.padding import Contexts
from vqarc.context.select import select
from vqarc.context.tokenize import tokenize
from vqarc.hardware import devices
from vqarc.models.encoder import compile_encoders
from vqarc.models.qanet import MASKED
from vqarc.readers.reader import Setup
from vqarc.text.answers import answer_key
from vqarc.training.model_folder import new_reader

# Of the norm of the difference, over the norm of the CPU's result.
TOLERANCES = {"float32": 0.005, "mixed": 0.1, "compiled": 0.1}


def results(model, batch):
    """The logits of the real words or choices, and all gradients."""
    model.zero_grad()
    logits = model(batch)
    while isinstance(logits, tuple):
        logits = logits[0]
    model.loss(batch).backward()
    gradients = [w.grad.flatten() for w in model.parameters() if w.grad is not None]
    return logits.detach().masked_fill(logits == MASKED, 0).cpu(), torch.cat(gradients).cpu()


def check(head: str, scratch: Path) -> bool:
    vectors, cases = readers.random_vectors(scratch), readers.real_cases()[:16]
    answers = [answer or "none" for *_, answer in cases]
    contexts = [
        (replace(asked, choices=[answer, "x"]), select(asked.question, own, [], [], SelectParams()))
        for (asked, own, _), answer in zip(cases, answers, strict=True)
    ]
    params = reader_params({"head": head, "size": "paper", "clues": True})
    reader = new_reader(Setup(params, vectors.table, sorted(set(answers)), answer_key)).eval()
    batch = reader.collate(
        Contexts(load_examples(tokenize(contexts, vectors))), [{a: 1} for a in answers]
    )
    expected = results(reader.model, batch)
    model = copy.deepcopy(reader.model).to(devices.device())
    batch = batch.map(lambda tensor: tensor.to(devices.device()))
    agrees = True
    for mode, tolerance in TOLERANCES.items():
        if mode == "compiled":
            if devices.device().type != "cuda":
                break
            compile_encoders(model)
        with (
            torch.autocast("cuda", enabled=False)
            if mode == "float32"
            else devices.mixed_precision()
        ):
            found = results(model, batch)
        errors = [float((a - b).norm() / b.norm()) for a, b in zip(found, expected, strict=True)]
        print(f"{head}, {mode}: logits differ by {errors[0]:.4f}, gradients by {errors[1]:.4f}")
        agrees &= all(error < tolerance for error in errors)
    return agrees


def main(*heads: str) -> None:
    if not devices.on_gpu():
        sys.exit("error: torch finds no GPU")
    with tempfile.TemporaryDirectory() as scratch:
        verdicts = [
            check(h, Path(scratch)) for h in heads or ("span", "open-ended", "multiple-choice")
        ]
    if not all(verdicts):
        sys.exit("error: the GPU's results differ from the CPU's")


if __name__ == "__main__":
    main(*sys.argv[1:])
