"""Coins: four discs race for one coin, and barge each other. `backcourt play examples/coins.py`"""

from enum import IntFlag

import ecs
from ecs import I8, U8, Component, Event, Member, OneMatch, World, bot, held, one_shot, rule
from systems import Position, Velocity, hypot, move
from systems.collision import Collider, Hit, Shape, collide

WIDTH, HEIGHT, RADIUS = 1280, 720, 30
STARTS = [(240, 180, 0), (1040, 540, 0), (1040, 180, 0), (240, 540, 0)]
GRIP, PUSH, DASH, DASH_TICKS = 0.88, 1.2, 22, 60
WINNING_SCORE, REMATCH_TICKS = 10, 200


class Controls(ecs.Input):
    x: I8 = held(-8, 8)
    y: I8 = held(-8, 8)
    dash: U8 = one_shot()


class Runner(Component):
    seat: U8
    coins: U8
    dash_wait: U8


class Coin(Component): ...


class Round(Component):
    ticks_over: U8


class Collected(Event):
    seat: U8


class Channel(IntFlag):
    RUNNER = 1
    COIN = 2


def set_up(match: OneMatch) -> None:
    match.add(match.serial, Round())
    solid = Collider(channel=Channel.RUNNER, block=Channel.RUNNER | Channel.COIN)
    for seat, start in enumerate(STARTS):
        match.spawn(Runner(seat=seat), Position(xyz=start), Velocity(), Shape.sphere(RADIUS), solid)
    middle = Position(xyz=(WIDTH / 2, HEIGHT / 2, 0))
    match.spawn(Coin(), middle, Shape.sphere(16), Collider(channel=Channel.COIN))


@rule
def steer(match: OneMatch, runner: Runner, velocity: Velocity) -> None:
    controls, push = match.player(runner.seat, Controls), PUSH
    runner.dash_wait = max(runner.dash_wait - 1, 0)
    if controls.dash and runner.dash_wait == 0:
        runner.dash_wait, push = DASH_TICKS, PUSH + DASH
    x, y = controls.x, controls.y
    push /= max(hypot(x, y), 8)  # A diagonal is no faster.
    velocity.xyz = velocity.xyz * GRIP + (x * push, y * push, 0)


@rule
def rebound(at: Position, velocity: Velocity) -> None:
    for axis, size in enumerate((WIDTH, HEIGHT)):
        place, speed = at.xyz[axis], velocity.xyz[axis]
        if (speed < 0 and place + speed < RADIUS) or (speed > 0 and place + speed > size - RADIUS):
            velocity.xyz[axis] = -speed


@rule
def barge(match: OneMatch) -> None:
    for hit in match.events(Hit).between(Channel.RUNNER, Channel.RUNNER):
        shove = hit.normal * (hit.depth / 2 + 3)
        match.get(hit.a, Velocity).xyz -= shove
        match.get(hit.b, Velocity).xyz += shove


@rule
def collect(match: OneMatch) -> None:
    for hit in match.events(Hit).between(Channel.RUNNER, Channel.COIN):
        runner, coin = match.get(hit.a, Runner), match.get(hit.b, Position)
        runner.coins += 1
        for axis, size in enumerate((WIDTH, HEIGHT)):
            coin.xyz[axis] = 100 + match.roll("coin", axis) * (size - 200)
        match.emit(Collected(seat=runner.seat))


def playing(match: OneMatch) -> bool:
    return all(runner.coins < WINNING_SCORE for (runner,) in match.query(Runner))


@rule
def rematch(match: OneMatch, round_: Round) -> None:
    round_.ticks_over = 0 if playing(match) else round_.ticks_over + 1
    if round_.ticks_over == REMATCH_TICKS:
        for (runner,) in match.query(Runner):
            runner.coins = 0


def results(match: OneMatch) -> ecs.Results:
    (a,), (b,), (c,), (d,) = match.query(Runner)
    coins, over = (a.coins, b.coins, c.coins, d.coins), not playing(match)
    return ecs.Results(score=coins, over=over, winner=coins.index(max(coins)) + 1 if over else 0)


@bot
def chase(match: OneMatch, seat: int, pace: int) -> Controls:
    (_, at), (_, coin) = match.player(seat, Runner, Position), match.single(Coin, Position)
    x, y, _z = coin.xyz - at.xyz
    away = max(abs(x), abs(y)) + 1
    return Controls(x=round(x / away * pace), y=round(y / away * pace), dash=200 < away < 260)


def view() -> object:
    from render import Action, Canvas, Cue, Frame, Pad, Pose, Speaker, View, rgb, synth, theme

    colors = [rgb(code) for code in ("#ff5a3c", "#2f9bff", "#5fe08f", "#c58bff")]

    def chime() -> ecs.Array:
        return 0.4 * synth.shaped(synth.tone(990, 0.25, glide_to=1320))

    class CoinsView(View):
        actions = (Action("dash", "Dash", keys=("SPACE",), buttons=("a",)),)
        leap = 100

        def controls(self, world: World, seat: int, pad: Pad) -> Controls:
            x, y = (round(8 * each) for each in pad.move)
            return Controls(x=x, y=y, dash="dash" in pad.pressed)

        def pose(self, world: World) -> list[Pose]:
            return [Pose(each.serial, at.xyz) for each, at in world.query(Member, Position)]

        def cues(self, world: World) -> list[Cue]:
            return [Cue("coin", seat, certain=True) for seat in world.events(Collected).seat]

        def react(self, cue: Cue, speaker: Speaker) -> None:
            speaker.play(chime)

        def draw(self, canvas: Canvas, frame: Frame) -> None:
            match = OneMatch.of(frame.world)
            canvas.show(0, 0, WIDTH, HEIGHT)
            canvas.box(WIDTH / 2, HEIGHT / 2, WIDTH, HEIGHT, theme.RAISED, shade=theme.PANEL)
            for member, _ in match.query(Member, Coin):
                x, y, _z = frame.pose_of(member.serial)
                canvas.disc(x, y, 16, rgb("#ffd84a"), shade=theme.ACCENT)
            for member, runner in match.query(Member, Runner):
                x, y, _z = frame.pose_of(member.serial)
                canvas.disc(x, y, RADIUS, colors[runner.seat])
                if runner.dash_wait == 0:
                    canvas.disc(x, y, RADIUS + 5, colors[runner.seat], stroke=2)
                canvas.text(str(runner.coins), x, y, 28, theme.INK)
                canvas.text(frame.names[runner.seat], x, y - 50, 16, theme.WHITE)

    return CoinsView()


COINS = ecs.Game(
    name="coins",
    rules_version=2,
    tick_rate=40,
    seats=len(STARTS),
    input=Controls,
    setup=set_up,
    schedule=ecs.Schedule(
        steer, rebound, move.using((1, 1, 1)), collide, barge, collect.when(playing), rematch
    ),
    results=results,
    bots=chase.using_one_of({"easy": 5, "normal": 6, "hard": 8}),
    view=view,
)
