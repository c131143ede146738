"""Time each part of vqarc in the same run as its baseline.

    python benchmarks/speed.py [ITEM ...] [--json]

Without items, it runs all but `scale` and `collection_scale`, which take a quarter of an hour each.
"""

import json
import os
import pkgutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Annotated

import torch
import typer

ITEMS = {
    "qanet": "readers",
    "batches": "readers",
    "captioning": "captioning",
    "answers": "asking",
    "collection": "collection",
    "collection_scale": "collection",
    "retrieval": "retrieval",
    "start": "pipeline",
    "idle_repro": "pipeline",
    "scale": "pipeline",
}
ALSO_ON_AVX2 = ("qanet", "captioning", "answers")
AVX2 = {
    "ATEN_CPU_CAPABILITY": "avx2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",  # OpenVINO heeds this too
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "CUDA_VISIBLE_DEVICES": "",
}


def measure(item: str, show: bool) -> dict[str, float]:
    ratios = {}
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["VQARC_STORE"] = f"{scratch}/store"  # empty, so no work is skipped
        for row in pkgutil.resolve_name(f"timing.{ITEMS[item]}:{item}")(Path(scratch)):
            ratios[row.name] = round(row.ratio, 3)
            figures = f"{row.ours:9.2f} {row.baseline:9.2f} {row.ratio:7.2f}  {row.unit}"
            print(f"{row.name:30} {figures}", file=sys.stdout if show else sys.stderr, flush=True)
    return ratios


def on_avx2(item: str, ratios: dict[str, float]) -> dict[str, float]:
    """The libraries read these settings when they load, so it takes another process."""
    if torch.backends.cpu.get_cpu_capability() != "AVX2" or torch.cuda.is_available():
        command = [sys.executable, __file__, item, "--json"]
        ratios = json.loads(subprocess.check_output(command, env=os.environ | AVX2))
    return {f"{name}_avx2": ratio for name, ratio in ratios.items() if "_avx2" not in name}


def main(
    items: Annotated[list[str] | None, typer.Argument(help=", ".join(ITEMS))] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print one object of ratios, also as held to AVX2.")
    ] = False,
) -> None:
    if unknown := set(items or ()) - set(ITEMS):
        raise typer.BadParameter(f"{unknown.pop()} is none of {', '.join(ITEMS)}")
    if not as_json:
        print(f"{'':30} {'vqarc':>9} {'baseline':>9} {'ratio':>7}")
    ratios, has_avx2 = {}, torch.backends.cpu.get_cpu_capability().startswith("AVX")
    for item in items or [item for item in ITEMS if "scale" not in item]:
        ratios |= (own := measure(item, show=not as_json))
        if as_json and has_avx2 and item in ALSO_ON_AVX2:
            ratios |= on_avx2(item, own)
    if as_json:
        print(json.dumps(ratios))


if __name__ == "__main__":
    typer.run(main)
