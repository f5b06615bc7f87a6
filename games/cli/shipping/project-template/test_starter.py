from starter import GAME, SPEED, STARTS, WINNING_SCORE, Player

from systems import Position


def new_match():
    world = GAME.new_world()
    GAME.open(world, 1)
    return world


def test_a_player_walks_where_the_stick_points():
    world = new_match()
    inputs = GAME.blank_inputs(world)
    inputs.x[0, 0] = 8
    GAME.step(world, inputs)
    _, at = world.grid(Player, Position)
    assert at.xyz[0, :, 0].tolist() == [STARTS[0][0] + SPEED, STARTS[1][0]]


def test_bots_finish_a_match_within_two_minutes():
    world, bots = new_match(), GAME.new_bots()
    for _ in range(120 * GAME.tick_rate):
        GAME.step_offline(world, bots)
    results = GAME.results(world)
    assert results.over[0]
    assert results.score.max() == WINNING_SCORE
