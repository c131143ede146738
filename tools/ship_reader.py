"""Ship the reader that the everyday preset made: python tools/ship_reader.py FOLDER"""

import shutil
import sys
from pathlib import Path

import safetensors.torch

from vqarc.io.checkpoint import SETTINGS, SHIPPED, WEIGHTS

folder = Path(sys.argv[1])
weights = safetensors.torch.load_file(folder / WEIGHTS)
halved = {name: w.half() if w.is_floating_point() else w for name, w in weights.items()}
SHIPPED.mkdir(exist_ok=True)
(SHIPPED / WEIGHTS).write_bytes(safetensors.torch.save(halved))
shutil.copyfile(folder / SETTINGS, SHIPPED / SETTINGS)
