"""Coins: four discs race for one coin, and barge each other. `backcourt play examples/coins.py`"""

from enum import IntFlag

import numpy as np

import ecs
from ecs import I8, U8, Component, Event, Match, World, held, one_shot, roll, system
from systems import Position, Velocity, move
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


def set_up(world: World, matches: ecs.Array) -> None:
    world.add(matches, Round())
    solid = Collider(channel=Channel.RUNNER, block=Channel.RUNNER | Channel.COIN)
    for start in STARTS:
        body = Position(xyz=start), Velocity(), Shape.sphere(RADIUS), solid
        world.spawn_batch(len(matches), Runner(), *body, match=matches)
    coin = Position(xyz=(640, 360, 0)), Shape.sphere(16), Collider(channel=Channel.COIN)
    world.spawn_batch(len(matches), Coin(), *coin, match=matches)


def playing(world: World) -> ecs.Array:
    (runner,) = world.grid(Runner)
    return np.asarray(runner.coins.max(axis=1) < WINNING_SCORE)


@system(writes=[Runner, Velocity])
def steer(world: World) -> None:
    (controls,) = world.grid(Controls)
    runner, at, velocity = world.grid(Runner, Position, Velocity)
    dashing = (controls.dash > 0) & (runner.dash_wait == 0)
    runner.dash_wait = np.where(dashing, DASH_TICKS, runner.dash_wait - (runner.dash_wait > 0))
    x, y = controls.x / 8, controls.y / 8
    push = (PUSH + DASH * dashing) / np.sqrt(np.maximum(x * x + y * y, 1))
    for axis, stick, size in ((0, x, WIDTH), (1, y, HEIGHT)):
        place, speed = at.xyz[..., axis], velocity.xyz[..., axis] * GRIP + stick * push
        at_wall = np.where(speed < 0, place + speed < RADIUS, place + speed > size - RADIUS)
        velocity.xyz[..., axis] = np.where(at_wall, -speed, speed)


@system(writes=[Velocity])
def barge(world: World) -> None:
    hits = world.events(Hit).between(Channel.RUNNER, Channel.RUNNER)
    _, velocity = world.grid(Runner, Velocity)
    shove = hits.normal * (hits.depth[:, None] / 2 + 3)
    np.subtract.at(velocity.xyz, world.grid.locate(Runner, hits.match, hits.a), shove)
    np.add.at(velocity.xyz, world.grid.locate(Runner, hits.match, hits.b), shove)


@system(writes=[Runner, Position, Collected])
def collect(world: World) -> None:
    hits = world.events(Hit).between(Channel.RUNNER, Channel.COIN)
    (runner,), (match,) = world.grid(Runner), world.per_match(Match)
    _, coin = world.per_match(Coin, Position)
    rows, seats = world.grid.locate(Runner, hits.match, hits.a)
    runner.coins[rows, seats] += 1
    for axis, size in enumerate((WIDTH, HEIGHT)):
        luck = roll(match.seed[rows], match.tick[rows], "coin", axis)
        coin.xyz[rows, axis] = 100 + luck * (size - 200)
    world.emit(Collected(match=rows, seat=seats))


@system(writes=[Runner, Round])
def rematch(world: World) -> None:
    (runner,), round_ = world.grid(Runner), world.resource(Round)
    round_.ticks_over = (round_.ticks_over + 1) * ~playing(world)
    runner.coins[round_.ticks_over == REMATCH_TICKS] = 0


def results(world: World) -> ecs.Results:
    (runner,), over = world.grid(Runner), ~playing(world)
    return ecs.Results(runner.coins.copy(), over, over * (runner.coins.argmax(axis=1) + 1))


def bots(level: str) -> ecs.Bots:
    pace = {"easy": 5, "normal": 6, "hard": 8}[level]

    def decide(world: World) -> Controls:
        (_, at), (_, coin) = world.grid(Runner, Position), world.per_match(Coin, Position)
        way = coin.xyz[:, None] - at.xyz
        away = np.abs(way).max(axis=-1) + 1
        x, y = (np.rint(way[..., axis] / away * pace) for axis in (0, 1))
        return Controls(x=x, y=y, dash=(away > 200) & (away < 260))

    return decide


def view() -> object:
    from render import Action, Canvas, Cue, Frame, Pad, Speaker, View, rgb, synth, theme

    colors = np.array([rgb(code) for code in ("#ff5a3c", "#2f9bff", "#5fe08f", "#c58bff")])

    def chime() -> ecs.Array:
        return 0.4 * synth.shaped(synth.tone(990, 0.25, glide_to=1320))

    class CoinsView(View):
        actions = (Action("dash", "Dash", keys=("SPACE",), buttons=("a",)),)
        leap = 100

        def controls(self, world: World, seat: int, pad: Pad) -> Controls:
            x, y = (round(8 * each) for each in pad.move)
            return Controls(x=x, y=y, dash="dash" in pad.pressed)

        def pose(self, world: World) -> ecs.Array:
            (_, at), (_, coin) = world.grid(Runner, Position), world.per_match(Coin, Position)
            return np.concatenate([at.xyz[0], coin.xyz])

        def cues(self, world: World) -> list[Cue]:
            return [Cue("coin", seat, certain=True) for seat in world.events(Collected).seat]

        def react(self, cue: Cue, speaker: Speaker) -> None:
            speaker.play(chime)

        def draw(self, canvas: Canvas, frame: Frame) -> None:
            (runner,), (x, y, _) = frame.world.grid(Runner), frame.pose.T
            canvas.show(0, 0, WIDTH, HEIGHT)
            canvas.box(WIDTH / 2, HEIGHT / 2, WIDTH, HEIGHT, theme.RAISED, shade=theme.PANEL)
            canvas.disc(x[4], y[4], 16, rgb("#ffd84a"), shade=theme.ACCENT)
            canvas.disc(x[:4], y[:4], RADIUS, colors)
            canvas.disc(x[:4], y[:4], 35 * (runner.dash_wait[0] == 0), colors, stroke=2)
            for seat, name in enumerate(frame.names):
                canvas.text(str(runner.coins[0, seat]), x[seat], y[seat], 28, theme.INK)
                canvas.text(name, x[seat], y[seat] - 50, 16, theme.WHITE)

    return CoinsView()


COINS = ecs.Game(
    name="coins",
    rules_version=1,
    tick_rate=40,
    seats=len(STARTS),
    input=Controls,
    setup=set_up,
    schedule=ecs.Schedule(
        steer, move.using((1, 1, 1)), collide, barge, collect.when(playing), rematch
    ),
    results=results,
    bots=bots,
    view=view,
)
