"""A picture as one vector, which a query's is compared with. Sharing them needs no pixels."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from vqarc.captioning.matcher import Matcher, unit
from vqarc.config.params import MATCHER
from vqarc.console import say
from vqarc.io import hub, schemas
from vqarc.io.images import Picture

FILE = "looks.parquet"  # beside a collection's paragraphs


def look_of(matcher: Matcher, picture: Picture) -> np.ndarray:
    """The whole picture counts as much as its tiles together. `dense` has stored all of them."""
    whole, *tiles = matcher.scan([picture])[0].views
    return unit(whole + np.mean(tiles, 0))


def write_looks(path: Path, looks: Mapping[str, np.ndarray], matcher: Matcher) -> None:
    rows = ({"image": image, "values": look.astype(np.float16)} for image, look in looks.items())
    schemas.write_rows(path, schemas.FEATURES, rows, matcher.provenance)


def read_looks(path: Path) -> dict[str, np.ndarray]:
    if not path.exists():
        return {}
    if schemas.made_by(path).get("sha256") != hub.find(MATCHER).sha256:
        say(f"{path} is from other weights than {MATCHER} has here, so it is not used.")
        return {}
    table = schemas.read(path)
    return dict(zip(table["image"].to_pylist(), table["values"].to_numpy(), strict=True))
