"""Arena: four robots with blasters. `backcourt play examples/arena/arena.py`"""

import math
from enum import IntEnum, IntFlag

import ecs
from ecs import F32, I8, I16, U8, U16, Component, Event, Member, OneMatch, World, bot, held, rule
from systems import Position, atan2, cos, dist, hypot, sin
from systems.bodies import Mover, move_and_slide
from systems.collision import Collider, OverlapBegin, Shape, cast_ray, collide
from systems.tilemap import TileMap

LEVEL = TileMap("assets/arena.tmx", scale=3)
STARTS, KITS = LEVEL.points("start"), LEVEL.points("kit")
RADIUS, PACE, BULLET_PACE, HEALTH, WINNING_KILLS = 20, 4.5, 14, 4, 10
RELOAD_TICKS, RESPAWN_TICKS, KIT_TICKS, REMATCH_TICKS = 15, 120, 600, 360
Channel = IntFlag("Channel", "WALL FIGHTER BULLET KIT")
Noise = IntEnum("Noise", "shot hit kill heal")


class Controls(ecs.Input):
    x: I8 = held(-8, 8)
    y: I8 = held(-8, 8)
    aim: I16 = held(-180, 180)
    fire: U8 = held(0, 1)


class Fighter(Component):
    seat: U8
    health: U8
    kills: U8
    wait: U8  # Ticks until the next shot, or for a fighter with no health, until it comes back.


class Heading(Component):
    angle: F32


class Bullet(Component):
    owner: U8


class Kit(Component):
    wait: U16


class Round(Component):
    rest: U16


class Heard(Event):
    noise: U8
    seat: U8


def scenery(world: World) -> None:
    LEVEL.add_walls(world, Collider(channel=Channel.WALL))


def set_up(match: OneMatch) -> None:
    match.add(match.serial, Round())
    solid = Collider(channel=Channel.FIGHTER, block=Channel.WALL | Channel.FIGHTER)
    for seat, start in enumerate(STARTS):
        body = Position(xyz=start), Heading(), Shape.circle(RADIUS), solid, Mover()
        match.spawn(Fighter(seat=seat, health=HEALTH), *body)
    sensor = Collider(channel=Channel.KIT, overlap=Channel.FIGHTER)
    for place in KITS:
        match.spawn(Kit(), Position(xyz=place), Shape.circle(RADIUS), sensor)


def towards(angle: float, length: float) -> tuple[float, float, float]:
    return length * cos(angle), length * sin(angle), 0


@rule
def act(match: OneMatch, me: Member, fighter: Fighter, at: Position, heading: Heading) -> None:
    controls = match.player(fighter.seat, Controls)
    if fighter.health == 0:
        return
    x, y = controls.x, controls.y
    step = PACE / max(hypot(x, y), 8)  # A diagonal is no faster.
    move_and_slide(match, me.serial, (x * step, y * step, 0), dt=1)
    heading.angle = math.radians(controls.aim)
    if controls.fire and fighter.wait == 0:
        fighter.wait = RELOAD_TICKS
        sensor = Collider(channel=Channel.BULLET, overlap=Channel.WALL | Channel.FIGHTER)
        muzzle = Position(xyz=at.xyz + towards(heading.angle, RADIUS))
        match.spawn(Bullet(owner=fighter.seat), muzzle, heading, Shape.circle(6), sensor)
        match.emit(Heard(noise=Noise.shot, seat=fighter.seat))


@rule
def fly(bullet: Bullet, at: Position, heading: Heading) -> None:
    at.xyz += towards(heading.angle, BULLET_PACE)


@rule
def hurt(match: OneMatch, round_: Round) -> None:
    for touch in match.events(OverlapBegin).between(Channel.BULLET, Channel.WALL):
        match.despawn(touch.a)
    for touch in match.events(OverlapBegin).between(Channel.BULLET, Channel.FIGHTER):
        shooter = match.player(match.get(touch.a, Bullet).owner, Fighter)
        victim = match.get(touch.b, Fighter)
        if victim is not shooter and victim.health > 0 and round_.rest == 0:
            match.despawn(touch.a)
            victim.health -= 1
            match.emit(Heard(noise=Noise.hit if victim.health else Noise.kill, seat=victim.seat))
            if victim.health == 0:
                victim.wait = RESPAWN_TICKS
                shooter.kills += 1
                round_.rest = REMATCH_TICKS if shooter.kills == WINNING_KILLS else 0


@rule
def heal(match: OneMatch) -> None:
    for touch in match.events(OverlapBegin).between(Channel.KIT, Channel.FIGHTER):
        kit, fighter = match.get(touch.a, Kit), match.get(touch.b, Fighter)
        if kit.wait == 0 and fighter.health > 0:
            kit.wait, fighter.health = KIT_TICKS, HEALTH
            match.emit(Heard(noise=Noise.heal, seat=fighter.seat))


@rule
def recover(match: OneMatch, round_: Round) -> None:
    for kit, collider in match.query(Kit, Collider):
        kit.wait = max(kit.wait - 1, 0)
        collider.disabled = kit.wait > 0
    for fighter, at, collider in match.query(Fighter, Position, Collider):
        fighter.wait = max(fighter.wait - 1, 0)
        if round_.rest == 1:
            fighter.kills, fighter.health, fighter.wait = 0, 0, 0
        if fighter.health == 0 and fighter.wait == 0:
            fighter.health, at.xyz = HEALTH, STARTS[fighter.seat]
        collider.disabled = fighter.health == 0
    round_.rest = max(round_.rest - 1, 0)


def results(match: OneMatch) -> ecs.Results:
    (a,), (b,), (c,), (d,) = match.query(Fighter)
    kills = a.kills, b.kills, c.kills, d.kills
    over = max(kills) >= WINNING_KILLS
    return ecs.Results(score=kills, over=over, winner=kills.index(max(kills)) + 1 if over else 0)


@bot
def hunt(match: OneMatch, seat: int, spread: float) -> Controls:
    me, here = match.player(seat, Fighter, Position)
    foes = [at for other, at in match.query(Fighter, Position) if other is not me and other.health]
    nearest, aim = 9999.0, 0.0
    if foes:
        x, y, _z = min(foes, key=lambda at: dist(at.xyz, here.xyz)).xyz - here.xyz
        nearest, aim = hypot(x, y), atan2(y, x)
    wall = cast_ray(match, here.xyz, towards(aim, 1), nearest, block=Channel.WALL)
    whim = match.roll("whim", seat, tick=match.tick // 30) - 0.5  # A whim lasts half a second.
    way = aim + whim * (4 if nearest > 250 else 7)
    degrees = round(math.remainder(math.degrees(aim) + whim * spread, 360))
    fire = wall is None and nearest < 500
    return Controls(x=round(8 * cos(way)), y=round(8 * sin(way)), aim=degrees, fire=fire)


def view() -> object:
    import render
    from render import Action, Canvas, Cue, Frame, Image, Pad, Pose, Sound, Speaker, rgb, theme

    def sheet(name: str, frames: int) -> Image:
        return Image(f"assets/{name}.png", frames=(frames, 1), smooth=False)

    robot, blaster, bolt = sheet("robot", 4), sheet("blaster", 1), sheet("bolt", 2)
    kit_box, blast = sheet("kit", 4), sheet("blast", 8)
    sounds = {name: Sound(f"assets/{name}.wav") for name in (*Noise.__members__, "music")}
    colors = [rgb(code) for code in ("#ff7a5c", "#5cb2ff", "#ffd84a", "#d49bff")]
    camera = render.Camera2D(1120, 630, within=LEVEL.bounds)

    class ArenaView(render.View):
        title, tagline, icon = "Arena", f"The first to {WINNING_KILLS} kills wins", robot
        actions = (Action("fire", "Fire", keys=("MOUSE_LEFT", "SPACE"), buttons=("righttrigger",)),)
        leap, time = 60, 0.0

        def controls(self, world: World, seat: int, pad: Pad) -> Controls:
            _, at, heading = OneMatch.of(world).player(seat, Fighter, Position, Heading)
            x, y = pad.aim if any(pad.aim) else pad.move
            if pad.cursor:
                x, y, _ = (*pad.cursor, 0) - at.xyz
            aim = round(math.degrees(atan2(y, x) if x or y else heading.angle))
            x, y = (round(8 * each) for each in pad.move)
            return Controls(x=x, y=y, aim=aim, fire="fire" in pad.held | pad.pressed)

        def pose(self, world: World) -> list[Pose]:
            tables = world.query(Member, Position, Heading)
            return [Pose(me.serial, at.xyz, heading.angle) for me, at, heading in tables]

        def cues(self, world: World) -> list[Cue]:
            heard = world.events(Heard)
            return [Cue(Noise(a).name, b) for a, b in zip(heard.noise, heard.seat, strict=True)]

        def react(self, cue: Cue, speaker: Speaker) -> None:
            speaker.play(sounds[cue.name])
            camera.shake(8 if cue.name == "kill" else 0)

        def soundtrack(self, world: World) -> Sound:
            return sounds["music"]

        def draw(self, canvas: Canvas, frame: Frame) -> None:
            match, self.time = OneMatch.of(frame.world), self.time + frame.seconds
            followed, _ = match.player(min(frame.pads, default=0), Member, Fighter)
            camera.follow(*frame.pose_of(followed.serial)[:2])
            camera.show(canvas, frame.seconds)
            canvas.tilemap(LEVEL, time=self.time)
            for kit, at in match.query(Kit, Position):
                canvas.sprite(kit_box, *at.xyz[:2], 48, frame=self.time * 6, opacity=kit.wait == 0)
            for me, bullet in match.query(Member, Bullet):
                x, y, _, angle = frame.pose_of(me.serial)
                tint = colors[bullet.owner]
                canvas.sprite(bolt, x, y, 36, frame=self.time * 20, angle=angle, tint=tint)
            for me, fighter in match.query(Member, Fighter):
                x, y, _, angle = frame.pose_of(me.serial)
                controls, color = match.player(fighter.seat, Controls), colors[fighter.seat]
                if fighter.health:
                    stride, left = self.time * 10 * bool(controls.x or controls.y), cos(angle) < 0
                    canvas.sprite(robot, x, y - 10, 60, frame=stride, flip_x=left, tint=color)
                    canvas.sprite(blaster, x, y + 4, 93, angle=angle, flip_y=left)
                    canvas.box(x, y - 44, 11 * fighter.health, 5, theme.GOOD)
                elif (burnt := (RESPAWN_TICKS - fighter.wait) / 4) < 8:
                    canvas.sprite(blast, x, y, 120, frame=burnt)
            canvas.show(*theme.PAGE)
            top = frame.uncovered(canvas).top + 26
            for seat, name in enumerate(frame.names if frame.hud else []):
                x, kills = 370 + 180 * seat, match.player(seat, Fighter).kills
                theme.panel(canvas, x, top, 170, 36)
                canvas.text(f"{name}: {kills}", x, top, 20, colors[seat], fit=150)

    return ArenaView()


ARENA = ecs.Game(
    name="arena",
    rules_version=1,
    tick_rate=60,
    seats=len(STARTS),
    input=Controls,
    scenery=scenery,
    setup=set_up,
    schedule=ecs.Schedule(act, fly, collide, hurt, heal, recover),
    results=results,
    bots=hunt.using_one_of({"easy": 70, "normal": 35, "hard": 10}),
    view=view,
)
