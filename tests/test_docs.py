"""The manual's examples run, its links lead somewhere, and it agrees with each `__all__`."""

import ast
import linecache
import re
import shutil
import sys
from importlib import import_module
from itertools import zip_longest
from pathlib import Path
from types import ModuleType

import pytest

from games.catalog import IMPORT_NAMES

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```python\n(.*?)^```$", re.DOTALL | re.MULTILINE)
PUBLIC = {
    "ecs": ["ecs", "rules", "ecs-features", "saved-worlds", "profiling", "pong", "levels"],
    "systems": ["ecs-features", "architecture", "assets"],
    "systems.collision": ["collision"],
    "systems.bodies": ["characters", "bodies", "joints"],
    "systems.tilemap": ["assets", "levels"],
    "systems.pathfinding": ["levels"],
    "systems.esper_bridge": ["esper"],
    "net": ["netcode", "hosting", "replays"],
    "games.progress": ["screens"],
    "render": ["drawing", "screens", "assets"],
    "render.theme": ["drawing"],
    "render.synth": ["drawing"],
    "games.standalone": ["shipping"],
    "games.hoops": ["hoops"],
    "games.pong": ["pong"],
    "games.breaker": ["breaker"],
    "games.learning": ["learning"],
}
"""Each public module, and the pages that are its reference."""


def examples(page):
    """Return a page's Python blocks, padded so that a traceback gives the page's line numbers."""
    text = page.read_text(encoding="utf-8")
    return ["\n" * text.count("\n", 0, block.start(1)) + block[1] for block in BLOCK.finditer(text)]


@pytest.mark.parametrize("page", [*filter(examples, PAGES)], ids=lambda page: page.name)
def test_the_examples_of_a_page_run_in_order(page, tmp_path, monkeypatch):
    module = ModuleType(f"examples_of_{page.stem}")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    monkeypatch.chdir(tmp_path)
    if (assets := ROOT / "examples" / page.stem / "assets").exists():
        shutil.copytree(assets, "assets")
    # A rule is read from its file, so the page stands in linecache with its prose blanked out.
    blocks = [source.splitlines(keepends=True) for source in examples(page)]
    lines = [max(each, key=len) for each in zip_longest(*blocks, fillvalue="")]
    monkeypatch.setitem(linecache.cache, str(page), (0, None, lines, str(page)))
    for source in examples(page):
        exec(compile(source, str(page), "exec"), vars(module))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CONTRIBUTING.md"], ids=lambda page: page.name)
def test_relative_links_lead_to_a_file_and_a_heading(page):
    prose = BLOCK.sub("", page.read_text("utf-8"))
    for file, anchor in re.findall(r"""(?:\]\(|src=")([\w./-]*)(?:#([\w-]+))?[)"]""", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def described(text, module):
    """Return the names of a module that prose or a table is about: those that open a code span."""
    prose = re.sub(r"^```.*?^```$", "", text, flags=re.DOTALL | re.MULTILINE)
    qualifier = rf"(?:{re.escape(module)}\.|{module.rpartition('.')[2]}\.)?"
    spans = re.findall(r"`([^`]+)`", prose)
    subjects = (re.fullmatch(rf"@?{qualifier}(\w+)(?:[.(].*)?", span, re.DOTALL) for span in spans)
    return {subject[1] for subject in subjects if subject}


def test_a_name_in_passing_does_not_count_as_described():
    text = (
        "`One`, `two(x)`, `ecs.Three`, `@four` and `Five.method`; but `f(Argument)`, "
        "`net.Theirs`, `six.member`, `backcourt command`, `file/path` and\n```python\nCode\n```\n"
    )
    assert described(text, "ecs") == {"One", "two", "Three", "four", "Five", "f", "net", "six"}


@pytest.mark.parametrize("module", PUBLIC)
def test_every_public_name_is_described_in_its_modules_reference(module):
    pages = [(ROOT / "docs" / f"{page}.md").read_text("utf-8") for page in PUBLIC[module]]
    assert not set(import_module(module).__all__) - described("\n".join(pages), module)


def test_the_manual_and_the_examples_import_only_public_names():
    sources = [path.read_text("utf-8") for path in (ROOT / "examples").rglob("*.py")]
    for source in sources + [block for page in PAGES for block in examples(page)]:
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.ImportFrom) and node.module.split(".")[0] in IMPORT_NAMES:
                assert node.module in PUBLIC
                public = import_module(node.module).__all__
                assert {each.name for each in node.names} <= set(public)
