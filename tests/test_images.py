import struct

import numpy as np
import pytest
from PIL import Image, ImageCms
from pillow_heif import register_heif_opener

from vqarc.io import images
from vqarc.io.image_names import image_name, list_images, match_names
from vqarc.io.images import BrokenImageError, Picture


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
    assert np.asarray(Picture(tmp_path / "deep.png").pixels)[0, :, 0].tolist() == [0, 117, 234]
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


def test_paths_of_another_machine_and_bare_numbers_are_matched():
    available = [
        "a.jpg",
        "train/a.jpg",
        "b.png",
        "COCO_val2014_000000000042.jpg",
        "x7.jpg",
        "y7.jpg",
    ]
    written = ["/data/train/a.jpg", "C:\\Users\\b.png", "42", "7", "../secret.jpg"]
    assert match_names(map(image_name, written), available) == {
        "/data/train/a.jpg": "train/a.jpg",
        "C:/Users/b.png": "b.png",
        "42": "COCO_val2014_000000000042.jpg",
    }


def test_a_jpeg_may_lack_its_last_bytes_but_not_half_of_them(tmp_path, capsys):
    Image.effect_noise((400, 400), 50).convert("RGB").save(tmp_path / "a.jpg")
    content = (tmp_path / "a.jpg").read_bytes()
    (tmp_path / "a.jpg").write_bytes(content[:-40])
    assert Picture(tmp_path / "a.jpg").pixels.size == (400, 400)
    assert "lacks its last bytes" in capsys.readouterr().err
    (tmp_path / "a.jpg").write_bytes(content[: len(content) // 2])
    with pytest.raises(BrokenImageError, match="cut short"):
        _ = Picture(tmp_path / "a.jpg").pixels


def test_an_odd_exif_tag_does_not_hide_the_orientation(tmp_path):
    tags = struct.pack("<HHII", 0x0112, 3, 1, 8) + struct.pack("<HHI4s", 0x011B, 2, 3, b"72")
    exif = b"Exif\0\0II*\0\x08\0\0\0\x02\0" + tags + bytes(4)
    Image.new("RGB", (30, 20)).save(tmp_path / "a.jpg", exif=exif)
    assert Picture(tmp_path / "a.jpg").pixels.size == (20, 30)


def test_a_colour_profile_is_applied(tmp_path):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"----").replace(b"bXYZ", b"rXYZ").replace(b"----", b"bXYZ")
    Image.new("RGB", (4, 4), "red").save(tmp_path / "a.png", icc_profile=swapped)
    assert Picture(tmp_path / "a.png").pixels.getpixel((0, 0)) == pytest.approx((0, 0, 255), abs=3)


def test_models_get_a_large_picture_shrunk(tmp_path):
    Image.new("RGB", (5000, 2500)).save(tmp_path / "a.jpg")
    picture = Picture(tmp_path / "a.jpg")
    assert (picture.preview.size, picture.pixels.size) == ((2048, 1024), (5000, 2500))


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
