"""Pictures that a table holds in its cells."""

import hashlib
from pathlib import Path

from vqarc.io.rows import Row


def unpack_image(row: Row, scratch: Path, unpacked: dict[str, Path]) -> str:
    """The name of the row's picture. An embedded one is saved, and added to `unpacked`."""
    if (content := row.embedded_image()) is None:
        return row.image()
    name = f"embedded/{hashlib.sha256(content).hexdigest()[:16]}.picture"
    if name not in unpacked:
        unpacked[name] = scratch / name
        unpacked[name].parent.mkdir(parents=True, exist_ok=True)
        unpacked[name].write_bytes(content)
    return name
