"""Ruff bans the functions whose bits vary between machines. This bans their other spellings."""

import ast
from pathlib import Path

ROOT = Path(__file__).parent.parent
METHODS = {"dot", "clip"}


def banned(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.BinOp | ast.AugAssign):
            whole_numbers = isinstance(node, ast.BinOp) and all(
                isinstance(side, ast.Constant) and isinstance(side.value, int)
                for side in (node.left, node.right)
            )
            if isinstance(node.op, ast.MatMult | ast.Pow) and not whole_numbers:
                yield node.lineno
        elif isinstance(node, ast.Call):
            method = isinstance(node.func, ast.Attribute) and node.func.attr in METHODS
            if method or getattr(node.func, "id", "") == "pow":
                yield node.lineno


def test_each_spelling_is_found():
    source = "a @ b\na ** 2\na **= b\na.dot(b)\na.clip(0, b)\npow(a, b)\n2 ** 31\nf(**a)"
    assert sorted(banned(source)) == [1, 2, 3, 4, 5, 6]


def test_simulation_code_has_none():
    """In a rule, and so in the compiler's library, `**` is the engine's own."""
    files = [
        path
        for folder in ("ecs", "systems", "games")
        for path in (ROOT / folder).rglob("*.py")
        if not {"view", "view.py", "app", "cli", "compiler"} & set(path.relative_to(ROOT).parts)
    ]
    assert len(files) > 40
    assert [f"{path}:{line}" for path in files for line in banned(path.read_text("utf-8"))] == []
