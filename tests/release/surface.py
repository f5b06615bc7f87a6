"""Lists the public names and commands of whichever Backcourt is installed, with their parameters.

A name is listed by the way a program reaches it, so a private class may be renamed or moved.
"""

import ast
import inspect
import io
import os
import re
import textwrap
import time
from contextlib import redirect_stdout
from importlib import import_module
from inspect import Parameter, Signature
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import ecs
from games.cli import main
from games.pong import PONG
from net import Client, Server
from systems import collision

MODULES = [
    "ecs", "systems", "systems.collision", "systems.esper_bridge", "net",
    "render", "render.theme", "render.synth", "games.hoops", "games.pong", "games.breaker",
    "systems.bodies", "systems.tilemap", "games.standalone", "games.learning",
]  # fmt: skip
PACKAGES = {module.split(".")[0] for module in MODULES}
MADE_BY_A_WORLD = {"ecs.MatchState", "ecs.Query", "ecs.Snapshot"}
"""Their constructors take private things, which no program has."""
PROTOCOLS = {
    "__call__", "__len__", "__bool__", "__iter__", "__getitem__", "__enter__", "__exit__",
}  # fmt: skip


def surface():
    """Return each name's parameters as text, such as `(a, /, b=...)`, or "" if it is not called."""
    found = {"games.cli.main": _parameters(main)}
    for module in map(import_module, MODULES):
        for name in module.__all__:
            path, value = f"{module.__name__}.{name}", getattr(module, name)
            called = inspect.isroutine(value) or _is_ours(value)
            found[path] = _parameters(value) if called and path not in MADE_BY_A_WORLD else ""
            if _is_ours(value):
                found |= _members(path, value)
    for path, value in (_reached_in_a_world() | _reached_in_a_client()).items():
        found |= _members(path, type(value))
    return dict(sorted((found | _fields_of_collision_results() | _commands()).items()))


def _is_ours(value):
    return inspect.isclass(value) and value.__module__.split(".")[0] in PACKAGES


def _parameters(function, skip=0):
    try:
        parameters = list(inspect.signature(function).parameters.values())[skip:]
    except ValueError:  # An exception takes what its built-in base does.
        return "(*args)"
    return _spelt(
        Parameter(each.name, each.kind, default=each.empty if each.default is each.empty else ...)
        for each in parameters
    )


def _spelt(parameters):
    return str(Signature(list(parameters))).replace("Ellipsis", "...")


def _members(path, cls):
    """Return a class's methods, properties, fields, and the attributes that its methods set."""
    names = set()
    for base in filter(_is_ours, cls.__mro__):
        names |= {*vars(base), *inspect.get_annotations(base), *_set_on_self(base)}
    members = {}
    for name in names:
        if name in PROTOCOLS or not name.startswith("_"):
            value = getattr(cls, name, None)
            takes_self = inspect.isfunction(inspect.getattr_static(cls, name, None))
            called = inspect.isfunction(value) or inspect.ismethod(value)
            members[f"{path}.{name}"] = _parameters(value, takes_self) if called else ""
    return members


def _set_on_self(cls):
    for node in ast.walk(ast.parse(textwrap.dedent(inspect.getsource(cls)))):
        match node:
            case ast.Attribute(ast.Name("self"), name, ast.Store()):
                yield name


def _reached_in_a_world():
    """Return objects that a program gets from public names, though their classes are private."""
    world, reached, calls = PONG.new_world(), {}, count()
    PONG.open(world, 0)

    @ecs.system(writes=[ecs.ChildOf], watches=[ecs.ChildOf])
    def watch(world):
        reached["World.removed()"] = world.removed(ecs.ChildOf)

    @ecs.system(writes=[PONG.input])
    def drift(world):
        world.grid(PONG.input)[0].stamp = next(calls)

    with ecs.Profiler(world) as profiler:
        ecs.Schedule(watch).run(world)
    unsound = ecs.Game(**vars(PONG) | {"schedule": ecs.Schedule(drift)})
    for name in ("matches", "commands", "hierarchy", "per_match", "grid"):
        reached[f"World.{name}"] = getattr(world, name)
    reached["World.tables()[0]"] = world.tables()[0]
    reached["Timings.spans[0]"] = profiler.frame().spans[0]
    reached["synctest()"] = ecs.synctest(unsound, ticks=20)
    return {f"ecs.{path}": value for path, value in reached.items()}


def _reached_in_a_client():
    with (
        TemporaryDirectory() as folder,
        Server([PONG], hosts=["127.0.0.1"], port=0, folder=Path(folder)).start() as server,
        Client(PONG, server.local_address, folder=Path(folder)) as client,
    ):
        client.quick_match()
        _poll(client, lambda: client.room)
        client.say("hello")
        client.list_rooms()
        _poll(client, lambda: client.chat and client.rooms)
        reached = {"stats": client.stats, "chat[0]": client.chat[0], "rooms[0]": client.rooms[0]}
    return {f"net.Client.{path}": value for path, value in reached.items()}


def _poll(client, done):
    deadline = time.monotonic() + 30
    while not done():
        assert time.monotonic() < deadline, client.reason
        client.poll()
        time.sleep(0.005)


def _fields_of_collision_results():
    balls = collision.Shapes(collision.SPHERE, (1, 0, 0), [(0, 0, 0), (1, 0, 0)])
    space, ray = collision.Space.of(ecs.World()), ((0, 0, 0), (1, 0, 0), 1)
    results = {
        "contacts": collision.contacts(balls),
        "overlaps": collision.overlaps(balls, balls),
        "raycast": collision.raycast(balls, *ray),
        "raycast_all": collision.raycast_all(balls, *ray),
        "sweep": collision.sweep(balls, *ray, 1),
        "Space.overlaps": space.overlaps(collision.Shape.sphere(1), (0, 0, 0)),
        "Space.raycast": space.raycast(*ray),
        "Space.raycast_all": space.raycast_all(*ray),
        "Space.sweep": space.sweep(*ray, 1),
    }
    return {
        f"systems.collision.{name}()[{field!r}]": ""
        for name, rows in results.items()
        for field in rows.dtype.names
    }


def _commands(*words):
    """Read `--help`. Arguments are listed as positional parameters, and flags as keywords."""
    with redirect_stdout(io.StringIO()) as out, patch.dict(os.environ, COLUMNS="500"):
        assert main([*words, "--help"]) == 0
    found, arguments, flags = {}, [], []
    for title, rows in re.findall(r"─ (\w+) ─.*\n((?:│.*\n)+)", out.getvalue()):
        for required, names in re.findall(r"^│ (\*)? {0,3}(\S+(?: \S+)*)", rows, re.MULTILINE):
            default = Parameter.empty if required else ...
            if title == "Arguments":
                name = names.split()[0].replace("-", "_")
                arguments.append(Parameter(name, Parameter.POSITIONAL_ONLY, default=default))
            elif title == "Commands" and not names.startswith("-"):
                found |= _commands(*words, names.split()[0])
            else:
                for flag in re.findall(r"(?<![\w-])--?([\w-]+)", names):
                    name = flag.replace("-", "_")
                    flags.append(Parameter(name, Parameter.KEYWORD_ONLY, default=default))
    return found | {" ".join(["backcourt", *words]): _spelt(arguments + flags)}
