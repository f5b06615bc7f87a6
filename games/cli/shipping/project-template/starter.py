"""Starter: two players race for a gem. Edit it while `backcourt play starter.py` runs."""

import math

import numpy as np

import ecs
from ecs import I8, U8, Component, Event, OneMatch, World, bot, held, rule
from systems import Position, clamp

WIDTH, HEIGHT = 1280, 720
STARTS = [(320, 360, 0), (960, 360, 0)]
SPEED, REACH, WINNING_SCORE = 7, 48, 10


class Controls(ecs.Input):
    x: I8 = held(-8, 8)
    y: I8 = held(-8, 8)


class Player(Component):
    seat: U8
    gems: U8


class Gem(Component): ...


class Collected(Event):
    seat: U8


def set_up(world: World, matches: ecs.Array) -> None:
    for seat, start in enumerate(STARTS):
        world.spawn_batch(len(matches), Player(seat=seat), Position(xyz=start), match=matches)
    world.spawn_batch(len(matches), Gem(), Position(xyz=(640, 200, 0)), match=matches)


@rule
def walk(match: OneMatch, player: Player, at: Position) -> None:
    controls = match.player(player.seat, Controls)
    x, y = controls.x, controls.y
    step = SPEED / max(math.sqrt(x * x + y * y), 8)  # A diagonal is no faster.
    at.xyz[0] = clamp(at.xyz[0] + x * step, REACH, WIDTH - REACH)
    at.xyz[1] = clamp(at.xyz[1] + y * step, REACH, HEIGHT - REACH)


@rule
def collect(match: OneMatch, player: Player, at: Position) -> None:
    _, gem = match.single(Gem, Position)
    x, y, _z = gem.xyz - at.xyz
    if x * x + y * y < REACH * REACH:
        player.gems += 1
        for axis, size in enumerate((WIDTH, HEIGHT)):
            gem.xyz[axis] = 100 + match.roll("gem", axis) * (size - 200)
        match.emit(Collected(seat=player.seat))


def playing(match: OneMatch) -> bool:
    best = 0
    for (player,) in match.query(Player):
        best = max(best, player.gems)
    return best < WINNING_SCORE


def results(world: World) -> ecs.Results:
    (player,) = world.grid(Player)
    over = player.gems.max(axis=1) >= WINNING_SCORE
    return ecs.Results(player.gems.copy(), over, over * (player.gems.argmax(axis=1) + 1))


@bot
def chase(match: OneMatch, seat: int, pace: int) -> Controls:
    (_, at), (_, gem) = match.player(seat, Player, Position), match.single(Gem, Position)
    x, y, _z = gem.xyz - at.xyz
    away = math.sqrt(x * x + y * y) + 1
    return Controls(x=round(x / away * pace), y=round(y / away * pace))


def bots(level: str) -> ecs.Bots:
    return chase.using(pace={"easy": 4, "normal": 6, "hard": 8}[level])


def view() -> object:
    # `render` is imported here, so that a server loads no graphics.
    from render import Canvas, Cue, Frame, Image, Pad, Speaker, View, rgb, synth, theme

    hero = Image("starter_assets/hero.png", smooth=False)
    colors = np.array([rgb("#ff7a5c"), rgb("#5cb2ff")])

    def chime() -> ecs.Array:
        return 0.4 * synth.shaped(synth.tone(880, 0.2, glide_to=1320))

    class GameView(View):
        title = "Starter"
        tagline = f"The first to {WINNING_SCORE} gems wins"
        icon = hero

        def controls(self, world: World, seat: int, pad: Pad) -> Controls:
            x, y = (round(8 * each) for each in pad.move)
            return Controls(x=x, y=y)

        def pose(self, world: World) -> ecs.Array:
            _, at = world.grid(Player, Position)
            return at.xyz[0].copy()

        def cues(self, world: World) -> list[Cue]:
            return [Cue("gem", seat, certain=True) for seat in world.events(Collected).seat]

        def react(self, cue: Cue, speaker: Speaker) -> None:
            speaker.play(chime)

        def draw(self, canvas: Canvas, frame: Frame) -> None:
            (player,), (_, gem) = frame.world.grid(Player), frame.world.per_match(Gem, Position)
            (x, y, _), (gem_x, gem_y, _) = frame.pose.T, gem.xyz[0]
            canvas.show(0, 0, WIDTH, HEIGHT)
            canvas.box(WIDTH / 2, HEIGHT / 2, WIDTH, HEIGHT, theme.RAISED, shade=theme.PANEL)
            canvas.box(gem_x, gem_y, 28, 28, theme.GOOD, corner=4, angle=math.pi / 4)
            canvas.sprite(hero, x, y, 64, flip_x=x > gem_x, tint=colors)
            for seat, name in enumerate(frame.names if frame.hud else []):
                canvas.text(
                    f"{name}: {player.gems[0, seat]}", x[seat], y[seat] - 50, 18, theme.WHITE
                )

    return GameView()


GAME = ecs.Game(
    name="starter",
    rules_version=1,  # Raise the version when you hand out a game that plays differently.
    tick_rate=60,
    seats=len(STARTS),
    input=Controls,
    setup=set_up,
    schedule=ecs.Schedule(walk, collect.when(playing)),
    results=results,
    bots=bots,
    view=view,
)


def main() -> None:
    from games.standalone import run

    run(GAME)


if __name__ == "__main__":
    main()
