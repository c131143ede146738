import numpy as np
import pytest
from PIL import Image
from pillow_heif import register_heif_opener

from vqarc.core import images
from vqarc.core.errors import UserError
from vqarc.core.images import BrokenImageError, Picture, image_name, list_images, match_names


@pytest.mark.parametrize(
    ("mode", "suffix"),
    [
        ("L", "jpg"),
        ("P", "gif"),
        ("CMYK", "jpg"),
        ("RGBA", "png"),
        ("RGB", "webp"),
        ("RGB", "tiff"),
        ("RGB", "heic"),
    ],
)
def test_any_common_file_is_read_as_rgb(tmp_path, mode, suffix):
    register_heif_opener()
    Image.new("RGB", (32, 16), (102, 102, 102)).convert(mode).save(tmp_path / f"a.{suffix}")
    pixels = Picture(tmp_path / f"a.{suffix}").pixels
    assert (pixels.mode, pixels.size) == ("RGB", (32, 16))
    assert np.abs(np.asarray(pixels, int) - 102).max() <= 3


def test_sixteen_bits_and_transparency(tmp_path):
    Image.fromarray(np.array([[0, 30000, 60000]], np.uint16)).save(tmp_path / "deep.png")
    assert np.asarray(Picture(tmp_path / "deep.png").pixels)[0, :, 0].tolist() == [0, 127, 255]
    Image.new("RGBA", (2, 2), (0, 0, 0, 0)).save(tmp_path / "clear.png")
    assert Picture(tmp_path / "clear.png").pixels.getpixel((0, 0)) == (255, 255, 255)


@pytest.mark.parametrize("suffix", ["jpg", "png", "tiff", "webp", "heic"])
def test_a_turned_picture_is_made_upright(tmp_path, suffix):
    register_heif_opener()
    image = Image.new("RGB", (64, 32), "white")
    image.paste("black", (0, 0, 32, 32))
    exif = Image.Exif()
    exif[0x0112] = 6
    image.save(tmp_path / f"a.{suffix}", exif=exif.tobytes())
    picture = Picture(tmp_path / f"a.{suffix}")
    assert picture.size == picture.pixels.size == (32, 64)
    assert picture.pixels.getpixel((16, 8))[0] < 20


def test_broken_and_huge_files_are_named(tmp_path, monkeypatch):
    (tmp_path / "text.jpg").write_text("not a picture")
    with pytest.raises(BrokenImageError, match=r"text\.jpg: not a picture"):
        _ = Picture(tmp_path / "text.jpg").pixels
    Image.effect_noise((200, 200), 50).save(tmp_path / "whole.png")
    (tmp_path / "cut.png").write_bytes((tmp_path / "whole.png").read_bytes()[:5000])
    with pytest.raises(BrokenImageError, match=r"cut\.png: .*truncated"):
        _ = Picture(tmp_path / "cut.png").pixels
    monkeypatch.setattr(images, "MAX_PIXELS", 1000)
    with pytest.raises(BrokenImageError, match="over 1,000 pixels"):
        _ = Picture(tmp_path / "whole.png").size


def test_listing_passes_over_stray_files(tmp_path):
    for name in ("a/x.JPG", "b/x.JPG", "cafe\u0301 1.png", ".DS_Store", "._x.jpg", "notes.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert list(list_images(tmp_path)) == ["a/x.JPG", "b/x.JPG", "caf\xe9 1.png"]


@pytest.mark.parametrize("name", ["../a.jpg", "/etc/a.jpg", "C:\\a.jpg", "a\\..\\..\\b.jpg"])
def test_a_name_cannot_leave_its_folder(name):
    with pytest.raises(UserError, match="inside the image folder"):
        image_name(name)


def test_names_match_only_when_one_picture_can_be_meant():
    available = ["Cat.JPG", "a/x.jpg", "b/x.jpg", "c/dog.png", "y.jpg", "z.jpg", "z.png"]
    wanted = [
        "cat.png",
        "x.jpg",
        "images/a/x.jpg",
        "dog.png",
        "d/dog.png",
        "p/y.jpg",
        "q/y.jpg",
        "z",
    ]
    assert match_names(wanted, available) == {
        "cat.png": "Cat.JPG",
        "images/a/x.jpg": "a/x.jpg",
        "dog.png": "c/dog.png",
    }
