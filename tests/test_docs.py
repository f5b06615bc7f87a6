"""The manual's examples run, its links lead somewhere, and it agrees with each `__all__`."""

import ast
import re
import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType

import pytest

from games.catalog import IMPORT_NAMES

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```python\n(.*?)^```$", re.DOTALL | re.MULTILINE)
PUBLIC = [
    "ecs", "systems", "systems.collision", "systems.esper_bridge", "net",
    "render", "render.theme", "render.synth", "games.hoops", "games.pong", "games.breaker",
]  # fmt: skip


def examples(page):
    """Return a page's Python blocks, padded so that a traceback gives the page's line numbers."""
    text = page.read_text(encoding="utf-8")
    return ["\n" * text.count("\n", 0, block.start(1)) + block[1] for block in BLOCK.finditer(text)]


@pytest.mark.parametrize("page", [*filter(examples, PAGES)], ids=lambda page: page.name)
def test_the_examples_of_a_page_run_in_order(page, tmp_path, monkeypatch):
    module = ModuleType(f"examples_of_{page.stem}")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    monkeypatch.chdir(tmp_path)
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


@pytest.mark.parametrize("module", PUBLIC)
def test_every_public_name_is_in_the_manual(module):
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    code = " ".join(re.findall(r"```.*?```|`[^`\n]+`", manual, re.DOTALL))
    assert not set(import_module(module).__all__) - set(re.findall(r"\w+", code))


def test_the_manual_and_the_examples_import_only_public_names():
    sources = [path.read_text("utf-8") for path in (ROOT / "examples").glob("*.py")]
    for source in sources + [block for page in PAGES for block in examples(page)]:
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.ImportFrom) and node.module.split(".")[0] in IMPORT_NAMES:
                assert node.module in PUBLIC
                public = import_module(node.module).__all__
                assert {each.name for each in node.names} <= set(public)
