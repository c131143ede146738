"""The one image reader: any common picture file, as upright RGB."""

import struct
import unicodedata
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache
from pathlib import Path, PurePosixPath, PureWindowsPath

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError
from pillow_heif import register_heif_opener

from vqarc.core.console import say
from vqarc.core.errors import UserError
from vqarc.core.files import hash_file

MAX_PIXELS = 150_000_000
SUFFIXES = {
    *(".jpg", ".jpeg", ".jfif", ".png", ".webp", ".gif", ".bmp"),
    *(".tif", ".tiff", ".heic", ".heif", ".avif"),
}
# Named, because Pillow would otherwise hand a disguised PostScript file to Ghostscript.
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "HEIF")
_QUARTER_TURNS = (5, 6, 7, 8)  # EXIF orientations


class BrokenImageError(UserError):
    """A file that cannot be read as a picture."""


class Picture:
    """An image file. It is decoded only if someone asks for its pixels."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @cached_property
    def sha256(self) -> str:
        with self._naming_faults():
            return hash_file(self.path)

    @cached_property
    def size(self) -> tuple[int, int]:
        """Width and height of the upright picture."""
        with self._opened() as image:
            turned = image.getexif().get(ExifTags.Base.Orientation) in _QUARTER_TURNS
            # Pillow reports a TIFF's size with the turn already made.
            return (image.height, image.width) if turned and image.format != "TIFF" else image.size

    @cached_property
    def pixels(self) -> Image.Image:
        with self._opened() as image:
            return _as_rgb(ImageOps.exif_transpose(image))

    @contextmanager
    def _opened(self) -> Iterator[Image.Image]:
        register_heif_opener()
        with self._naming_faults(), warnings.catch_warnings():
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)
            with Image.open(self.path, formats=_FORMATS) as image:
                if image.width * image.height > MAX_PIXELS:
                    raise Image.DecompressionBombError
                yield image

    @contextmanager
    def _naming_faults(self) -> Iterator[None]:
        try:
            yield
        except Image.DecompressionBombError as error:
            raise BrokenImageError(f"{self.path}: over {MAX_PIXELS:,} pixels") from error
        except UnidentifiedImageError as error:
            raise BrokenImageError(f"{self.path}: not a picture in a known format") from error
        except (OSError, SyntaxError, ValueError, EOFError, struct.error) as error:
            cause = getattr(error, "strerror", None) or error
            raise BrokenImageError(f"{self.path}: {cause}") from error


def _as_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        # Pillow's own conversion clips deep greyscale to white.
        levels = np.nan_to_num(np.asarray(image, dtype=np.float32))
        image = Image.fromarray((levels.clip(0) * 255 / (levels.max() or 1)).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")


def image_name(written: str) -> str:
    """An image's name in one spelling, whichever system wrote it. It must stay in its folder."""
    name = PurePosixPath(unicodedata.normalize("NFC", written.strip()).replace("\\", "/"))
    if name.is_absolute() or PureWindowsPath(written).drive or ".." in name.parts:
        raise UserError(f"the image name {written!r} must be a path inside the image folder")
    return name.as_posix()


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
    folders, as long as only one picture can be meant.
    """
    wanted, available = set(wanted), set(available)
    whole: dict[tuple[str, ...], list[str]] = defaultdict(list)
    endings: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for name in available:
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
        if len(related := endings.get(loose_name(name), []) + shorter) == 1:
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


def _endings(name: str) -> list[tuple[str, ...]]:
    parts = loose_name(name)
    return [parts[start:] for start in range(1, len(parts))]


def why_unmatched(name: str, available: Iterable[str]) -> str:
    namesakes = [other for other in available if loose_name(other)[-1:] == loose_name(name)[-1:]]
    return f"{name} (could be {' or '.join(namesakes[:3])})" if namesakes else name
