"""Pictures' names, and which file a name in someone's table means."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path, PurePosixPath

from vqarc.console import say

SUFFIXES = {
    *(".jpg", ".jpeg", ".jfif", ".png", ".webp", ".gif", ".bmp"),
    *(".tif", ".tiff", ".heic", ".heif", ".avif"),
}


def image_name(written: str) -> str:
    """One spelling, whichever system wrote it. A name is only ever matched, and never opened."""
    return PurePosixPath(
        unicodedata.normalize("NFC", written.strip()).replace("\\", "/")
    ).as_posix()


def list_images(folder: Path) -> dict[str, Path]:
    """Every picture below a folder, by name. Hidden files and other kinds are passed over."""
    found = {}
    for path in sorted(folder.rglob("*")):
        relative = path.relative_to(folder)
        hidden = any(part.startswith(".") for part in relative.parts)
        if path.is_symlink() and path.is_dir():
            say(f"{path} is a link to a folder, which DVC cannot watch: its pictures are not read")
        elif path.suffix.lower() in SUFFIXES and not hidden and not path.is_dir():
            found[image_name(relative.as_posix())] = path
    return found


def match_names(wanted: Iterable[str], available: Iterable[str]) -> dict[str, str]:
    """Pair names with the available ones that they mean.

    Letter case and the picture format may differ, and either name may lack the other's leading
    folders, or be just the number that the other ends in, as long as only one picture can be meant.
    """
    wanted, available = set(wanted), set(available)
    whole: dict[tuple[str, ...], list[str]] = defaultdict(list)
    endings: dict[tuple[str, ...], list[str]] = defaultdict(list)
    numbered: dict[str, list[str]] = defaultdict(list)
    for name in available:
        numbered[_number(name)].append(name)
        whole[loose_name(name)].append(name)
        for ending in _endings(name):
            endings[ending].append(name)

    matches, guesses = {}, {}
    for name in wanted:
        if same := [name] if name in available else whole.get(loose_name(name)):
            if len(same) == 1:
                matches[name] = same[0]
            continue
        shorter = [other for ending in _endings(name) for other in whole.get(ending, [])]
        longest = [other for other in shorter if loose_name(other) == loose_name(shorter[0])]
        related = endings.get(loose_name(name), []) + longest
        if not related and (number := _number(name)):
            same_number = numbered[number]
            related = same_number if name.isdigit() else list(filter(str.isdigit, same_number))
            if all(re.search(r"(?<!\d)\d{12}\.jpg$", other) for other in related):
                related = sorted(related)[:1]  # one COCO photo, in both its 2014 and 2017 folders
        if len(related) == 1:
            guesses[name] = related[0]
    claims = Counter(
        real for _, real in {(loose_name(n), r) for n, r in (matches | guesses).items()}
    )
    return matches | {name: real for name, real in guesses.items() if claims[real] == 1}


@lru_cache(maxsize=1 << 18)
def loose_name(name: str) -> tuple[str, ...]:
    """A name's parts, without letter case and the picture format."""
    path = PurePosixPath(name.casefold())
    return (path.with_suffix("") if path.suffix in SUFFIXES else path).parts


def _number(name: str) -> str:
    found = re.search(r"(?<!\d)0*(\d+)$", "/".join(loose_name(name)))
    return found[1] if found else ""


def _endings(name: str) -> list[tuple[str, ...]]:
    parts = loose_name(name)
    return [parts[start:] for start in range(1, len(parts))]


def why_unmatched(name: str, available: Iterable[str]) -> str:
    namesakes = [other for other in available if loose_name(other)[-1:] == loose_name(name)[-1:]]
    return f"{name} (could be {' or '.join(namesakes[:3])})" if namesakes else name
