"""The one error that users see as a message instead of a traceback."""

from collections.abc import Iterable


class UserError(Exception):
    """Something the user can fix: a file, a param, a name or a missing resource."""


def some_of(names: Iterable[str], most: int = 5) -> str:
    """The first few names, and how many more there are."""
    listed = list(names)
    more = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + more
