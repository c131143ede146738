"""Starting and ending a command quickly. The library itself leaves the collector alone."""

import atexit
import gc
import sys

_OBJECTS_OF_IMPORTS = 600_000


def hurry() -> None:
    """Imports make many objects and no garbage, so collecting during them, or at exit, is waste."""
    usual = gc.get_threshold()

    def restore(phase: str, info: object) -> None:
        gc.set_threshold(*usual)
        gc.callbacks.remove(restore)

    gc.set_threshold(_OBJECTS_OF_IMPORTS)
    gc.callbacks.append(restore)
    atexit.register(_freeze)


def _freeze() -> None:
    if "triton" not in sys.modules:  # which would list its frozen objects as leaks
        gc.freeze()
