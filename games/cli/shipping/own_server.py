"""Finds the server that a game names in `run(GAME, server=...)`.

A packed program does not run the game's `__main__` block, so the call is read from its source.
"""

import ast
from collections.abc import Iterator
from pathlib import Path

from games.catalog import checked_server, is_file, module_files
from games.cli.shipping.own_files import OwnFiles
from games.errors import UsageError


def named_server(own: OwnFiles) -> str:
    """Return the server's address, or nothing if the game names none."""
    main = own.source if is_file(own.source) else module_files().get(own.source.partition(":")[0])
    files = [own.root / each for each in (main, *own.files) if each and is_file(each)]
    return next((checked_server(text) for file in files for text in _servers_in(file)), "")


def _servers_in(file: Path) -> Iterator[str | None]:
    if b"standalone" not in (source := file.read_bytes()):
        return
    nodes = [*ast.walk(ast.parse(source))]
    names = {"run", *(n.asname for n in nodes if isinstance(n, ast.alias) and n.name == "run")}
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        if ast.unparse(call.func).rpartition(".")[2] in names:
            for given in (each.value for each in call.keywords if each.arg == "server"):
                match _assigned(given.id, nodes) if isinstance(given, ast.Name) else [given]:
                    case [ast.Constant(str() | None as text)]:
                        yield text
                    case _:
                        raise UsageError(
                            f"{file}:{call.lineno}: to be packed, run()'s server must be a string, "
                            "or a name to which this file assigns one string"
                        )


def _assigned(name: str, nodes: list[ast.AST]) -> list[ast.expr | None]:
    return [
        node.value
        for node in nodes
        if isinstance(node, ast.Assign | ast.AnnAssign)
        and name
        in map(ast.unparse, node.targets if isinstance(node, ast.Assign) else [node.target])
    ]
