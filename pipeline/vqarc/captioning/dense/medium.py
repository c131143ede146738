"""What kind of picture it is. Only a photo or a drawing is searched for things."""

import numpy as np
from PIL import Image

from vqarc.captioning.claims import Claim, log_odds
from vqarc.captioning.dense.look import Look
from vqarc.captioning.objects import main_color
from vqarc.captioning.phrases import some
from vqarc.io.images import Picture

DRAWN = ("drawing", "painting", "cartoon")
_BLANK_RANGE, _GRAY_RANGE = 12, 5  # levels, of 255


def _pixels(picture: Picture) -> np.ndarray:
    return np.asarray(picture.preview.resize((256, 256), Image.Resampling.NEAREST)).astype(int)


def blank(picture: Picture) -> Claim | None:
    small = np.asarray(picture.preview.resize((128, 128), Image.Resampling.BOX))
    if np.ptp(small, axis=(0, 1)).max() > _BLANK_RANGE:
        return None
    text = f"The picture is blank, and all {main_color(picture, (0, 0, *picture.size))}."
    return Claim(text, "scene", None, "measured", {})


def has_colors(picture: Picture) -> bool:
    """In a gray or tinted picture, one channel tells the other two."""
    pixels = _pixels(picture).reshape(-1, 3)
    tints = np.polynomial.polynomial.polyvander(pixels[:, 1] / 255, 3)
    rest = pixels - tints @ np.linalg.lstsq(tints, pixels)[0]
    return bool(np.quantile(np.abs(rest).max(1), 0.995) > _GRAY_RANGE)


def find_medium(look: Look) -> str:
    pixels, fits = _pixels(look.picture), look.choose("media", look.scan.views[0])
    photo = np.logaddexp(fits.pop("photo"), fits.pop("black and white photo"))
    medium = next(iter(fits))
    evidence = {
        "photo": float(photo),
        "flat": log_odds(float((np.abs(np.diff(pixels, axis=1)).sum(2) == 0).mean())),
        "yes": look.odds_of_yes(["Is this a real photograph?"])[0],
    }
    look.claims.append(Claim(f"The picture is {some(medium)}.", "scene", None, "medium", evidence))
    if look.claims[-1].is_likely:
        return medium
    if not has_colors(look.picture):
        look.claims.append(Claim("The photo is black and white.", "scene", None, "measured", {}))
    return "photo"
