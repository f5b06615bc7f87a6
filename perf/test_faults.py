"""How late a server's other rooms are in the tick in which one match of Hoops fails."""

from dataclasses import replace
from functools import partial
from time import thread_time

import pytest

from ecs import Match, OneMatch, Schedule, rule, system
from games.hoops import HOOPS
from net.hosting.crashes import save_crash
from net.server.config import ServerConfig
from net.server.core import ServerCore
from systems import Velocity

ROOMS, FATAL_TICK = 500, 40


@rule
def divide(match: OneMatch) -> None:
    assert 1 // (match.tick - FATAL_TICK) < 2


@rule
def loop(match: OneMatch) -> None:
    while match.tick == FATAL_TICK:
        pass


@rule
def spawn(match: OneMatch) -> None:
    while match.tick == FATAL_TICK:
        match.spawn(Velocity())


@system(writes=[])
def raise_on_columns(world):
    assert FATAL_TICK not in world.per_match(Match)[0].tick


@pytest.mark.parametrize("fault", [divide, loop, spawn, raise_on_columns], ids=lambda f: f.name)
def test_the_tick_in_which_one_room_fails(benchmark, figure, tmp_path, fault):
    """The oldest room is the first to reach the fatal tick. The crash's writing is not timed."""
    game = replace(HOOPS, schedule=Schedule(*HOOPS.schedule.systems, fault))
    config = ServerConfig(on_failure=partial(save_crash, tmp_path, disk_jobs=[].append))
    simulation = ServerCore([game], config).simulations[game.name]
    simulation.end_room = lambda room, reason: simulation.close_room(room)

    def tick():
        started = thread_time()
        assert simulation.advance(simulation.clock.due)
        return (thread_time() - started) * 1000

    simulation.open_room("first", True, 0)
    tick()
    for number in range(1, ROOMS):
        simulation.open_room(str(number), True, 0)
    usual = min(tick() for _ in range(1, FATAL_TICK))
    fatal = benchmark.pedantic(tick)
    assert len(simulation.rooms) == ROOMS - 1
    figure(f"One of {ROOMS} rooms fails: {fault.name}", f"{fatal:.0f} ms of CPU, for {usual:.1f}")
