"""100,000 particles that move and collide. `backcourt play examples/particles.py --watch`"""

import numpy as np

import ecs
from ecs import World, roll, system
from systems import Position, Velocity, move
from systems.collision import SPHERE, Shapes, contacts

COUNT, RADIUS = 100_000, 0.55
WIDTH, HEIGHT = 1280, 720


class NoControls(ecs.Input): ...


def scatter(world: World) -> None:
    """Spawn a still gas, with a fast band across it. The particles belong to no match."""
    x, y, vx, vy = (roll(0, 0, name, np.arange(COUNT)) for name in ("x", "y", "vx", "vy"))
    jet, flat = 9 * (abs(y - 0.5) < 0.08) * np.sign(0.5 - x), np.zeros(COUNT)
    places = np.column_stack([x * WIDTH, y * HEIGHT, flat])
    speeds = np.column_stack([vx - 0.5 + jet, vy - 0.5, flat])
    world.spawn_batch(COUNT, Position(xyz=places), Velocity(xyz=speeds))


@system(writes=[Velocity])
def bounce_off_walls(world: World) -> None:
    for at, velocity in world.query(Position, Velocity):
        for axis, size in enumerate((WIDTH, HEIGHT)):
            place, speed = at.xyz[:, axis], velocity.xyz[:, axis]
            speed[((place < 0) & (speed < 0)) | ((place > size) & (speed > 0))] *= -1


@system(writes=[Velocity])
def bounce_off_each_other(world: World) -> None:
    """Equal masses that are closing swap the parts of their velocities along the normal."""
    for at, velocity in world.query(Position, Velocity):
        pairs = contacts(Shapes(SPHERE, (RADIUS, 0, 0), at.xyz))
        # A particle takes one bounce in a tick: two at once would add energy.
        touches = np.bincount(np.concatenate([pairs["a"], pairs["b"]]), minlength=COUNT)
        pairs = pairs[touches[pairs["a"]] + touches[pairs["b"]] == 2]
        a, b, normal = pairs["a"], pairs["b"], pairs["normal"]
        closing = ((velocity.xyz[a] - velocity.xyz[b]) * normal).sum(axis=1, keepdims=True)
        swap = normal * np.where(closing > 0, closing, 0)
        velocity.xyz[a] -= swap
        velocity.xyz[b] += swap


def view() -> object:
    from render import Canvas, Frame, View, mix, rgb

    palette = np.asarray(mix(rgb("#1f4fd8"), rgb("#ffd060"), np.linspace(0, 1, 64)), np.float32)

    class ParticlesView(View):
        def pose(self, world: World) -> ecs.Array:
            return np.concatenate([at.xyz for (at,) in world.query(Position)])

        def draw(self, canvas: Canvas, frame: Frame) -> None:
            canvas.show(0, 0, WIDTH, HEIGHT)
            for (velocity,) in frame.world.query(Velocity):
                speed = abs(velocity.xyz[:, 0]) + abs(velocity.xyz[:, 1])
                colors = palette.take((speed * 12).astype(int), axis=0, mode="clip")
                canvas.disc(frame.pose[:, 0], frame.pose[:, 1], 1.5 * RADIUS, colors)

    return ParticlesView()


def results(world: World) -> ecs.Results:
    nothing = np.zeros(len(world.matches), int)
    return ecs.Results(nothing[:, None], nothing > 0, nothing)


PARTICLES = ecs.Game(
    name="particles",
    rules_version=1,
    tick_rate=20,
    seats=1,
    input=NoControls,
    scenery=scatter,
    setup=lambda world, matches: None,
    schedule=ecs.Schedule(move.using((1, 1, 1)), bounce_off_walls, bounce_off_each_other),
    results=results,
    view=view,
)
