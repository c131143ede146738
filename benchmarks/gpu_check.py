"""Check the CUDA path against the CPU's, then time it. It needs no hub, no DVC and no data.

python benchmarks/gpu_check.py
"""

import os
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import torch

from timing import readers
from vqarc.core.params import ReaderParams, SelectParams
from vqarc.readers.encoder import compile_encoders
from vqarc.readers.examples import load_examples
from vqarc.readers.predict import mixed_precision
from vqarc.readers.reader import Setup
from vqarc.text.answers import answer_key
from vqarc.text.select import select
from vqarc.text.tokenize import tokenize
from vqarc.training.model_folder import new_reader

TOLERANCE = 0.03  # half precision


def check(head: str, scratch: Path) -> None:
    vectors, cases = readers.random_vectors(scratch), readers.real_cases()[:32]
    answers = [answer or "none" for *_, answer in cases]
    contexts = [
        (replace(asked, choices=[answer, "x"]), select(asked.question, own, [], [], SelectParams()))
        for (asked, own, _), answer in zip(cases, answers, strict=True)
    ]
    examples = load_examples(tokenize(contexts, vectors))
    params = ReaderParams(head=head, size="paper", clues=True)
    reader = new_reader(Setup(params, vectors.table, sorted(set(answers)), answer_key)).eval()
    expected = reader.loss(examples, answers).item()
    reader.cuda()
    for mode in ("eager", "compiled"):
        if mode == "compiled":
            compile_encoders(reader)
        for waiting in ("default", "error"):  # the first pass compiles and fills caches
            torch.cuda.set_sync_debug_mode(waiting)
            with mixed_precision():
                loss = reader.loss(examples, answers)
            loss.backward()
        torch.cuda.set_sync_debug_mode("default")
        print(f"{head}, {mode}: loss {loss.item():.2f}; on the CPU {expected:.2f}")
        if not abs(loss.item() / expected - 1) < TOLERANCE:
            sys.exit("error: the losses differ")


def main() -> None:
    if not torch.cuda.is_available():
        sys.exit("error: torch finds no GPU")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["VQARC_STORE"] = f"{scratch}/store"
        for head in ("span", "open-ended", "multiple-choice"):
            check(head, Path(scratch))
        for row in readers.qanet(Path(scratch)):
            print(f"{row.name}: {row.ours:.0f} against {row.baseline:.0f} {row.unit}")


if __name__ == "__main__":
    main()
