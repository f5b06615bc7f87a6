"""Topple: two cannons knock stacks of crates off tables. `backcourt play examples/topple.py`

A crate that falls scores for whoever last hit its stack, or swung the wrecking ball at it.
"""

from enum import IntFlag

import numpy as np

import ecs
from ecs import F32, I8, U8, U16, Component, Member, OneMatch, World, bot, held, one_shot, rule
from systems import Position, Rotation, Velocity, clamp
from systems.bodies import Body, Impact, Joint, Spin, simulate
from systems.collision import Collider, Shape

TICK_RATE, GRAVITY = 60, 14
TABLES, TABLE_TOP, TABLE_SIZE = (-6.5, 0, 6.5), 2, (2.3, 1, 0.9)
MUZZLES = ((-5, 0.6, 7), (5, 0.6, 7))
FLIGHT_SECONDS, RELOAD_TICKS, BALL_TICKS, AIM_STEP = 0.36, 70, 200, 0.02
WINNING_SCORE, RESTACK_TICKS, REMATCH_TICKS = 40, 120, 300
CRATE, BALL = Shape.box((0.5, 0.5, 0.5)), Shape.sphere(0.4)
HOOK, WRECKER_AT, WRECKER = (0, 11, 2.2), (0, 4.2, 2.2), Shape.sphere(0.7)
PLANKS, PLANK = 4, Shape.box((0.22, 0.06, 0.7))

PYRAMID = [(i + row / 2 - 1.5, row) for row in range(4) for i in range(4 - row)]
TOWERS = [(side, row) for side in (-1, 1) for row in range(5)]
STEPS = [(i - 1.5, row) for i in range(4) for row in range(i + 1)]
STACKS = np.array([PYRAMID, TOWERS, STEPS]) * (1.04, 1)


class Controls(ecs.Input):
    x: I8 = held(-8, 8)
    y: I8 = held(-8, 8)
    fire: U8 = one_shot()


class Cannon(Component):
    """A seat's cannon. `x` and `y` are where it aims, on the plane of the stacks."""

    seat: U8
    score: U8
    reload: U8
    x: F32
    y: F32


class Table(Component):
    place: U8
    last_hit_by: U8
    wait: U8


class Crate(Component):
    table: U8
    fallen: U8


class Ball(Component):
    seat: U8
    age: U8


class Wrecker(Component):
    """The wrecking ball, and the seat that last hit it."""

    seat: U8


class Plank(Component):
    pass


class Round(Component):
    ticks_over: U16


class Channel(IntFlag):
    GROUND = 1
    CRATE = 2
    BALL = 4
    WRECKER = 8


GROUND = Collider(channel=Channel.GROUND)
CRATES, BALLS = Collider(channel=Channel.CRATE, block=7), Collider(channel=Channel.BALL, block=7)
MOVING = Rotation(), Velocity(), Spin()


def build(world: World) -> None:
    world.matches.add_scenery(1, Position(xyz=(0, -1, 0)), Shape.box((60, 1, 60)), GROUND)
    tables = Position(xyz=[(x, TABLE_TOP / 2, 0) for x in TABLES])
    world.matches.add_scenery(len(TABLES), tables, Shape.box(TABLE_SIZE), GROUND)


def set_up(match: OneMatch) -> None:
    match.add(match.serial, Round())
    for seat, (x, _, _) in enumerate(MUZZLES):
        match.spawn(Cannon(seat=seat, x=x, y=4))
    for place in range(len(TABLES)):
        match.spawn(Table(place=place, wait=1))
    iron, solid = (
        Body(mass=5, damping=0.3, angular_damping=1),
        Collider(channel=Channel.WRECKER, block=7),
    )
    ball = match.spawn(Wrecker(), Position(xyz=WRECKER_AT), *MOVING, iron, WRECKER, solid)
    match.spawn(Joint.distance(match.serial, ball, HOOK, WRECKER_AT, rope=True))
    for table in TABLES[:-1]:
        span_gap(match, table + TABLE_SIZE[0], TABLES[1] - TABLES[0] - 2 * TABLE_SIZE[0])


def span_gap(match: OneMatch, left: float, width: float) -> None:
    """Hinge planks end to end. The match's own entity is no body, so it holds the bridge up."""
    held_by, y, length = match.serial, TABLE_TOP - 0.06, width / PLANKS
    for index in range(PLANKS):
        x, wood = left + index * length, Body(mass=0.5, angular_damping=1)
        at, solid = Position(xyz=(x + length / 2, y, 0)), Collider(channel=Channel.GROUND)
        plank = match.spawn(Plank(), at, *MOVING, wood, PLANK, solid)
        match.spawn(Joint.hinge(held_by, plank, (x, y, 0)))
        held_by = plank
    for z in (-0.7, 0.7):
        end = left + width, y, z
        match.spawn(Joint.distance(held_by, match.serial, end, end, length=0.04, rope=True))


@rule
def shoot(match: OneMatch, cannon: Cannon) -> None:
    controls, (x, y, z) = match.player(cannon.seat, Controls), MUZZLES[cannon.seat]
    cannon.x = clamp(cannon.x + controls.x * AIM_STEP, -10.0, 10.0)
    cannon.y = clamp(cannon.y - controls.y * AIM_STEP, 1.0, 8.0)
    cannon.reload = max(cannon.reload - 1, 0)
    if controls.fire and cannon.reload == 0:
        cannon.reload, t = RELOAD_TICKS, FLIGHT_SECONDS
        throw = Velocity(xyz=((cannon.x - x) / t, (cannon.y - y) / t + GRAVITY * t / 2, -z / t))
        ball, iron = Ball(seat=cannon.seat), Body(mass=3, bounce=0.3, rolling_resistance=0.1)
        match.spawn(ball, Position(xyz=(x, y, z)), Rotation(), throw, Spin(), iron, BALL, BALLS)


@rule
def claim(match: OneMatch) -> None:
    impacts, wrecker = match.events(Impact), match.single(Wrecker)
    for impact in impacts.between(Channel.BALL, Channel.WRECKER):
        wrecker.seat = match.get(impact.a, Ball).seat
    for impact in impacts.between(Channel.BALL | Channel.WRECKER, Channel.CRATE):
        table = match.player(match.get(impact.b, Crate).table, Table)
        by_ball = match.has(impact.a, Ball)
        table.last_hit_by = match.get(impact.a, Ball).seat if by_ball else wrecker.seat


@rule
def score(match: OneMatch, crate: Crate, at: Position) -> None:
    if not crate.fallen and at.xyz[1] < TABLE_TOP - 0.5:
        crate.fallen = 1
        match.player(match.player(crate.table, Table).last_hit_by, Cannon).score += 1


@rule
def expire(match: OneMatch, ball: Ball, me: Member) -> None:
    ball.age += 1
    if ball.age == BALL_TICKS:
        match.despawn(me.serial)


@rule
def restack(match: OneMatch, table: Table) -> None:
    """Give a table a new stack a while after all but two of its crates have fallen."""
    if table.wait == 0:
        left = sum(each.table == table.place and not each.fallen for (each,) in match.query(Crate))
        table.wait = RESTACK_TICKS if left <= 2 else 0
        return
    table.wait -= 1
    if table.wait > 0:
        return
    for crate, member in match.query(Crate, Member):
        if crate.table == table.place:
            match.despawn(member.serial)
    stack = STACKS[(table.place + int(match.roll("stack") * len(STACKS))) % len(STACKS)]
    places = [(TABLES[table.place] + x, row) for x, row in stack]
    if table.place != 1:  # An outer table's stack has one more crate, on the bridge beside it.
        places.append((TABLES[table.place] / 2, 0.0))
    for x, row in places:
        at = Position(xyz=(x, TABLE_TOP + 0.5 + row, 0))
        match.spawn(Crate(table=table.place), at, *MOVING, Body(mass=1), CRATE, CRATES)


def playing(match: OneMatch) -> bool:
    return all(cannon.score < WINNING_SCORE for (cannon,) in match.query(Cannon))


@rule
def rematch(match: OneMatch, round_: Round) -> None:
    round_.ticks_over = 0 if playing(match) else round_.ticks_over + 1
    if round_.ticks_over == REMATCH_TICKS:
        for (cannon,) in match.query(Cannon):
            cannon.score = 0
        for (table,) in match.query(Table):
            table.wait = 1


def results(match: OneMatch) -> ecs.Results:
    first, second = (cannon.score for (cannon,) in match.query(Cannon))
    leader, over = 1 if first > second else 2 if second > first else 0, not playing(match)
    return ecs.Results(score=(first, second), over=over, winner=leader if over else 0)


@bot
def gunner(match: OneMatch, seat: int, error: float) -> Controls:
    """Aim for the nearest crate that is still up."""
    cannon = match.player(seat, Cannon)
    aside = (match.roll("aim", seat, tick=match.tick // RELOAD_TICKS) - 0.5) * error
    ways = [
        (at.xyz[0] + aside - cannon.x, at.xyz[1] - cannon.y)
        for crate, at in match.query(Crate, Position)
        if not crate.fallen
    ]
    if not ways:
        return Controls()
    x, y = min(ways, key=lambda way: abs(way[0]) + abs(way[1]))
    ready = abs(x) + abs(y) < 0.2 and match.roll("nerve", seat) < 0.1
    return Controls(x=clamp(round(x * 20), -8, 8), y=clamp(round(y * -20), -8, 8), fire=ready)


def view() -> object:
    import render
    from render import Action, Canvas, Cue, Frame, Pad, Pose, Speaker, rgb, synth, theme

    camera = render.Camera((0, 6.5, 19), forward=(0, -0.2, -1), field_of_view=42)
    scene = render.Scene(camera, render.Light(0.75, 1.1, (-0.5, -1, -0.7)))
    colors = np.array([rgb("#ff5a3c"), rgb("#2f9bff")])
    woods = np.array([rgb(code) for code in ("#f0c070", "#e0a558", "#f7d794")])

    def knock() -> ecs.Array:
        return synth.shaped(synth.tone(170, 0.12, glide_to=90) + synth.noise(300, 1500, 0.12)) / 3

    class ToppleView(render.View):
        title, tagline = "Topple", "Knock the crates off the tables"
        actions = (Action("fire", "Fire", keys=("SPACE",), buttons=("a",)),)
        leap = 3

        def controls(self, world: World, seat: int, pad: Pad) -> Controls:
            x, y = (round(8 * each) for each in pad.move)
            return Controls(x=x, y=y, fire="fire" in pad.pressed)

        def pose(self, world: World) -> list[Pose]:
            poses = [
                Pose(member.serial, np.c_[at.xyz, turn.xyzw])
                for member, at, turn in world.query(Member, Position, Rotation)
            ]
            for member, cannon in world.query(Member, Cannon):
                aims = np.c_[cannon.x, cannon.y, np.zeros((len(cannon.x), 5))]
                poses.append(Pose(member.serial, aims))
            return poses

        def project(self, canvas: Canvas, xyz: ecs.Array) -> tuple[ecs.Array, ecs.Array]:
            canvas.show(*theme.PAGE)
            return camera.project(canvas, xyz)[:2]

        def cues(self, world: World) -> list[Cue]:
            impacts = world.events(Impact)
            hardest = impacts.impulse.max(initial=0)
            return [Cue("knock", amount=min(hardest / 20, 1))] if hardest > 2 else []

        def react(self, cue: Cue, speaker: Speaker) -> None:
            speaker.play(knock, cue.amount)

        def draw(self, canvas: Canvas, frame: Frame) -> None:
            canvas.show(*theme.PAGE)
            canvas.box(theme.MIDDLE, 360, 1280, 720, rgb("#1b2a4a"), shade=rgb("#c98a70"))
            scene.add(Shape.box((60, 1, 30)), (0, -1, 0), rgb("#3f6b4a"), roughness=1)
            tables = [(x, TABLE_TOP / 2, 0) for x in TABLES]
            scene.add(Shape.box(TABLE_SIZE), tables, rgb("#7c87a0"))
            for member, crate in frame.world.query(Member, Crate):
                pose = frame.pose_of(member.serial)
                color = woods[member.serial % 3] * np.where(crate.fallen, 0.6, 1)[:, None]
                scene.add(CRATE, pose[:, :3], color, rotation=pose[:, 3:])
            for member, ball in frame.world.query(Member, Ball):
                scene.add(
                    BALL, frame.pose_of(member.serial)[:, :3], colors[ball.seat], roughness=0.3
                )
            for member, _ in frame.world.query(Member, Plank):
                pose = frame.pose_of(member.serial)
                scene.add(PLANK, pose[:, :3], rgb("#9a6538"), rotation=pose[:, 3:])
            for member, _ in frame.world.query(Member, Wrecker):
                at = frame.pose_of(member.serial)[0, :3]
                scene.add(WRECKER, at, rgb("#39425a"), roughness=0.25)
                scene.add(Shape.sphere(0.08), np.linspace(at, HOOK, 48), rgb("#aab4c8"))
            for member, cannon in frame.world.query(Member, Cannon):
                aims = frame.pose_of(member.serial)[:, :3]
                ways = aims - MUZZLES + np.array((0, GRAVITY * FLIGHT_SECONDS**2 / 2, 0))
                x, y, z = ways.T / np.sqrt((ways**2).sum(axis=1))
                turns = np.c_[z, 0 * y, -x, 1 + y] / np.sqrt(2 + 2 * y)[:, None]
                barrels = MUZZLES + np.c_[x, y, z] * 0.7
                scene.add(Shape.box((0.28, 0.9, 0.28)), barrels, rgb("#39425a"), rotation=turns)
                scene.add(Shape.box((0.55, 0.45, 0.55)), np.subtract(MUZZLES, (0, 0.15, 0)), colors)
                scene.draw(canvas)
                x, y, unit = camera.project(canvas, aims)
                canvas.disc(x, y, unit * 0.5, colors, stroke=3)
                canvas.disc(x, y, unit * 0.18 * (cannon.reload == 0), colors)
                for seat, name in enumerate(frame.names):
                    across, top = theme.MIDDLE + 300 * seat - 150, frame.uncovered(canvas).top
                    canvas.text(str(cannon.score[seat]), across, top + 30, 44, colors[seat])
                    canvas.text(name, across, top + 70, 18, theme.WHITE)

    return ToppleView()


TOPPLE = ecs.Game(
    name="topple",
    rules_version=2,
    tick_rate=TICK_RATE,
    seats=len(MUZZLES),
    input=Controls,
    scenery=build,
    setup=set_up,
    schedule=ecs.Schedule(
        shoot.when(playing),
        simulate.using(dt=1 / TICK_RATE, gravity=(0, -GRAVITY, 0)),
        claim,
        score.when(playing),
        expire,
        restack,
        rematch,
    ),
    results=results,
    bots=gunner.using_one_of({"easy": 4.0, "normal": 2.0, "hard": 0.8}),
    view=view,
)
