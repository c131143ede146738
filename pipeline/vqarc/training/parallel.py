"""Data-parallel training. In a single process, each function here does nothing.

Every process makes the same batches and learns from its share of each. Gradients are added up by
hand, because stochastic depth leaves other weights unused at each step, and readers have no
`forward` of one shape for DistributedDataParallel to wrap.
"""

import os
import socket
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NoReturn

import torch
from torch import Tensor, distributed

from vqarc.core import hardware
from vqarc.core.errors import UserError

_RENDEZVOUS = "VQARC_RENDEZVOUS"


def join(processes: int) -> None:
    """Join torchrun's group. Outside one, start so many copies of this stage if need be."""
    if processes > 1 and "RANK" not in os.environ:
        _start_copies(processes)
    if "RANK" in os.environ:
        if torch.cuda.is_available():
            torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
        distributed.init_process_group(
            "nccl" if torch.cuda.is_available() else "gloo",
            os.environ.get(_RENDEZVOUS, "env://"),
            world_size=int(os.environ["WORLD_SIZE"]),
            rank=int(os.environ["RANK"]),
        )


def _start_copies(processes: int) -> NoReturn:
    """torchrun would listen on every interface. These meet in a file, and talk on the loopback."""
    if 0 < (gpus := torch.cuda.device_count()) < processes:
        raise UserError(f"processes is {processes}, but this machine has {gpus} GPUs")
    os.environ.setdefault("OMP_NUM_THREADS", str(max(torch.get_num_threads() // processes, 1)))
    loopback = socket.if_indextoname(1)
    with TemporaryDirectory() as folder, ThreadPoolExecutor(processes) as pool:
        shared = {
            _RENDEZVOUS: Path(folder, "rendezvous").as_uri(),
            "WORLD_SIZE": str(processes),
            "GLOO_SOCKET_IFNAME": loopback,
            "NCCL_SOCKET_IFNAME": loopback,
        }
        copies = [
            subprocess.Popen(
                [sys.executable, *sys.orig_argv[1:]],
                env=os.environ | shared | dict.fromkeys(("RANK", "LOCAL_RANK"), str(rank)),
            )
            for rank in range(processes)
        ]
        try:
            ends = as_completed(pool.submit(copy.wait) for copy in copies)
            sys.exit(any(end.result() for end in ends))
        finally:  # the others would wait for a failed one for ever
            for copy in copies:
                copy.kill()


def rank() -> int:
    return distributed.get_rank() if distributed.is_initialized() else 0


def is_leader() -> bool:
    """The one process that reports and writes."""
    return rank() == 0


def own_share[Item](items: Sequence[Item]) -> Sequence[Item]:
    return items[rank() :: distributed.get_world_size()] if distributed.is_initialized() else items


def from_leader(content: bytes | None) -> bytes | None:
    """Only the leader's machine may have a checkpoint."""
    if not distributed.is_initialized():
        return content
    if not (size := add_up(len(content or b"") if is_leader() else 0)):
        return None
    own = bytearray(content or b"") if is_leader() else bytearray(size)
    shared = torch.frombuffer(own, dtype=torch.uint8).to(hardware.device())
    distributed.broadcast(shared, src=0)
    return shared.cpu().numpy().tobytes()


def add_up(count: int) -> int:
    total = torch.tensor(count, device=hardware.device())
    if distributed.is_initialized():
        distributed.all_reduce(total)
    return int(total)


def add_up_gradients(weights: Sequence[Tensor], loss: Tensor) -> Tensor:
    """Give each weight the sum of all processes' gradients, and return the sum of their losses."""
    if not distributed.is_initialized():
        return loss
    parts = [torch.zeros_like(w) if w.grad is None else w.grad for w in weights]
    joined = torch.cat([part.flatten() for part in [*parts, loss]])
    distributed.all_reduce(joined)
    for weight, part in zip(weights, joined[:-1].split([w.numel() for w in weights]), strict=True):
        weight.grad = part.view_as(weight)
    return joined[-1]
