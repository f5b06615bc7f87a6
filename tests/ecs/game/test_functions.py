"""`setup`, `results` and `reward` for one match do what their column forms do."""

from dataclasses import replace

import numpy as np
import pytest

from ecs import (
    F32,
    I8,
    I32,
    U8,
    ChildOf,
    Component,
    Event,
    Game,
    Input,
    Match,
    Member,
    OneMatch,
    Prefab,
    Results,
    RuleError,
    Schedule,
    default,
    held,
    roll,
    rule,
    synctest,
)
from ecs.internal import classes_by_name


class Pace(Input):
    pace: I8 = held(0, 3)


class Course(Component):
    length: U8 = default(5)


class Weather(Component):
    wind: F32


class Runner(Component):
    metres: I32


class Gear(Component):
    weight: U8


class Started(Event):
    length: U8


SHOE = Prefab(Gear(weight=2), children=[Prefab(Gear(weight=1))])
RUNNER = Prefab(Runner(metres=-1), Gear(weight=70), children=[SHOE, Prefab(Gear(weight=3))])


@rule
def race(match: OneMatch) -> None:
    for seat, (runner,) in enumerate(match.query(Runner)):
        runner.metres += match.player(seat, Pace).pace


def set_up(match: OneMatch) -> None:
    match.add(match.serial, Weather(wind=match.roll("wind")))
    match.spawn(RUNNER, Runner(metres=0))
    runner = match.spawn(RUNNER, Runner(metres=1))
    match.spawn(Gear(weight=9), ChildOf(parent=runner))
    match.emit(Started(length=match.single(Course).length))


def set_up_columns(world, matches):
    world.add(matches, Weather(wind=roll(world.get(matches, Match).seed, 0, "wind")))
    for seat in range(2):
        runners = RUNNER.but(Runner(metres=seat)).spawn(world, len(matches), match=matches)
    parents = ChildOf(parent=world.get(runners, Member).serial)
    world.spawn_batch(len(matches), Gear(weight=9), parents, match=matches)
    world.emit(Started(match=world.matches.rows(matches), length=world.get(matches, Course).length))


def results(match: OneMatch) -> Results:
    (one,), (other,) = match.query(Runner)
    wind = match.single(Weather).wind
    if max(one.metres, other.metres) < match.single(Course).length:
        return Results([one.metres, other.metres], False, 0, {"both": 0, "wind speed": 0})
    return Results(
        score=(one.metres, other.metres),
        over=True,
        winner=1 + (other.metres > one.metres),
        stats={"both": one.metres + other.metres, "wind speed": wind},
    )


def reward(match: OneMatch, seat: int) -> float:
    standing = results(match)
    return standing.score[seat] + standing.stats["both"] / 4 if standing.over else -1


def new_game(**changes):
    parts = {"setup": set_up, "results": results, "reward": reward, "schedule": Schedule(race)}
    facts = {"name": "race", "rules_version": 1, "tick_rate": 10, "seats": 2}
    scenery = {"scenery": lambda world: world.matches.add_scenery(3, Gear())}
    return Game(input=Pace, settings=Course, **facts, **scenery, **parts | changes)


@pytest.fixture(params=["c", "python"])
def game(request, monkeypatch):
    monkeypatch.setenv("BACKCOURT_RULES", request.param)
    return new_game()


def checksums(game):
    world = game.new_world()
    game.open(world, [1, 2])
    game.step(world, game.blank_inputs(world))
    game.open(world, [3, 4, 5], Course(length=9))
    world.validate()
    return world.matches.checksum(world.matches.ids)


def test_a_set_up_for_one_match_gives_the_bytes_and_serials_of_one_on_columns(game):
    assert checksums(game) == checksums(replace(game, setup=set_up_columns))
    assert synctest(game, ticks=5) is None
    assert {"Weather", "Gear", "Started"} <= classes_by_name(game).keys()


def test_a_set_up_on_columns_can_build_on_one_for_one_match(game):
    def head_start(world, matches):
        game.setup(world, matches)
        world.grid(Runner)[0].metres[world.matches.rows(matches)] += 10

    world = game.new_world()
    game.open(world, 1)
    replace(game, setup=head_start).open(world, 2)
    assert game.results(world).score.tolist() == [[0, 1], [10, 11]]


def test_results_and_rewards_come_as_columns(game):
    world = game.new_world()
    assert game.results(world).score.shape == (0, 2)
    game.open(world, [1, 2, 3])
    inputs = game.blank_inputs(world)
    inputs.pace = [[3, 0], [1, 1], [0, 2]]
    for _ in range(2):
        game.step(world, inputs)
    found, wind = game.results(world), world.resource(Weather).wind
    assert found.score.tolist() == [[6, 1], [2, 3], [0, 5]]
    assert (found.over.tolist(), found.winner.tolist()) == ([True, False, True], [1, 0, 2])
    assert found.stats["both"].tolist() == [7, 0, 5]
    assert found.stats["wind speed"].tolist() == [wind[0], 0, wind[2]]
    assert (found.score.dtype, found.stats["both"].dtype) == (np.int64, np.int64)
    assert game.reward(world, 1).tolist() == [2.75, -1, 6.25]
    assert results(OneMatch.of(world, 2)).winner == 2


def test_a_score_with_a_float_in_it_is_all_floats(game):
    def halves(match: OneMatch) -> Results:
        return Results(score=(0.5, match.tick), over=match.tick > 0, winner=0)

    game.open(world := game.new_world(), 1)
    found = replace(game, results=halves).results(world)
    assert (found.score.tolist(), found.stats) == ([[0.5, 0]], {})


def test_a_set_up_that_fails_names_its_line_and_leaves_the_world_as_it_was(game):
    def risky(match: OneMatch) -> None:
        set_up(match)
        match.spawn(Runner(metres=1 // (match.seed - 4)))

    world = game.new_world()
    before = world.matches.checksum(game.open(world, [1]))
    with pytest.raises(ZeroDivisionError, match=r"1 // \(match.seed - 4\)"):
        replace(game, setup=risky).open(world, [3, 4, 5])
    world.validate()
    assert world.matches.checksum(world.matches.ids) == before
    assert (len(world.commands), len(world.events(Started))) == (0, 1)


def spawning_results(match: OneMatch) -> Results:
    match.spawn(Gear())
    return Results((0,), False, 0)


def one_number(match: OneMatch) -> Results:
    return Results(match.tick, False, 0)


def listed_score(match: OneMatch) -> Results:
    return Results([runner.metres for (runner,) in match.query(Runner)], False, 0)


def counted_over(match: OneMatch) -> Results:
    return Results((0,), match.tick, 0)


def changing_sides(match: OneMatch) -> Results:
    return Results((0,), False, 0) if match.tick else Results((0, 0), False, 0)


def distant_stats(match: OneMatch) -> Results:
    stats = {"ticks": match.tick}
    return Results((0,), False, 0, stats)


def watching(match: OneMatch) -> None:
    if match.added(match.serial, Course):
        match.spawn(Gear())


def seatless(match: OneMatch) -> float:
    return 0


def misnamed(match: OneMatch, seat: int) -> float:
    return results(match).stats["all"]


@pytest.mark.parametrize(
    ("name", "function", "cause"),
    [
        ("results", spawning_results, "a results function only reads the match"),
        ("results", one_number, "score is a tuple with a number for each side"),
        ("results", listed_score, "score is a tuple with a number for each side"),
        ("results", counted_over, "over must be a bool, not int"),
        ("results", changing_sides, "the same number of sides|must have one type|differ"),
        ("results", distant_stats, "write the stats out inside Results"),
        ("results", seatless, r"returns Results\(...\)"),
        ("setup", results, "a set-up takes a OneMatch, and returns None"),
        ("setup", watching, "no changes to watch"),
        ("reward", seatless, "a reward takes a OneMatch, then seat: int"),
        ("reward", misnamed, "there are: both, wind speed"),
    ],
)
def test_a_mistake_is_refused_with_its_cure(name, function, cause):
    with pytest.raises(RuleError, match=cause):
        _ = getattr(new_game(**{name: function}), name).program
