"""Rollback: go back to a snapshot, and play on with what is now known."""

from ecs import Schedule, World
from systems import Position, Velocity, move

world, schedule = World(), Schedule(move.using((1, 1, 1)))
runner = world.spawn(Position(), Velocity(xyz=(1, 0, 0)))
confirmed = world.snapshot()


def play(label: str) -> None:
    for _ in range(8):
        schedule.run(world)
    print(label, "x =", world.get(runner, Position).xyz[0])


play("predicted")
world.restore(confirmed)  # Word has come that the runner turned round.
world.set(runner, Velocity(xyz=(-1, 0, 0)))
play("corrected")
