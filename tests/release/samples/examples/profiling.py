"""Profiling: what each system of a schedule reads and writes, and how long it takes."""

from ecs import Profiler, Schedule, Survey, World
from systems import Gravity, Position, Velocity, move, propagate

world, schedule = World(), Schedule(move.using((0.025, 0.025, 0.025)), propagate)
world.spawn_batch(100_000, Position(), Velocity(), Gravity(pull=0.25))

with Survey(world) as survey:
    schedule.run(world)
print(survey.describe(schedule))

with Profiler(world) as profiler:
    for _ in range(50):
        schedule.run(world)
for name, times in profiler.frame().times().items():
    print(f"{name}: {len(times)} runs, {times.mean():.0f} microseconds each")
