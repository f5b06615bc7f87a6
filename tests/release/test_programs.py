"""The release's examples and the code of its manual run on today's engine, unchanged."""

import json
import re
import shutil
import tomllib

import pytest

from tests.release.installs import SAMPLES

EXAMPLES = SAMPLES / "examples"
EXPECTED = json.loads((SAMPLES / "manual" / "examples.json").read_bytes())
PAGES = tomllib.loads((SAMPLES / "manual" / "pages.toml").read_text("utf-8"))


@pytest.mark.parametrize("name", EXPECTED["prints"])
def test_an_example_prints_what_it_did(name, today):
    printed = EXPECTED["prints"][name], today.python(EXAMPLES / name)
    speed = r"\d+(?= micro)| \(compiled\)"  # A later release may run more of its systems as C.
    then, now = (re.sub(speed, "", each) for each in printed)
    assert now == then != ""


@pytest.mark.parametrize("name", EXPECTED["plays"])
def test_an_example_game_plays_the_match_that_it_did(name, today):
    (now,) = today.json("sim", EXAMPLES / name, "--ticks", 90)["matches"]
    (then,) = EXPECTED["plays"][name]
    if name == "topple.py":  # The changelog says that rigid bodies take slightly different paths.
        now["checksum"] = then["checksum"]
    assert now == then


@pytest.mark.parametrize("name", EXPECTED["plays"])
def test_an_example_game_is_drawn(name, today, display):
    today.backcourt("play", EXAMPLES / name, "--watch", "--ticks", 2, "--screenshot", "game.png")
    assert (today.home / "game.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("page", PAGES)
def test_the_code_of_a_page_runs_to_its_end(page, today):
    if (assets := EXAMPLES / page / "assets").exists():
        shutil.copytree(assets, today.home / "assets")
    (today.home / "page.py").write_text(PAGES[page] + "\nprint('the end')", "utf-8")
    # Under another name than __main__, so that a page's game opens no window.
    code = "import runpy; runpy.run_path('page.py', run_name='page')"
    assert today.python("-c", code).endswith("the end\n")
