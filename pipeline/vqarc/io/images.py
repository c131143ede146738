"""The one image reader: any common picture file, as a viewer shows it, in upright sRGB."""

import io
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageCms, UnidentifiedImageError
from pillow_heif import register_heif_opener

from vqarc.console import say
from vqarc.errors import UserError
from vqarc.io.files import hash_file
from vqarc.records.sentence import Box

MAX_PIXELS = 150_000_000
_DECODER_VERSION = 2  # raise it whenever a file comes to be decoded differently
_PREVIEW_SIDE = 2048
_allow_heif = cache(register_heif_opener)
_MOST_LOST = 0.05  # of the rows of a JPEG that is cut short
# Named, because Pillow would otherwise hand a disguised PostScript file to Ghostscript.
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "HEIF")
_TURNS = {  # by EXIF orientation; from 5 on, width and height change places
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


class BrokenImageError(UserError):
    """A picture that cannot be read or described."""


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Make any failure this picture's own, so that the others can go on."""
    try:
        yield
    except UserError:
        raise
    except Image.DecompressionBombError as error:
        raise BrokenImageError(f"{path}: over {MAX_PIXELS:,} pixels") from error
    except UnidentifiedImageError as error:
        raise BrokenImageError(f"{path}: not a picture in a known format") from error
    except Exception as error:
        cause = getattr(error, "strerror", None) or f"{type(error).__name__}: {error}"
        raise BrokenImageError(f"{path}: {cause}") from error


class Picture:
    """An image file. It is decoded only if someone asks for its pixels."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @cached_property
    def sha256(self) -> str:
        with blaming(self.path):
            return hash_file(self.path)

    @property
    def key(self) -> list[object]:
        """All that decides `preview`, for the store."""
        return [self.sha256, _DECODER_VERSION, _PREVIEW_SIDE]

    @cached_property
    def size(self) -> tuple[int, int]:
        """Width and height of the upright picture."""
        with self._opened(self.path) as image:
            return (image.height, image.width) if _orientation(image) >= 5 else image.size

    @cached_property
    def pixels(self) -> Image.Image:
        return self._decode(max(self.size))

    @cached_property
    def preview(self) -> Image.Image:
        """The pixels, shrunk if there are far more of them than any model takes."""
        return self._decode(_PREVIEW_SIDE)

    def _decode(self, side: int) -> Image.Image:
        with self._opened(self.path) as image:
            try:
                return _as_shown(image, side)
            except OSError:
                if image.format not in ("JPEG", "MPO"):
                    raise
        # Given its end mark, the decoder fills in what is missing with grey.
        with self._opened(io.BytesIO(self.path.read_bytes() + b"\xff\xd9")) as image:
            shown = _as_shown(image, side)
            lowest = np.asarray(image.convert("L"))[-int(image.height * _MOST_LOST) - 17 :]
            if (lowest == 128).all():
                raise BrokenImageError(f"{self.path}: the file is cut short")
        say(f"{self.path} lacks its last bytes; the rest of it is used.")
        return shown

    @contextmanager
    def _opened(self, file: Path | io.BytesIO) -> Iterator[Image.Image]:
        _allow_heif()
        with (
            blaming(self.path),
            warnings.catch_warnings(action="ignore"),
            Image.open(file, formats=_FORMATS) as image,
        ):
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            yield image


class Crop(Picture):
    """A region of a picture, which a model takes like any other."""

    def __init__(self, picture: Picture, box: Box) -> None:
        super().__init__(picture.path)
        self._picture, self._box = picture, tuple(map(round, box))

    @property
    def key(self) -> list[object]:
        return [*self._picture.key, self._box]

    @cached_property
    def size(self) -> tuple[int, int]:
        x0, y0, x1, y1 = self._box
        return x1 - x0, y1 - y0

    def _decode(self, side: int) -> Image.Image:
        whole = self._picture.preview
        x0, y0, x1, y1 = (round(at * whole.width / self._picture.size[0]) for at in self._box)
        return whole.crop((x0, y0, max(x1, x0 + 1), max(y1, y0 + 1)))


def as_squares(pictures: Sequence[Picture], side: int, resampling: Image.Resampling) -> np.ndarray:
    """(pictures, 3, side, side), from -1 to 1, as SigLIP's encoder takes them."""
    squares = for_each(lambda p: np.asarray(p.preview.resize((side, side), resampling)), pictures)
    return np.stack(squares).transpose(0, 3, 1, 2).astype(np.float32, order="C") / 127.5 - 1


def for_each[Result](
    work: Callable[[Picture], Result], pictures: Sequence[Picture]
) -> list[Result]:
    """On threads, since Pillow decodes and resizes outside Python's lock."""
    with ThreadPoolExecutor() as pool:
        return list(pool.map(work, pictures))


def _orientation(image: Image.Image) -> int:
    if image.format != "TIFF":  # Pillow turns those itself
        with suppress(Exception):  # a viewer, too, ignores tags that it cannot read
            return int(image.getexif()[ExifTags.Base.Orientation]) % 9
    return 1


def _as_shown(image: Image.Image, side: int) -> Image.Image:
    turn, profile = _TURNS.get(_orientation(image)), image.info.get("icc_profile")
    image.draft(None, (side, side))  # a large JPEG is decoded at a fraction of its size
    if image.mode.startswith(("I", "F")):  # Pillow's own conversion clips these to white
        image = _eight_bits(image)
    if image.has_transparency_data or image.mode not in ("RGB", "L", "CMYK"):
        image = image.convert("RGBA")
    image.thumbnail((side, side))
    if image.mode == "RGBA":
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    if profile:
        with suppress(ImageCms.PyCMSError):
            source, target = io.BytesIO(profile), ImageCms.createProfile("sRGB")
            image = ImageCms.profileToProfile(image, source, target, outputMode="RGB") or image
    image = image.convert("RGB")
    return image if turn is None else image.transpose(turn)


def _eight_bits(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I;16"):
        return Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    levels = np.nan_to_num(np.asarray(image, dtype=np.float32)).clip(0)
    return Image.fromarray((levels * (255 / max(float(levels.max()), 1))).astype(np.uint8))
