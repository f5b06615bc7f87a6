"""Towers: two keep a thousand bugs off a cake. `backcourt play examples/towers/towers.py`"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

import ecs
from ecs import F32, I32, U8, Component, Level, Member, OneMatch, Vec3, World, default, rule
from systems import Position, atan2, clamp, dist, hypot
from systems.pathfinding import Cell, FlowField, flow_field
from systems.tilemap import TileMap


@dataclass(frozen=True)
class Kind:
    price: int
    reach: int = 0  # In cells.
    reload: int = 0  # In ticks, as are flight and chill.
    flight: int = 0
    damage: int = 0  # It doubles with each rank.
    splash: int = 0
    victims: int = 0  # The most creeps that one shot hits.
    chill: int = 0


MAPS = [TileMap(file, scale=0.5) for file in sorted(Path(__file__).parent.glob("assets/*.tmx"))]
COLUMNS, ROWS, CELL, TICK_RATE = 30, 19, 32, 30
KINDS = [
    Kind(price=5),
    Kind(price=40, reach=4, reload=9, flight=3, damage=14, splash=20, victims=1),
    Kind(price=90, reach=3, reload=48, flight=14, damage=9, splash=32, victims=20),
    Kind(price=60, reach=2, reload=36, flight=6, damage=1, splash=44, victims=60, chill=75),
]
ANT, SPIDER, BEETLE = range(3)
HEALTH, PACE, WORTH = (8, 16, 150), (1.4, 2.4, 0.9), (1, 2, 6)  # Worth is in gold, and in bites.
WAVES = [(ANT, 30), (ANT, 70), (SPIDER, 30), (BEETLE, 12), (ANT, 200)]
WAVES += [(SPIDER, 80), (ANT, 400), (BEETLE, 45), (SPIDER, 160), (ANT, 1500)]
CAKE, GOLD, TOP_RANK = 100, 160, 3
WAVE_TICKS, HATCH_TICKS, BLAST_TICKS, REST_TICKS = 780, 210, 6, 300
Noise = IntEnum("Noise", "pea boom frost build sell bite wave poor taken blocked")


class Settings(Component):
    level: U8 = default(0, within=(0, len(MAPS) - 1))


class Controls(ecs.Input):
    x: U8 = ecs.held(0, COLUMNS - 1)  # The cell that a player points at, for their partner to see.
    y: U8 = ecs.held(0, ROWS - 1)


class AtCell(ecs.Order):
    x: U8 = default(0, within=(0, COLUMNS - 1))
    y: U8 = default(0, within=(0, ROWS - 1))


class Build(AtCell):
    kind: U8 = default(0, within=(0, len(KINDS) - 1))


class Upgrade(AtCell): ...


class Sell(AtCell): ...


class CallWave(ecs.Order): ...


class Siege(Component):
    cake: I32 = default(CAKE)
    wave: U8  # How many waves have begun.
    age: I32 = default(HATCH_TICKS)  # Ticks since the latest wave began.
    rest: I32  # Ticks since the siege was won or lost.


class Purse(Component):
    gold: I32 = default(GOLD)


class Tower(Component):
    kind: U8
    seat: U8
    rank: U8
    wait: U8
    spent: I32
    angle: F32


class Creep(Component):
    breed: U8
    chill: U8
    health: I32
    pace: F32
    angle: F32
    lane: Vec3  # Its offset from the middle of each cell, which spreads a line into a swarm.


class Shot(Component):
    kind: U8
    rank: U8
    age: U8  # After its kind's flight, it is a blast that fades.
    target: Vec3


class Heard(ecs.Event):
    noise: U8
    seat: U8


def set_up(match: OneMatch) -> None:
    match.add(match.serial, Level(number=match.resource(Settings).level), Siege())
    for _ in range(2):
        match.spawn(Purse())


def map_of(match: OneMatch) -> TileMap:
    return MAPS[match.resource(Level).number]


def towers_of(match: OneMatch) -> dict[Cell, int]:
    towers, tiles = match.query(Member, Tower, Position), map_of(match)
    return {tiles.cell_at(at.xyz): me.serial for me, _, at in towers}


def ways_in(tiles: TileMap, towers: list[Cell]) -> FlowField:
    solid = tiles.solid_cells().copy()
    for x, y in towers:
        solid[y, x] = True
    cakes = [tiles.cell_at(cake) for cake in tiles.points("cake")]
    return flow_field(solid, cakes, diagonal=True, costs=tiles.cell_values("cost", 1))


def trail(tiles: TileMap, towers: list[Cell]) -> list[Cell]:
    """Return the cells that the bugs will walk, from each nest to the cake."""
    field, cells = ways_in(tiles, towers), []
    for nest in tiles.points("nest"):
        cells.append(tiles.cell_at(nest))
        while (cell := field.next_cell(cells[-1])) != cells[-1]:
            cells.append(cell)
    return cells


def leaves_a_way(match: OneMatch, towers: list[Cell]) -> bool:
    """Tell whether every nest reaches the cake, and every creep, even one that is built over."""
    tiles = map_of(match)
    field = ways_in(tiles, towers)
    steps = [field.next_cell(tiles.cell_at(at.xyz)) for _, at in match.query(Creep, Position)]
    return all(map(field.reaches, steps + [tiles.cell_at(nest) for nest in tiles.points("nest")]))


def upgrade_price(tower: Tower) -> int:
    """Return 0 for a wall, and for a tower of the top rank."""
    kind = KINDS[tower.kind]
    return kind.price * (tower.rank + 1) if kind.damage and tower.rank + 1 < TOP_RANK else 0


def pay(match: OneMatch, seat: int, price: int) -> bool:
    purse = match.player(seat, Purse)
    if enough := purse.gold >= price:
        purse.gold -= price
    match.emit(Heard(noise=Noise.build if enough else Noise.poor, seat=seat))
    return enough


@rule
def trade(match: OneMatch) -> None:
    tiles, towers = map_of(match), towers_of(match)
    for upgrade in match.events(Upgrade):
        if serial := towers.get((upgrade.x, upgrade.y)):
            tower = match.get(serial, Tower)
            if (price := upgrade_price(tower)) and pay(match, upgrade.seat, price):
                tower.rank, tower.spent = tower.rank + 1, tower.spent + price
    for sale in match.events(Sell):
        if serial := towers.pop((sale.x, sale.y), 0):
            tower = match.get(serial, Tower)
            match.player(tower.seat, Purse).gold += tower.spent * 3 // 4
            match.despawn(serial)
            match.emit(Heard(noise=Noise.sell, seat=sale.seat))
    for order in match.events(Build):
        cell, price = (order.x, order.y), KINDS[order.kind].price
        if cell in towers or tiles.is_solid(cell):
            match.emit(Heard(noise=Noise.taken, seat=order.seat))
        elif not leaves_a_way(match, [*towers, cell]):
            match.emit(Heard(noise=Noise.blocked, seat=order.seat))
        elif pay(match, order.seat, price):
            built = Tower(kind=order.kind, seat=order.seat, spent=price)
            towers[cell] = match.spawn(built, Position(xyz=tiles.centre_of(cell)))


def seconds_to_wave(siege: Siege) -> int:
    """Return 0 while creeps hatch, and after the last wave."""
    due = siege.wave < len(WAVES) and siege.age >= HATCH_TICKS
    return (WAVE_TICKS - siege.age) // TICK_RATE + 1 if due else 0


@rule
def hatch(match: OneMatch, siege: Siege) -> None:
    if (bonus := seconds_to_wave(siege)) and (siege.age == WAVE_TICKS or match.events(CallWave)):
        for (purse,) in match.query(Purse):
            purse.gold += bonus
        siege.wave, siege.age = siege.wave + 1, 0
        match.emit(Heard(noise=Noise.wave))
    if siege.age < HATCH_TICKS:
        tiles, (breed, count) = map_of(match), WAVES[siege.wave - 1]
        nests, growth = tiles.points("nest"), 1 + siege.wave * tiles.properties["growth"]
        for n in range(count * siege.age // HATCH_TICKS, count * (siege.age + 1) // HATCH_TICKS):
            lane = 26 * match.roll("lane x", n) - 13, 26 * match.roll("lane y", n) - 13, 0
            pace = PACE[breed] * (0.7 + 0.6 * match.roll("pace", n))
            creep = Creep(breed=breed, health=round(HEALTH[breed] * growth), pace=pace, lane=lane)
            match.spawn(creep, Position(xyz=nests[n % len(nests)] + lane))
    siege.age += 1


def march(match: OneMatch, siege: Siege, field: FlowField) -> dict[Cell, list[int]]:
    """Move every creep, and return the serials of the creeps in each cell."""
    tiles, crowd = map_of(match), defaultdict(list)
    for me, creep, at in match.query(Member, Creep, Position):
        x, y = cell = tiles.cell_at(at.xyz)
        if field.distance(cell) == 0:
            siege.cake = max(siege.cake - WORTH[creep.breed], 0)
            match.despawn(me.serial)
            match.emit(Heard(noise=Noise.bite))
            continue
        way = creep.lane + tiles.centre_of(field.next_cell(cell)) - at.xyz
        pace = creep.pace / tiles.cell_values("cost", 1)[y, x] / (2 if creep.chill else 1)
        at.xyz += way * (pace / max(hypot(way[0], way[1]), pace))
        creep.angle, creep.chill = atan2(way[1], way[0]), max(creep.chill - 1, 0)
        crowd[cell].append(me.serial)
    return crowd


def around(cell: Cell, reach: int) -> list[Cell]:
    (x, y), span = cell, range(-reach, reach + 1)
    return [(x + a, y + b) for a in span for b in span if a * a + b * b <= reach * (reach + 1)]


def land(match: OneMatch, shot: Shot, crowd: dict[Cell, list[int]]) -> None:
    kind, victims = KINDS[shot.kind], []
    for cell in around(map_of(match).cell_at(shot.target), 2):
        for serial in crowd.get(cell, []):
            creep, at = match.get(serial, Creep, Position)
            if creep.health > 0 and (apart := dist(at.xyz, shot.target)) <= kind.splash:
                victims.append((apart, serial))
    for _, serial in sorted(victims)[: kind.victims]:
        creep = match.get(serial, Creep)
        creep.health -= kind.damage * 2**shot.rank
        creep.chill = max(creep.chill, kind.chill)
        if creep.health <= 0:
            match.despawn(serial)
            for (purse,) in match.query(Purse):
                purse.gold += WORTH[creep.breed]
    match.emit(Heard(noise=shot.kind))


@rule
def fight(match: OneMatch, siege: Siege) -> None:
    towers = towers_of(match)
    field = ways_in(map_of(match), [*towers])
    crowd = march(match, siege, field)
    for cell, serial in towers.items():
        tower, at = match.get(serial, Tower, Position)
        kind, tower.wait = KINDS[tower.kind], max(tower.wait - 1, 0)
        loaded = kind.damage and not tower.wait
        if loaded and (cells := [each for each in around(cell, kind.reach) if each in crowd]):
            target = match.get(crowd[min(cells, key=field.distance)][0], Position).xyz
            x, y, _ = target - at.xyz
            tower.wait, tower.angle = kind.reload, atan2(y, x)
            match.spawn(Shot(kind=tower.kind, rank=tower.rank, target=target), Position(xyz=at.xyz))
    for me, shot, at in match.query(Member, Shot, Position):
        left, shot.age = KINDS[shot.kind].flight - shot.age, shot.age + 1
        at.xyz += (shot.target - at.xyz) / max(left, 1)
        if left == 1:
            land(match, shot, crowd)
        elif left == -BLAST_TICKS:
            match.despawn(me.serial)


def playing(match: OneMatch) -> bool:
    return match.resource(Siege).rest == 0


@rule
def go_on(match: OneMatch, siege: Siege) -> None:
    """End a siege. After a rest, start the next level, or the same level if it was lost."""
    hatched = siege.wave == len(WAVES) and siege.age > HATCH_TICKS
    siege.rest += siege.cake == 0 or (hatched and not match.query(Creep))
    if siege.rest == REST_TICKS:
        number = (match.resource(Level).number + (siege.cake > 0)) % len(MAPS)
        match.add(match.serial, Level(number=number), Siege())
        for me, _ in match.query(Member, Position):
            match.despawn(me.serial)
        for (purse,) in match.query(Purse):
            purse.gold = GOLD


def results(match: OneMatch) -> ecs.Results:
    cake, over = match.resource(Siege).cake, not playing(match)
    return ecs.Results(score=(cake,), over=over, winner=int(over and cake > 0))


@ecs.bot
def engineer(match: OneMatch, seat: int, hand: Controls, pause: int) -> Controls:
    """Now and then, stand a tower on the bugs' trail, or upgrade one that is beside it."""
    if match.tick % pause == seat and match.player(seat, Purse).gold >= 90:
        towers, whim = towers_of(match), match.roll("whim", seat)
        cells = trail(map_of(match), [*towers])
        site = cells[int(len(cells) * match.roll("site", seat))]
        near = [cell for cell in around(site, 1) if cell in towers]
        if near and whim > 0.4 and upgrade_price(match.get(towers[near[0]], Tower)):
            hand.x, hand.y = near[0]
            match.send(Upgrade(x=hand.x, y=hand.y))
        else:
            hand.x, hand.y = site
            match.send(Build(kind=(1, 2, 2, 1, 2, 2, 3)[int(7 * whim)], x=hand.x, y=hand.y))
    return Controls(x=hand.x, y=hand.y)


def view() -> object:
    import render
    from games.progress import Progress, load_progress, save_progress
    from render import Action, Canvas, Cue, Frame, Image, Item, Pad, Panel, Sound, fade, rgb, theme

    grids = {"cake": (9, 1), "bugs": (8, 3), "bases": (3, 1), "turrets": (3, 6), "shots": (8, 3)}
    cake, bugs, bases, turrets, shots = (Image(f"assets/{n}.png", frames=grids[n]) for n in grids)
    refusals = {"poor": "Too little gold", "taken": "No room there", "blocked": "Leave a way in"}
    names = [*(noise.name for noise in Noise if noise.name not in refusals), "refused", "music"]
    sounds = {name: Sound(f"assets/{name}.wav") for name in names}
    colors = np.array([rgb("#ffb066"), rgb("#86c5ff")])
    tools = [
        ("Wall", "Drag to lay a maze.", partial(Build, kind=0)),
        ("Peas", "Quick, and fly far.", partial(Build, kind=1)),
        ("Cannon", "Slow, and hits a crowd.", partial(Build, kind=2)),
        ("Frost", "Halves the bugs' pace.", partial(Build, kind=3)),
        ("Upgrade", "Doubles a tower's damage.", Upgrade),
        ("Sell", "Pays back three quarters.", Sell),
    ]

    @lru_cache(1)  # The canvas keeps a backdrop's picture for as long as it gets one function.
    def ground(tiles: TileMap, *towers: Cell) -> Callable[[Canvas], None]:
        def paint(canvas: Canvas) -> None:
            x, y, _ = np.transpose([tiles.centre_of(cell) for cell in trail(tiles, [*towers])])
            canvas.tilemap(tiles, smooth=True)
            canvas.disc(x, y, 3, fade(theme.INK, 0.3))

        return paint

    class Saved(Progress):
        cake: dict[str, int] = {}  # noqa: RUF012 - the most that was kept, by the level's name

    @dataclass
    class Hand:
        at: Sequence[float] = (480, 304)
        cursor: Sequence[float] | None = None
        tool: int = 1
        note: str = ""

    class TowersView(render.View):
        title, tagline, icon = "Towers", "Keep a thousand bugs off the cake", bugs
        own_settings, leap = ("level",), 2 * CELL
        actions = (
            Action("use", "Use", ("MOUSE_LEFT", "SPACE"), ("a",), shared=("SPACE", "RCTRL")),
            Action("next", "Next tool", ("MOUSE_RIGHT", "E"), ("x",), shared=("E", "RSHIFT")),
            Action("shop", "Shop", ("B",), ("y",), on_screen=False, shared=("Q", "SLASH")),
        )

        def __init__(self) -> None:
            self.saved, self.time = load_progress("towers", Saved), 0.0
            self.hands = defaultdict(Hand)  # By seat, for the players at this machine.

        def before_match(self, setup: render.Setup) -> Panel:
            items, unlocked = [], True
            for n, name in enumerate(tiles.properties["name"] for tiles in MAPS):
                best, choose = self.saved.cake.get(name), partial(setup.change, level=n)
                state = f"{best}% of the cake kept" if best else "Open" if unlocked else "Locked"
                enabled, marked = setup.hosts and bool(best or unlocked), n == setup.settings.level
                items.append(Item(name, choose, state, enabled=enabled, marked=marked))
                unlocked = bool(best)
            note = self.saved.problem or "Win a level to open the next."
            return Panel("Level", items, note=note, area=(400, 170, 880, 530))

        def on_result(self, world: World, seats: Sequence[int]) -> None:
            match, self.saved = OneMatch.of(world), load_progress("towers", Saved)
            name, kept = map_of(match).properties["name"], match.resource(Siege).cake
            self.saved.cake[name] = max(self.saved.cake.get(name, 0), kept)
            save_progress("towers", self.saved)

        def panel(self, world: World, seat: int) -> Panel:
            match, hand, items = OneMatch.of(world), self.hands[seat], []
            for n, (name, hint, _) in enumerate(tools):
                price = str(KINDS[n].price) if n < len(KINDS) else ""
                look = {"hint": hint, "icon": turrets, "frame": 3 * n, "marked": n == hand.tool}
                items.append(Item(name, partial(setattr, hand, "tool", n), price, **look))
            bonus = seconds_to_wave(match.resource(Siege))
            call, hint = partial(self.send, seat, CallWave()), "Pays 1 gold a second."
            items.append(Item("Call wave", call, f"{bonus} s", enabled=bonus > 0, hint=hint))
            top, bottom = (90, 524) if len(self.hands) == 1 else (90 + 290 * seat, 374 + 290 * seat)
            gold, area = match.player(seat, Purse).gold, (996, top, 1268, bottom)
            return Panel(f"{gold} gold", items, note=hand.note, area=area, action="shop")

        def controls(self, world: World, seat: int, pad: Pad) -> Controls:
            hand, tiles = self.hands[seat], map_of(OneMatch.of(world))
            hand.tool = (hand.tool + ("next" in pad.pressed) - round(pad.wheel)) % len(tools)
            before, pointed = tiles.cell_at(hand.at), pad.cursor not in (None, hand.cursor)
            at = (pad.cursor if pointed else hand.at) + 260 * pad.seconds * np.array(pad.move)
            hand.at, hand.cursor = clamp(at, 0, np.subtract(tiles.bounds[2:], 1)), pad.cursor
            x, y = cell = tiles.cell_at(hand.at)
            if "use" in pad.pressed:
                self.send(seat, tools[hand.tool][2](x=x, y=y))
            elif "use" in pad.held and hand.tool == 0:  # A quick drag passes several cells a frame.
                for a, b in np.linspace(before, cell, round(dist(before, cell)) + 1)[1:]:
                    self.send(seat, Build(kind=0, x=round(a), y=round(b)))
            return Controls(x=x, y=y)

        def pose(self, world: World) -> list[render.Pose]:
            return [render.Pose(me.serial, at.xyz) for me, at in world.query(Member, Position)]

        def cues(self, world: World) -> list[Cue]:
            heard = world.events(Heard)
            return [Cue(Noise(a).name, b) for a, b in {*zip(heard.noise, heard.seat, strict=True)}]

        def react(self, cue: Cue, speaker: render.Speaker) -> None:
            if cue.who in self.hands and cue.name in (*refusals, "build"):
                self.hands[cue.who].note = refusals.get(cue.name, "")
            if cue.who in self.hands or cue.name not in refusals:
                speaker.play(sounds.get(cue.name, sounds["refused"]))

        def soundtrack(self, world: World) -> Sound:
            return sounds["music"]

        def summary(self, world: World, names: Sequence[str]) -> render.Summary:
            kept = OneMatch.of(world).resource(Siege).cake
            return render.Summary(f"You kept {kept}% of the cake" if kept else "The cake is gone")

        def draw(self, canvas: Canvas, frame: Frame) -> None:
            world, self.time = frame.world, self.time + frame.seconds
            self.hands = defaultdict(Hand, {seat: self.hands[seat] for seat in frame.pads})
            tiles, siege = map_of(match := OneMatch.of(world)), match.resource(Siege)
            towers = [tiles.cell_at(p) for _, at in world.query(Tower, Position) for p in at.xyz]
            canvas.show(-20, -56, 1260, 664)
            canvas.backdrop(ground(tiles, *towers))
            canvas.sprite(cake, *tiles.points("cake").T[:2], 64, frame=(siege.cake + 13) / 14)
            for tower, at in world.query(Tower, Position):
                (x, y, _), look = at.xyz.T, 3 * tower.kind + tower.rank
                canvas.sprite(bases, x, y, CELL, frame=tower.rank, tint=colors[tower.seat])
                canvas.sprite(turrets, x, y - 2, CELL, frame=look, angle=tower.angle)
            for me, creep in world.query(Member, Creep):
                (x, y, _), size = frame.pose_of(me.serial).T, np.take([16, 22, 30], creep.breed)
                look = 8 * creep.breed + 4 * (creep.chill > 0) + (me.serial + 12 * self.time) % 4
                canvas.sprite(bugs, x, y, size, frame=look, angle=creep.angle)
            for me, shot in world.query(Member, Shot):
                flight, splash = np.array([(k.flight, k.splash) for k in KINDS])[shot.kind].T
                look = 8 * (shot.kind - 1) + np.maximum(shot.age - flight + 1, 0)
                canvas.sprite(shots, *frame.pose_of(me.serial).T[:2], 2 * splash, frame=look)
            if frame.hud:
                status = f"Wave {siege.wave}/{len(WAVES)}    Bugs {world.query(Creep).count()}"
                canvas.text(f"{status}    Cake {siege.cake}%", 500, -26, 18, theme.WHITE)
                self.draw_hands(canvas, match, frame.names)

        def draw_hands(self, canvas: Canvas, match: OneMatch, names: Sequence[str]) -> None:
            for seat, name in enumerate(names):
                controls, gold = match.player(seat, Controls), match.player(seat, Purse).gold
                x, y, _ = map_of(match).centre_of(cell := (controls.x, controls.y))
                canvas.box(x, y, CELL + 4, CELL + 4, colors[seat], corner=7, stroke=3)
                canvas.text(f"{name}: {gold}", 780 + 140 * seat, -26, 18, colors[seat], fit=130)
                if seat not in self.hands:
                    continue
                tool = self.hands[seat].tool
                canvas.sprite(turrets, x, y, CELL, frame=3 * tool, opacity=0.6)
                if tool < len(KINDS):
                    canvas.disc(x, y, (KINDS[tool].reach + 0.5) * CELL, fade(theme.WHITE, 0.15))
                elif serial := towers_of(match).get(cell):
                    price = upgrade_price(match.get(serial, Tower))
                    canvas.text(f"Upgrade: {price or 'none'}", x, y - 30, 15, theme.INK)

    return TowersView()


TOWERS = ecs.Game(
    name="towers",
    rules_version=1,
    tick_rate=TICK_RATE,
    seats=2,
    input=Controls,
    orders=[Build, Upgrade, Sell, CallWave],
    settings=Settings,
    setup=set_up,
    schedule=ecs.Schedule(hatch.when(playing), fight.when(playing), trade.when(playing), go_on),
    results=results,
    bots=engineer.using_one_of({"easy": 150, "normal": 60, "hard": 20}),
    view=view,
)
