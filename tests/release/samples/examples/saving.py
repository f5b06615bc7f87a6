"""Saved worlds: a file from an old program opens in one whose component has gained a field."""

from pathlib import Path
from tempfile import TemporaryDirectory

from ecs import F32, U8, Component, World, default, load_world, save_world


def old_program(path: Path) -> None:
    class Health(Component):
        points: F32

    world = World()
    world.spawn_batch(2, Health(points=[4, 7]))
    save_world(world, path)


def new_program(path: Path) -> None:
    class Health(Component):
        points: F32
        lives: U8 = default(3)

    for (health,) in load_world(path, Health).query(Health):
        print("points:", health.points.tolist(), "lives:", health.lives.tolist())


with TemporaryDirectory() as folder:
    old_program(Path(folder, "game.bcw"))
    new_program(Path(folder, "game.bcw"))
