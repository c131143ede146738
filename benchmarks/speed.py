"""Time each part of vqarc in the same run as its baseline.

    python benchmarks/speed.py [ITEM ...] [--json]

Without items, it runs all but `scale` and `collection_scale`, which take a quarter of an hour each.
"""

import json
import os
import pkgutil
import tempfile
from pathlib import Path
from typing import Annotated

import typer

ITEMS = {
    "qanet": "readers",
    "fast_reader": "readers",
    "batches": "readers",
    "captioning": "captioning",
    "answers": "asking",
    "collection": "collection",
    "collection_scale": "collection",
    "retrieval": "retrieval",
    "idle_repro": "pipeline",
    "scale": "pipeline",
}


def main(
    items: Annotated[list[str] | None, typer.Argument(help=", ".join(ITEMS))] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one object of ratios.")] = False,
) -> None:
    if unknown := set(items or ()) - set(ITEMS):
        raise typer.BadParameter(f"{unknown.pop()} is none of {', '.join(ITEMS)}")
    ratios = {}
    if not as_json:
        print(f"{'':30} {'vqarc':>9} {'baseline':>9} {'ratio':>7}")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["VQARC_STORE"] = f"{scratch}/store"  # empty, so no work is skipped
        for item in items or [item for item in ITEMS if "scale" not in item]:
            for row in pkgutil.resolve_name(f"timing.{ITEMS[item]}:{item}")(Path(scratch)):
                ratios[row.name] = round(row.ratio, 3)
                if not as_json:
                    figures = f"{row.ours:9.2f} {row.baseline:9.2f} {row.ratio:7.2f}"
                    print(f"{row.name:30} {figures}  {row.unit}", flush=True)
    if as_json:
        print(json.dumps(ratios))


if __name__ == "__main__":
    typer.run(main)
