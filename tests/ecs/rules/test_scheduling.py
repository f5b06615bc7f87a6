"""Rules among other systems: settings, conditions, fusing, the profiler, games and bots."""

from dataclasses import replace

import numpy as np
import pytest

from ecs import (
    BOT,
    I8,
    I32,
    PERSON,
    Component,
    EcsError,
    FieldError,
    Game,
    Input,
    Match,
    OneMatch,
    Profiler,
    Results,
    Schedule,
    Survey,
    World,
    bot,
    held,
    load_world,
    rule,
    save_world,
    synctest,
    system,
)
from ecs.internal import plan_of

pytestmark = pytest.mark.usefixtures("rules_mode")


class Count(Component):
    n: I32


class Asleep(Component): ...


class Crumb(Component):
    size: I32


def add(count: Count, by: int, times: int = 1) -> None:
    count.n += by * times


@rule
def double(count: Count) -> None:
    count.n *= 2


@system(writes=[Count])
def negate(world):
    for (count,) in world.query(Count):
        count.n *= -1


def counted(seeds=(0, 1, 2, 3)):
    """A count of 1 in each match, and last one outside them."""
    world = World()
    inside = world.spawn_batch(len(seeds), Count(n=1), match=world.matches.open(seeds))
    return world, [*inside, world.spawn(Count(n=1))]


def after(*systems):
    world, ids = counted()
    Schedule(*systems).run(world)
    return world.get(ids, Count).n.tolist()


def test_rules_and_column_systems_run_in_their_order():
    first, second = rule(add).using(2), rule(name="again")(add).using(times=5).using(by=1)
    assert after(first, double, negate, second) == [-1] * 5


def test_a_rule_passes_over_scenery_and_what_it_is_without():
    world = World()
    (wall,) = world.matches.add_scenery(1, Count(n=1))
    ids = [wall, world.spawn(Count(n=1), Asleep()), world.spawn(Count(n=1))]
    Schedule(rule(without=[Asleep])(add).using(1)).run(world)
    assert world.get(ids, Count).n.tolist() == [1, 1, 2]


def odd(match: OneMatch) -> bool:
    return match.seed % 2 == 1


def late(world):
    return world.per_match(Match)[0].seed >= 2


@pytest.mark.parametrize(("work", "done"), [(double, 2), (negate, -1)])
def test_either_kind_of_condition_limits_either_kind_of_system(work, done):
    last = rule(add).using(10)
    assert after(work.when(odd), last) == [11, done + 10, 11, done + 10, 11]
    assert after(work.when(late)) == [1, 1, done, done, 1]
    assert after(work.when(odd).when(late)) == [1, 1, 1, done, 1]


def test_in_a_world_with_no_match_one_bool_decides():
    world, ids = counted([])
    Schedule(double.when(lambda _: True), rule(add).using(1).when(lambda _: False)).run(world)
    assert world.get(ids, Count).n.tolist() == [2]


def test_consecutive_rules_are_one_call(rules_mode):
    one, two, three = (rule(name=name)(add).using(1) for name in "abc")
    mixed, plain = Schedule(one, two.when(odd), negate, three), Schedule(one, two.when(odd))
    compiled = rules_mode == "c"
    assert [step.name for step in plan_of(mixed).fused] == [
        "a",
        *["b"] * (not compiled),
        "negate",
        "c",
    ]
    assert (plan_of(plain).whole is not None) == compiled


def test_the_profiler_times_each_rule_and_says_which_are_compiled(rules_mode):
    @rule
    def slow(count: Count) -> None:
        for _ in range(5000):
            count.n = (count.n * 7 + 1) % 1000

    world, _ = counted()
    with Profiler(world) as profiler:
        for _ in range(3):
            Schedule(double, slow, negate).run(world)
    timings = profiler.frame()
    assert {name: len(each) for name, each in timings.times().items()} == dict.fromkeys(
        ("double", "slow", "negate"), 3
    )
    assert timings.times()["slow"].min() > 0
    assert timings.compiled == ({"double", "slow"} if rules_mode == "c" else set())


def test_reads_and_writes_are_inferred_through_helpers(rules_mode):
    def feed(count: Count, crumb: Crumb) -> None:
        count.n += crumb.size

    @rule
    def eat(match: OneMatch, count: Count) -> None:
        for (crumb,) in match.query(Crumb):
            feed(count, crumb)

    schedule, (world, _) = Schedule(eat), counted()
    assert eat.writes == {Count}
    title = " 1 eat (compiled)" if rules_mode == "c" else " 1 eat"
    assert str(schedule).splitlines() == [title, "     reads   Crumb", "     writes  Count"]
    with Survey(world) as survey:
        schedule.run(world)
    assert survey.rows() == {"eat": 5}


def test_a_rule_run_by_a_column_system_needs_its_writes_declared():
    def outer(world):
        rule(add).run(world, 4)

    assert after(system(writes=[Count])(outer)) == [5] * 5
    with pytest.raises(EcsError, match="writes Count"):
        after(system()(outer))


class Controls(Input):
    push: I8 = held(-3, 3)


class Memory(Component):
    calls: I32


@rule
def play(match: OneMatch) -> None:
    for (controls,), (count,) in zip(match.query(Controls), match.query(Count), strict=True):
        count.n += controls.push
    if match.roll("crumb") < 0.3:
        match.spawn(Crumb(size=match.tick))


@bot
def pusher(match: OneMatch, seat: int, memory: Memory, most: int) -> Controls:
    memory.calls += 1
    return Controls(push=min(memory.calls, most) * (1 if seat else -1))


def make_game(**changes):
    def results(world):
        (count,) = world.grid(Count)
        return Results(count.n.copy(), count.n[:, 0] > 99, count.n[:, 0] * 0)

    game = Game(
        name="push", rules_version=1, tick_rate=10, seats=2, input=Controls,
        setup=lambda world, ids: world.spawn_batch(2 * len(ids), Count(), match=ids.repeat(2)),
        schedule=Schedule(play), results=results, bots=lambda level: pusher.using(most=3),
    )  # fmt: skip
    return replace(game, **changes)


def test_a_game_of_rules_keeps_the_law_and_is_saved_with_what_it_spawns(tmp_path):
    game = make_game()
    assert synctest(game, 30) is None
    world, bots = game.new_world(), game.new_bots()
    game.open(world, [1, 2])
    for _ in range(20):
        game.step_offline(world, bots)
    assert world.query(Crumb).count()
    save_world(world, tmp_path / "world")
    assert load_world(tmp_path / "world", game).checksum() == world.checksum()


def test_a_bots_memory_follows_its_match_and_is_in_no_snapshot():
    game = make_game()
    world, bots = game.new_world(), game.new_bots()
    first, _ = game.open(world, [1, 2])
    saved = world.snapshot()
    assert game.step_offline(world, bots).push.tolist() == [[-1, 1]] * 2
    world.restore(saved)
    world.matches.close(first)
    game.open(world, 3)
    moves = game.step_offline(world, bots)
    assert moves.push.tolist() == [[-2, 2], [-1, 1]]
    assert (moves.occupant == BOT).all()
    assert game.new_bots()(world).push.tolist() == [[-1, 1]] * 2


def test_bots_leave_a_persons_seat_alone():
    game = make_game()
    world = game.new_world()
    game.open(world, 1)
    inputs = game.blank_inputs(world)
    inputs.occupant[0, 0], inputs.push[0, 0] = PERSON, 2
    game.step_offline(world, game.new_bots(), inputs)
    assert game.results(world).score.tolist() == [[2, 1]]
    assert inputs.push.tolist() == [[2, 0]]


@pytest.mark.parametrize("systems", [(play,), (play, negate)])
def test_an_input_out_of_range_is_refused_and_changes_nothing(systems):
    game = make_game(schedule=Schedule(*systems))
    world = game.new_world()
    game.open(world, [1, 2])
    before, inputs = world.checksum(), game.blank_inputs(world)
    inputs.push[1, 1] = -4
    for given in (inputs, inputs[np.arange(2)]):
        with pytest.raises(FieldError, match="push takes -3 to 3; got -4"):
            game.step(world, given)
    assert world.checksum() == before
