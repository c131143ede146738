"""Where models run, and in which number format."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cache
from itertools import batched

import torch
from torch import Tensor

from vqarc.errors import UserError


@cache
def device() -> torch.device:
    """CUDA, Apple's MPS or whichever GPU torch finds; or else the CPU."""
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def on_gpu() -> bool:
    return device().type != "cpu"


def send(tensor: Tensor, target: torch.device) -> Tensor:
    """From pinned memory a copy does not wait for the GPU, so the next batch is made meanwhile."""
    if target.type == "cuda":
        return tensor.pin_memory().to(target, non_blocking=True)
    return tensor.to(target)


def has_onednn() -> bool:
    return not on_gpu() and torch.backends.cpu.get_cpu_capability().startswith("AVX")


def has_native_bfloat16() -> bool:
    if device().type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    is_allowed = torch.backends.cpu.get_cpu_capability() == "AVX512"  # a user may hold it down
    return not on_gpu() and is_allowed and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def half_precision() -> torch.dtype | None:
    """The format that readers compute in, where it is not float32."""
    if device().type != "cuda":
        return None
    return torch.bfloat16 if has_native_bfloat16() else torch.float16


def mixed_precision() -> AbstractContextManager:
    return torch.autocast("cuda", dtype) if (dtype := half_precision()) else nullcontext()


def pictures_at_once() -> int:
    """A CPU gains nothing from batches, and without them no picture's result depends on another."""
    return 32 if on_gpu() else 1


def within_memory[Item, Result](
    run: Callable[[Sequence[Item]], list[Result]], items: Sequence[Item]
) -> list[Result]:
    """Run on all the items at once or, where the GPU's memory runs out, on each half."""
    with suppress(torch.OutOfMemoryError):
        return run(items) if items else []
    if len(items) == 1:
        raise UserError("one example or picture does not fit in the GPU's memory")
    halves = batched(items, (len(items) + 1) // 2, strict=False)
    return [result for half in halves for result in within_memory(run, half)]
