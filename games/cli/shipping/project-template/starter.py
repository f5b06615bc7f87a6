"""Starter: two players race for a gem. Edit it while `backcourt play starter.py` runs."""

import math

import ecs
from ecs import I8, U8, Component, Event, OneMatch, World, bot, held, rule
from systems import Position, clamp, dist, hypot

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


def set_up(match: OneMatch) -> None:
    for seat, start in enumerate(STARTS):
        match.spawn(Player(seat=seat), Position(xyz=start))
    match.spawn(Gem(), Position(xyz=(640, 200, 0)))


@rule
def walk(match: OneMatch, player: Player, at: Position) -> None:
    controls = match.player(player.seat, Controls)
    x, y = controls.x, controls.y
    step = SPEED / max(hypot(x, y), 8)  # A diagonal is no faster.
    at.xyz[0] = clamp(at.xyz[0] + x * step, REACH, WIDTH - REACH)
    at.xyz[1] = clamp(at.xyz[1] + y * step, REACH, HEIGHT - REACH)


@rule
def collect(match: OneMatch, player: Player, at: Position) -> None:
    _, gem = match.single(Gem, Position)
    if dist(at.xyz, gem.xyz) < REACH:
        player.gems += 1
        for axis, size in enumerate((WIDTH, HEIGHT)):
            gem.xyz[axis] = 100 + match.roll("gem", axis) * (size - 200)
        match.emit(Collected(seat=player.seat))


def playing(match: OneMatch) -> bool:
    return all(player.gems < WINNING_SCORE for (player,) in match.query(Player))


def results(match: OneMatch) -> ecs.Results:
    gems = match.player(0, Player).gems, match.player(1, Player).gems  # A score for each side.
    over = not playing(match)
    return ecs.Results(score=gems, over=over, winner=gems.index(max(gems)) + 1 if over else 0)


@bot
def chase(match: OneMatch, seat: int, pace: int) -> Controls:
    (_, at), (_, gem) = match.player(seat, Player, Position), match.single(Gem, Position)
    x, y, _z = gem.xyz - at.xyz
    away = hypot(x, y) + 1
    return Controls(x=round(x / away * pace), y=round(y / away * pace))


def view() -> object:
    # `render` is imported here, so that a server loads no graphics.
    from render import Canvas, Cue, Frame, Image, Pad, Speaker, View, rgb, synth, theme

    hero = Image("starter_assets/hero.png", smooth=False)
    colors = [rgb("#ff7a5c"), rgb("#5cb2ff")]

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
            match = OneMatch.of(frame.world)
            _, gem = match.single(Gem, Position)
            gem_x, gem_y, _z = gem.xyz
            canvas.show(0, 0, WIDTH, HEIGHT)
            canvas.box(WIDTH / 2, HEIGHT / 2, WIDTH, HEIGHT, theme.RAISED, shade=theme.PANEL)
            canvas.box(gem_x, gem_y, 28, 28, theme.GOOD, corner=4, angle=math.pi / 4)
            for (player,) in match.query(Player):
                (x, y, _z), name = frame.pose[player.seat], frame.names[player.seat]
                canvas.sprite(hero, x, y, 64, flip_x=x > gem_x, tint=colors[player.seat])
                if frame.hud:
                    canvas.text(f"{name}: {player.gems}", x, y - 50, 18, theme.WHITE)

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
    bots=chase.using_one_of({"easy": 4, "normal": 6, "hard": 8}),
    view=view,
)


def main() -> None:
    from games.standalone import run

    run(GAME)


if __name__ == "__main__":
    main()
