"""The parts of `ecs` work together through names that they offer, and leave the others alone."""

import ast
from pathlib import Path

import ecs

NAMED_TUPLES = {"_replace", "_make", "_asdict"}


def foreign_private_names(source):
    """Return the underscore names that a module imports, or uses on objects without defining."""
    used, defined = set(), set()
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.FunctionDef(name) | ast.Name(name, ast.Store()):
                defined.add(name)
            case ast.Attribute(ast.Name("self" | "cls"), name):
                defined.add(name)
            case ast.Attribute(_, name) | ast.alias(name):
                used.add(name)
    private = {name for name in used if name.startswith("_") and not name.endswith("__")}
    return private - defined - NAMED_TUPLES


def test_no_module_touches_the_private_names_of_another():
    assert foreign_private_names("world._state.flush()") == {"_state"}
    paths = Path(ecs.__file__).parent.rglob("*.py")
    found = {path.name: foreign_private_names(path.read_text(encoding="utf-8")) for path in paths}
    assert {name: names for name, names in found.items() if names} == {}
