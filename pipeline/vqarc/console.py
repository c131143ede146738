"""Messages and progress bars. They go to stderr, so stdout holds results only."""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass

from rich import progress
from rich.console import Console
from rich.text import Text

from vqarc.errors import UserError

_console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def printable(text: str) -> str:
    """The text without control characters, which a terminal would take as commands."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text)


def say(message: str) -> None:
    _console.print(printable(message))


@dataclass
class Wait:
    """A long wait that no user's picture or question causes, which the page shows too."""

    text: str

    def __rich__(self) -> Text:
        return Text(printable(self.text))


waits: list[Wait] = []


def spinner(text: str | Wait) -> AbstractContextManager[object]:
    return _console.status(text) if sys.stderr.isatty() else nullcontext()


@contextmanager
def waiting(text: str) -> Iterator[Wait]:
    waits.append(wait := Wait(text))
    try:
        with spinner(wait):
            yield wait
    finally:
        waits.remove(wait)


def track[Item](
    items: Iterable[Item], description: str, total: int | None = None
) -> Iterable[Item]:
    hidden = total == 0 or not sys.stderr.isatty()
    return progress.track(
        items, description, total, console=_console, transient=True, disable=hidden
    )


@contextmanager
def reporting_errors() -> Iterator[None]:
    """End the program with a plain message on errors that are not bugs."""
    try:
        yield
    except (UserError, OSError) as error:
        if isinstance(error, OSError) and error.filename:
            say(f"error: {error.filename}: {error.strerror}")
        else:
            say(f"error: {error}")
        sys.exit(1)
    except (MemoryError, RuntimeError) as error:
        if not type(error).__name__.endswith("MemoryError"):  # torch's too, without importing it
            raise
        say("error: out of memory. Finished work is kept: free some memory and run this again.")
        sys.exit(1)
