import numpy as np
import pytest

from ecs import Match, Profiler, World
from games.catalog import find_game
from systems import Position, Rotation
from systems.basketball.components import Ball, Player
from systems.bodies import Joint, OneWay
from systems.collision import Collider, Polygon, Shape
from systems.collision.space import RECORDED_CASTS
from tests.systems.bodies.machines import Workshop


def start(window, desk, name, players=(), seed=2):
    from games.app.local.match import LocalMatch

    match = LocalMatch(window, find_game(name), dict.fromkeys(players), seed=seed)
    window.push(match)
    desk.wait(2)
    return match


@pytest.mark.parametrize("name", ["hoops", "breaker"])
def test_overlays_change_no_match_and_leave_nothing_behind(window, desk, name):
    from render.overlays.colliders import CONTACT, RAY

    match = start(window, desk, name, seed=0)  # With this seed, a shot soon comes near a rim.
    desk.tap("F1", "F2", "F3")
    graph, colliders = (match.presenter.overlays.shown[key] for key in ("F1", "F2"))
    marked = set()
    for _ in range(300):
        desk.wait(seconds=0.225)
        marked |= {color for _, segments, color in colliders.marks if len(segments)}
        if len(marked) == 2:
            break
    assert marked == {CONTACT, RAY}
    assert list(graph.frames[-1][0]) == [each.name for each in match.game.schedule.systems]
    desk.tap("F1", "F2", "F3")
    assert match.world not in RECORDED_CASTS
    with Profiler(match.world):  # A world takes one at a time, so the graph's must be gone.
        pass

    plain, bots = match.game.new_world(), match.game.new_bots()
    match.game.open(plain, 0)
    for _ in range(match.world.per_match(Match)[0].tick[0]):
        match.game.step_offline(plain, bots)
    assert plain.checksum() == match.world.checksum()


def test_outlines_lie_on_the_colliders():
    from render.overlays.colliders import outlines

    game = find_game("hoops")
    points = outlines(game.new_world()).reshape(-1, 3)
    rim = points[(abs(points[:, 2] - 36) < 1) & (points[:, 0] > 225)]
    assert np.hypot(rim[:, 0] - 476, rim[:, 1]) == pytest.approx(6.5, abs=0.7)
    assert points.max(axis=0).tolist() == [487, 18, 56]


def test_polygons_are_outlined_and_one_way_platforms_show_their_solid_side():
    from render.overlays.colliders import outlines

    world, ramp = World(), Polygon.of([(0, 0), (4, 0), (4, 2)])
    world.spawn(Position(xyz=(10, 0, 0)), Rotation(xyzw=(0, 0, 1, 0)), ramp, Collider())
    world.spawn(Position(), Shape.rectangle(4, 1), Collider(), OneWay(normal=(0, 9, 0)))
    edges = {tuple(edge.ravel()) for edge in outlines(world)}
    assert edges == {(10, 0, 0, 6, 0, 0), (6, 0, 0, 6, -2, 0), (6, -2, 0, 10, 0, 0)}
    *box, arrow = outlines(world, one_way=True).tolist()
    assert (np.max(box), arrow) == (4, [[0, 0, 0], [0, 2, 0]])


def test_a_click_inspects_the_nearest_entity_and_is_no_swipe(window, desk):
    match = start(window, desk, "hoops", players=[0])
    desk.tap("F3")
    desk.point(322, 231)
    desk.click()
    inspector = match.presenter.overlays.shown["F3"]
    assert match.world.has(inspector.entity, Ball)
    assert not match.world.grid(Player)[0].swipe_wait[0, 0]


def test_a_local_match_can_be_frozen_stepped_and_rewound(window, desk):
    match = start(window, desk, "hoops", players=[0])
    desk.tap("F5")
    frozen = match.world.checksum()
    desk.wait(3)
    assert match.world.checksum() == frozen
    desk.tap("F6", "F6")
    later = match.world.checksum()
    desk.tap("F7", "F7")
    assert match.world.checksum() == frozen != later
    desk.tap("F7", "F7", "F7", "F5")
    assert match.world.per_match(Match)[0].tick == 1


def test_joints_are_drawn_from_each_body_to_its_anchor_and_along_their_axes():
    from render.overlays.colliders import joint_lines

    shop = Workshop(gravity=(0, 0, 0))
    door = shop.add((1, 5, 0))
    handle = shop.attach(door, (1, 0, 0), Shape.sphere(0.1))
    shop.join(Joint.hinge(shop.ground, shop.serial(handle), (0, 5, 0), (0, 1, 0)))
    assert not len(joint_lines(shop.world, 1)[1])
    shop.step()
    anchors, lines = joint_lines(shop.world, 1)
    assert anchors.tolist() == [[0, 5, 0]] * 2
    assert lines.tolist() == [[[1, 5, 0], [0, 5, 0]], [[0, 4, 0], [0, 6, 0]], [[0, 5, 0]] * 2]
