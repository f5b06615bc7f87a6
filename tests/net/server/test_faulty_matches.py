"""What goes wrong in one match ends its room, and no other room can tell."""

import json
import re
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from ecs import BOT, EMPTY, Broadcast, OneMatch, Results, RuleError, Schedule, load_world, system
from net import Limits
from net.hosting.archive import Archive
from net.hosting.crashes import save_crash
from net.replay import Replay
from tests.net.network import Network
from tests.traps import Controls, Runner, Trap, check, line_of, traps

ENDED = "an error in the rules of traps has ended the match"


class Arcade:
    """A server with one person in each room, beside a bot. It notes each room's every tick."""

    def __init__(self, game, rooms, folder, **limits):
        self.game, self.folder, self.ticks = game, folder, {}
        self.network = network = Network(
            game,
            limits=Limits(address_share=1, **limits),
            replays=Archive(folder / "replays", 100),
            on_failure=partial(save_crash, folder / "crashes"),
        )
        self.simulation, self._send = network.simulation, network.simulation.model.send
        self.simulation.model.send = self._note
        self.players = [network.connect(fps=20) for _ in range(rooms)]
        for number, player in enumerate(self.players):
            player.create_room()
            player.feed(Controls(steer=number % 5))
        network.until(lambda: all(each.status == "playing" for each in self.players))
        network.run(0.5)
        self.rooms = [network.room_of(each) for each in self.players]

    def _note(self, now):
        world = self.simulation.world
        (inputs,) = world.grid(Controls)
        for row, room in enumerate(self.simulation.rooms):
            noted = inputs[[row]], world.matches.checksum(room.match), now
            self.ticks.setdefault(room, []).append(noted)
        self._send(now)

    def spring(self, number, trap):
        self.players[number].feed(Controls(trap=trap))

    def check(self, *faulty):
        """Play each sound room again, alone and with new bots, and compare every tick."""
        ended = [n for n, player in enumerate(self.players) if player.status != "playing"]
        assert (ended, {self.players[n].reason for n in ended}) == (list(faulty), {ENDED})
        assert self.network.core.counts.rules_errors == len(faulty)
        for number in set(range(len(self.rooms))) - set(faulty):
            room, world, bots = self.rooms[number], self.game.new_world(), self.game.new_bots()
            (match,) = self.game.open(world, room.seed).tolist()
            for inputs, checksum, _ in self.ticks[room]:
                inputs.steer[inputs.occupant == BOT] = 0
                inputs.occupant[inputs.occupant == BOT] = EMPTY
                self.game.seat_bots(world, inputs, bots)
                self.game.step(world, inputs)
                assert world.matches.checksum(match) == checksum
            times = [now for *_, now in self.ticks[room]] + [self.network.now]
            assert np.diff(times).max() < 1.01 / self.game.tick_rate
            assert self.players[number].stats.desyncs == 0

    def crash_of(self, number):
        for folder in (self.folder / "crashes").iterdir():
            tick = json.loads((folder / "tick.json").read_text())
            if tick["seeds"] == [self.rooms[number].seed]:
                return load_world(folder / "world.bcw", self.game), tick["inputs"]
        raise AssertionError(f"room {number} has left no crash")


def logged_line(caplog, room):
    (line,) = re.findall(rf"rules_error game=traps room={room.code} .* at=\S*:(\d+)", caplog.text)
    return int(line)


@pytest.mark.parametrize(
    ("trap", "statement", "words"),
    [
        (Trap.DIVIDE, "runner.turns += 1 //", "division by zero"),
        (Trap.LOOP, "while runner.trap == Trap.LOOP", "ms of CPU time"),
        (Trap.SPAWN, "match.spawn(Litter())", "100,000 commands and events"),
    ],
)
def test_one_of_fifty_rooms_breaks_and_the_others_have_the_checksums_that_they_have_alone(
    tmp_path, caplog, monkeypatch, trap, statement, words
):
    monkeypatch.setenv("BACKCOURT_RULES", "c")
    arcade = Arcade(traps(match_time=0.5), 50, tmp_path, match_time=0.5)
    arcade.spring(17, trap)
    arcade.network.run(1)
    arcade.check(17)
    assert logged_line(caplog, arcade.rooms[17]) == line_of(statement)
    world, inputs = arcade.crash_of(17)
    with pytest.raises(RuleError, match=words):
        arcade.game.step(world, Controls(**inputs))


@pytest.mark.usefixtures("rules_mode")
@pytest.mark.parametrize("trap", [each for each in Trap if Trap.NONE < each < Trap.OBSERVE])
def test_each_kind_of_fault_ends_its_own_rooms_alone(tmp_path, trap):
    arcade = Arcade(traps(), 5, tmp_path, match_entities=150)
    arcade.spring(1, trap)
    arcade.spring(3, trap)
    arcade.network.run(3 if trap == Trap.RESULTS else 0.6)  # A recording asks for the results.
    arcade.check(1, 3)
    assert all(len(arcade.crash_of(number)[0].matches) == 1 for number in (1, 3))
    assert arcade.network.core.counts.recording_errors == 0
    arcade.network.core.close("done", arcade.network.now)
    for number in (0, 2, 4) if trap == Trap.RESULTS else range(5):
        (path,) = tmp_path.glob(f"replays/*-{arcade.rooms[number].code}.*")
        assert Replay(path).verify(replace(arcade.game, match_time=9)).verified


def risky_results(match: OneMatch) -> Results:
    return Results((0, 1 // (match.player(0, Runner).trap - Trap.RESULTS)), False, 0)


def test_results_in_rules_that_fail_end_their_own_room_alone(tmp_path):
    arcade = Arcade(replace(traps(), results=risky_results), 3, tmp_path)
    arcade.spring(1, Trap.RESULTS)
    arcade.network.run(3)  # A recording asks for the results.
    arcade.check(1)


@pytest.mark.parametrize("trap", [Trap.COLUMN, Trap.FLUSH])
def test_a_fault_that_names_no_match_is_found_by_playing_them_apart(tmp_path, trap):
    arcade = Arcade(traps(columns=True), 11, tmp_path)
    for number in (0, 6, 7):
        arcade.spring(number, trap)
    arcade.network.run(1)
    arcade.check(0, 6, 7)
    world, inputs = arcade.crash_of(6)
    with pytest.raises(Exception, match=r"COLUMN|serials"):
        arcade.game.step(world, Controls(**inputs))


def test_bots_on_columns_are_played_apart_too(tmp_path):
    def bots(world):
        check(world, Trap.COLUMN)
        return game.blank_inputs(world)

    game = replace(traps(), bots=lambda level: bots)
    arcade = Arcade(game, 5, tmp_path)
    arcade.spring(2, Trap.COLUMN)
    arcade.network.run(1)
    arcade.check(2)


def test_an_error_in_one_rooms_broadcast_state_ends_that_room_alone(tmp_path):
    def state(world):
        check(world, Trap.COLUMN)
        return {"x": world.grid(Runner)[0].x}

    arcade = Arcade(replace(traps(), broadcast=Broadcast(state=state)), 3, tmp_path)
    arcade.spring(1, Trap.COLUMN)
    arcade.network.run(1)
    arcade.check(1)


def with_system(function):
    game = traps()
    return replace(game, schedule=Schedule(*game.schedule.systems, system(writes=[])(function)))


def test_an_error_that_does_not_come_again_ends_no_room(tmp_path):
    waiting = []

    def hiccup(world):
        if waiting and len(world.matches) > 1:
            raise waiting.pop()

    arcade = Arcade(with_system(hiccup), 3, tmp_path)
    waiting.append(MemoryError())
    arcade.network.run(1)
    assert [each.status for each in arcade.players] == ["playing"] * 3
    assert arcade.network.core.counts.rules_errors == 1


def test_of_matches_that_fail_only_together_the_oldest_plays_on():
    network = Network(with_system(lambda world: bool(world.matches.ids) and None))
    first, second = network.seat(), network.connect()
    second.create_room()
    network.run(1)
    assert (first.status, second.reason) == ("playing", ENDED)


def test_a_client_whose_prediction_raises_plays_on_if_the_server_does_not_play_that_input():
    network = Network(traps())
    player = network.seat()
    player.weather.uplink_out = True
    player.feed(Controls(trap=Trap.DIVIDE))
    network.run(0.1)
    player.feed(Controls())
    network.run(1)
    player.weather.uplink_out = False
    network.run(2)
    assert (player.status, player.stats.desyncs) == ("playing", 0)
    assert player.tick >= network.room_of(player).tick
