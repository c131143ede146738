"""Starting and joining the processes of data-parallel training."""

import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NoReturn

import torch
from torch import distributed

from vqarc.errors import UserError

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
            "LOCAL_WORLD_SIZE": str(processes),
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


def is_leader() -> bool:
    """The one process that reports and writes."""
    return not distributed.is_initialized() or distributed.get_rank() == 0
