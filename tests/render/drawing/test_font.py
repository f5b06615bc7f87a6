import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from render import Font, rgb
from systems import AssetError

WHITE = rgb("#ffffff")


@pytest.fixture
def serif(display, tmp_path):
    command = ["fc-match", "--format=%{file}", "DejaVu Serif"]
    return shutil.copy(subprocess.check_output(command, text=True), tmp_path / "ma policé.TTF")


def test_text_is_drawn_as_the_font_file_has_it(painted, serif):
    font, expected = Font(serif), Image.new("L", (640, 360))
    picture = painted(lambda c: c.text("Fig 7", 20, 100, 24, WHITE, align="left", font=font))
    face = ImageFont.truetype(serif, 24, layout_engine=ImageFont.Layout.BASIC)
    ImageDraw.Draw(expected).text((20, 109), "Fig 7", 255, face, "ls")
    assert picture[..., 0].sum() > 20_000
    assert np.abs(picture[..., 0] - np.asarray(expected, int)).max() <= 2


def test_a_line_that_the_font_cannot_spell_is_drawn_in_the_systems(painted, serif):
    own = painted(lambda canvas: canvas.text("日本", 99, 99, 24, WHITE, font=Font(serif)))
    assert np.array_equal(own, painted(lambda canvas: canvas.text("日本", 99, 99, 24, WHITE)))


def test_a_damaged_font_is_named(window, tmp_path):
    (tmp_path / "title.ttf").write_text("no font")
    with pytest.raises(AssetError, match=r"title\.ttf cannot be read as a font"):
        window.canvas.measure("A", 20, font=Font(tmp_path / "title.ttf"))
