"""Picture files as people save them, and those that cannot be used."""

import runpy
import struct
import zlib

import numpy as np
import PIL.Image
import pytest

from render import Image
from render.drawing.image import read_pixels
from systems import AssetError


def png(width, height, depth, kind, lines, *, interlaced=False, **chunks):
    """Write a PNG by hand, since Pillow writes neither 16-bit colour nor interlacing."""
    header = struct.pack(">IIBBBBB", width, height, depth, kind, 0, 0, interlaced)
    data = zlib.compress(b"".join(b"\0" + bytes(line) for line in lines))
    parts = {"IHDR": header, **chunks, "IDAT": data, "IEND": b""}
    bodies = [name.encode() + body for name, body in parts.items()]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))
        for body in bodies
    )


KINDS = {
    "palette": (
        png(2, 1, 8, 3, [[0, 1]], PLTE=bytes([1, 2, 3, 4, 5, 6]), tRNS=bytes([255, 9])),
        [[[1, 2, 3, 255], [4, 5, 6, 9]]],
    ),
    "one bit": (png(2, 1, 1, 0, [[0b0100_0000]]), [[[0, 0, 0, 255], [255] * 4]]),
    "grey": (png(1, 1, 8, 0, [[77]]), [[[77, 77, 77, 255]]]),
    "grey with opacity": (png(1, 1, 8, 4, [[77, 9]]), [[[77, 77, 77, 9]]]),
    "16-bit grey": (
        png(2, 1, 16, 0, [[77, 1, 9, 9]], tRNS=bytes([9, 9])),
        [[[77, 77, 77, 255], [9, 9, 9, 0]]],
    ),
    "2-bit grey with a transparent one": (
        png(2, 1, 2, 0, [[0b01_10_0000]], tRNS=bytes([0, 2])),
        [[[85, 85, 85, 255], [170, 170, 170, 0]]],
    ),
    "4-bit grey with a transparent one": (
        png(2, 1, 4, 0, [[0x1F]], tRNS=bytes([0, 15])),
        [[[17, 17, 17, 255], [255, 255, 255, 0]]],
    ),
    "1-bit grey with a transparent one": (
        png(2, 1, 1, 0, [[0b0100_0000]], tRNS=bytes([0, 1])),
        [[[0, 0, 0, 255], [255, 255, 255, 0]]],
    ),
    "16-bit colour with a transparent one, and another that is nearly it": (
        png(2, 1, 16, 2, [[1, 4, 2, 5, 3, 6, 1, 4, 2, 5, 3, 7]], tRNS=bytes([1, 4, 2, 5, 3, 6])),
        [[[1, 2, 3, 0], [1, 2, 3, 255]]],
    ),
    "16-bit grey with opacity": (png(1, 1, 16, 4, [[77, 1, 9, 1]]), [[[77, 77, 77, 9]]]),
    "16-bit colour": (png(1, 1, 16, 6, [[1, 9, 2, 9, 3, 9, 4, 9]]), [[[1, 2, 3, 4]]]),
    "interlaced": (
        png(2, 2, 8, 0, [[1], [2], [3, 4]], interlaced=True),
        [[[1, 1, 1, 255], [2, 2, 2, 255]], [[3, 3, 3, 255], [4, 4, 4, 255]]],
    ),
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_png_is_read(tmp_path, kind):
    (tmp_path / "a.png").write_bytes(KINDS[kind][0])
    assert read_pixels(tmp_path / "a.png").tolist() == KINDS[kind][1]


@pytest.mark.parametrize("mode", ["RGB", "CMYK"])
def test_a_photo_is_turned_the_way_its_camera_says(tmp_path, mode):
    photo, exif = PIL.Image.new("RGB", (64, 32), "blue"), PIL.Image.Exif()
    photo.paste("red", (0, 0, 32, 32))
    exif[0x0112] = 6
    photo.convert(mode).save(tmp_path / "a.JPG", exif=exif, progressive=True)
    pixels = read_pixels(tmp_path / "a.JPG")
    assert pixels[[5, 58], 16] == pytest.approx(
        np.array([[255, 0, 0, 255], [0, 0, 255, 255]]), abs=4
    )


def test_a_file_is_found_beside_the_module_that_names_it(tmp_path, monkeypatch):
    (tmp_path / "mon jeu" / "décor").mkdir(parents=True)
    PIL.Image.new("RGB", (6, 2)).save(tmp_path / "mon jeu/décor/le héros.PNG")
    code = "from render import Image\nHERO = Image('décor/le héros.PNG', frames=(2, 1))"
    (tmp_path / "mon jeu/game.py").write_text(code, encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    hero = runpy.run_path("mon jeu/game.py")["HERO"]
    monkeypatch.chdir("/")
    assert hero.size == (3, 2)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is not a picture"),
        (b"<svg/>", "is not a picture"),
        (png(90, 90, 8, 0, [range(90)] * 90)[:90], "cannot be read as a picture"),
        (png(8193, 1, 8, 0, []), "over 8192 pixels"),
        (png(12_000, 12_000, 8, 0, []), "over 8192 pixels"),
        (png(10**6, 10**6, 8, 0, []), "over 8192 pixels"),
        (png(5, 1, 8, 0, [range(5)]), "5 by 1 pixels, which does not divide into 2 by 1 frames"),
    ],
    ids=range(7),
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, content, cause):
    (tmp_path / "hero.png").write_bytes(content)
    with pytest.raises(AssetError, match=rf"hero\.png.*{cause}"):
        _ = Image(tmp_path / "hero.png", frames=(2, 1)).size


def test_a_missing_file_is_named_only_when_it_is_needed(tmp_path):
    (tmp_path / "Hero1.PNG").touch()
    hero = Image(tmp_path / "hero.png")
    with pytest.raises(AssetError, match=r"hero\.png: no such file; there is 'Hero1\.PNG'"):
        _ = hero.size


@pytest.mark.parametrize("frames", [4, (0, 1), (1.5, 1), (1, 1, 1)])
def test_frames_are_columns_and_rows(frames):
    with pytest.raises(AssetError, match=r"frames is \(columns, rows\)"):
        Image("hero.png", frames=frames)
