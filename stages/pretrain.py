"""Pretrain a span reader on SQuAD, or take a checkpoint made earlier, or neither."""

import shutil
from pathlib import Path

from vqarc.config import stage
from vqarc.config.params import Params
from vqarc.io import layout


def main(params: Params) -> None:
    layout.PRETRAINED.mkdir(parents=True, exist_ok=True)
    (layout.PRETRAINED / "source").write_text(params.pretrain.source)  # DVC keeps no empty folder
    if params.pretrain.source == "file":
        for name in ("checkpoint.json", "weights.safetensors"):
            shutil.copyfile(Path(params.pretrain.file) / name, layout.PRETRAINED / name)
    elif params.pretrain.source == "squad":
        from vqarc.context.vectors import WordVectors
        from vqarc.training import parallel
        from vqarc.training.pretrain import pretrain

        parallel.join(params.pretrain.reader.processes)
        pretrain(params.pretrain, WordVectors(layout.VECTORS), layout.PRETRAINED)


if __name__ == "__main__":
    stage.run(main)
