"""The folders show the structure: each is small, and each part is in the manual's diagram."""

import re
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import grimp
import pytest

from games.catalog import IMPORT_NAMES

ROOT = Path(__file__).parent.parent
MOST_FILES = 16
BUILT = {".pyc", ".so", ".pyd", ".o"}


def test_no_folder_of_source_or_tests_is_too_large_to_take_in():
    units = {  # A C file and its header count as one.
        (path.parent.relative_to(ROOT).as_posix(), path.stem)
        for top in (*IMPORT_NAMES, "tests")
        for path in (ROOT / top).rglob("[!.]*")
        if path.is_file() and path.suffix not in BUILT and path.name != "__init__.py"
        if path.parent.name != "prebuilt"
    }
    sizes = Counter(folder for folder, _ in units)
    assert sizes.keys() >= {*IMPORT_NAMES, "tests"}
    assert {folder: size for folder, size in sizes.items() if size > MOST_FILES} == {}


def test_no_module_is_in_an_import_circle_even_through_a_package_or_for_types():
    """import-linter's contract compares siblings, so it misses a circle through an `__init__`."""
    graph = grimp.build_graph(*IMPORT_NAMES, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(TopologicalSorter(imports).static_order())
    assert order.index("net.client.client") < order.index("net")  # Imported only for its type.


@pytest.mark.parametrize("package", IMPORT_NAMES)
def test_the_diagram_has_every_folder_of_a_package_and_nothing_that_is_gone(package):
    page = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    (box,) = re.findall(rf'<b>{package}</b>(.*?)"]', page, re.DOTALL)
    drawn = set(re.findall(r"\w+", box))
    folders = {path.parent.name for path in (ROOT / package).glob("*/__init__.py")}
    modules = {path.stem for path in (ROOT / package).glob("*.py")}
    assert folders <= drawn <= folders | modules
