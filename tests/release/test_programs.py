"""The released examples and the released manual's code run on today's engine, unchanged."""

import re

import pytest

SCRIPTS = ["changes", "conditions", "families", "profiling", "queries", "rollback", "saving"]
GAMES = ["coins", "particles"]
PAGES = [
    "README.md", "CONTRIBUTING.md", "docs/breaker.md", "docs/collision.md", "docs/ecs-rules.md",
    "docs/ecs.md", "docs/esper.md", "docs/hoops.md", "docs/netcode.md", "docs/pong.md",
    "docs/profiling.md", "docs/saved-worlds.md", "docs/tutorial.md",
]  # fmt: skip
BLOCK = re.compile(r"^( *)```python\n(.*?)^\1```$", re.DOTALL | re.MULTILINE)


def code_of(page):
    blocks = BLOCK.findall(page.read_text("utf-8"))
    return "\n".join(re.sub(f"(?m)^{indent}", "", block) for indent, block in blocks)


def test_no_released_example_or_page_is_left_out(released_source):
    assert {path.stem for path in released_source.glob("examples/*.py")} == {*SCRIPTS, *GAMES}
    pages = [*released_source.glob("*.md"), *released_source.glob("docs/*.md")]
    assert set(filter(code_of, pages)) == {released_source / page for page in PAGES}


@pytest.mark.parametrize("name", SCRIPTS)
def test_an_example_prints_what_it_did(name, released_source, released, today):
    script = released_source / "examples" / f"{name}.py"
    then, now = (re.sub(r"\d+ micro", "N micro", each.python(script)) for each in (released, today))
    assert now.replace(" (compiled)", "") == then != ""


@pytest.mark.parametrize("name", GAMES)
def test_an_example_game_plays_the_match_that_it_did(name, released_source, released, today):
    command = "sim", released_source / "examples" / f"{name}.py", "--ticks", 5
    assert today.json(*command)["matches"] == released.json(*command)["matches"]


@pytest.mark.parametrize("name", GAMES)
def test_an_example_game_is_drawn(name, released_source, today, display):
    game = released_source / "examples" / f"{name}.py"
    today.backcourt("play", game, "--watch", "--ticks", 2, "--screenshot", "game.png")
    assert (today.home / "game.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("page", PAGES)
def test_the_code_of_a_page_runs_to_its_end(page, released_source, today):
    script = today.home / "page.py"
    script.write_text(code_of(released_source / page) + "\nprint('the end')", "utf-8")
    assert today.python(script).endswith("the end\n")
