"""The tower defence: its rules, its page, and its window."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from ecs import PERSON, Level, OneMatch, synctest
from systems import Position

FILE = Path(__file__).parent.parent / "examples" / "towers" / "towers.py"
WALL, PEAS, CANNON, FROST = range(4)


def load(file=FILE):
    return SimpleNamespace(**runpy.run_path(str(file), run_name="towers"))


@pytest.fixture(scope="module")
def towers():
    return load()


class Defence:
    """A match in which nobody acts but by the orders that a test gives."""

    def __init__(self, towers, level=0, game=None):
        self.towers, self.game = towers, game or towers.TOWERS
        self.world = self.game.new_world()
        (self.id,) = self.game.open(self.world, 0, towers.Settings(level=level))

    def play(self, *orders, ticks=1):
        """Return the names of the noises that were heard."""
        heard = []
        for tick in range(ticks):
            inputs = self.game.blank_inputs(self.world, PERSON)
            for order in orders if tick == 0 else ():
                inputs.add_order(order)
            self.game.step(self.world, inputs)
            heard += [self.towers.Noise(n).name for n in self.world.events(self.towers.Heard).noise]
        return heard

    def build(self, kind, x, y):
        return self.play(self.towers.Build(kind=kind, x=x, y=y))

    def add_creeps(self, cells, **fields):
        tiles = self.towers.map_of(OneMatch.of(self.world))
        at = Position(xyz=[tiles.centre_of(cell) for cell in cells])
        self.world.spawn_batch(len(cells), self.towers.Creep(**fields), at, match=self.id)

    @property
    def gold(self):
        return self.world.grid(self.towers.Purse)[0].gold[0]

    @property
    def siege(self):
        return self.world.resource(self.towers.Siege)

    def count(self, kind):
        return self.world.query(kind).count()


@pytest.fixture
def meadow(towers):
    """The first level, whose nest is at (0, 9) and whose cake is at (26, 9)."""
    return Defence(towers)


def test_the_game_is_under_500_lines_and_its_page_quotes_it():
    text, page = FILE.read_text("utf-8"), FILE.parents[2] / "docs" / "towers.md"
    assert len(text.splitlines()) < 500
    quotes = [part.partition("```")[0] for part in page.read_text("utf-8").split("```py\n")[1:]]
    lines = "\n".join(line.strip() for line in text.splitlines())
    assert quotes
    for quote in quotes:
        assert "\n".join(line.strip() for line in quote.splitlines()) in lines


def test_every_map_fits_the_orders_and_has_a_way_in_from_each_nest(towers):
    assert [tiles.properties["name"] for tiles in towers.MAPS] == ["Meadow", "Marsh", "Dunes"]
    for tiles in towers.MAPS:
        assert tiles.solid_cells().shape == (towers.ROWS, towers.COLUMNS)
        cake = tiles.cell_at(tiles.points("cake")[0])
        assert towers.trail(tiles, []).count(cake) == len(tiles.points("nest"))


def test_a_tower_is_bought_upgraded_by_either_seat_and_sold_once(meadow, towers):
    assert meadow.build(PEAS, 5, 5) == ["build"]
    heard = [meadow.play(towers.Upgrade(seat=seat, x=5, y=5)) for seat in (0, 1, 1)]
    assert (heard, meadow.gold.tolist()) == ([["build"], ["build"], []], [80, 80])
    assert meadow.build(CANNON, 6, 5) == ["poor"]
    assert meadow.play(*(towers.Sell(seat=seat, x=5, y=5) for seat in (0, 1))) == ["sell"]
    assert (meadow.gold.tolist(), meadow.count(towers.Tower)) == ([200, 80], 0)


def test_no_order_walls_off_a_nest_or_a_creep_or_shares_a_cell(meadow, towers):
    heard = [meadow.build(WALL, x, y) for x, y in [(0, 0), (0, 9), (1, 9), (26, 9)]]
    assert heard == [["taken"], ["blocked"], ["blocked"], ["blocked"]]
    both = (towers.Build(seat=seat, x=9, y=3) for seat in (0, 1))
    assert meadow.play(*both) == ["build", "taken"]
    meadow.add_creeps([(3, 1)], health=1)  # In a corner of the hedge.
    both = towers.Build(x=4, y=1), towers.Build(seat=1, x=3, y=2)
    assert meadow.play(*both) == ["build", "blocked"]


def test_a_thousand_creeps_go_round_a_wall_that_is_built_in_their_way(meadow, towers):
    meadow.add_creeps([(2, 9)] * 1000, health=1, pace=8, lane=np.linspace((-13, 13, 0), 0, 1000))
    meadow.play(ticks=5)
    for y in range(1, 17):
        assert meadow.build(WALL, 10, y) in (["build"], ["taken"])
    crossings = set()
    while meadow.siege.cake[0] == towers.CAKE:
        meadow.play()
        ((_, at),) = meadow.world.query(towers.Creep, Position)
        x, y = (at.xyz[:, :2] // towers.CELL).T
        crossings |= {*y[x == 10]}
    assert crossings == {17}


@pytest.mark.parametrize(
    ("kind", "hurt", "chilled"), [(PEAS, 1, 0), (CANNON, 20, 0), (FROST, 30, 30)]
)
def test_a_shot_hits_its_victims(meadow, towers, kind, hurt, chilled):
    meadow.add_creeps([(5, 9)] * 30, health=100)
    meadow.build(kind, 5, 8)
    meadow.play(ticks=towers.KINDS[kind].flight + 1)
    ((creep,),) = meadow.world.query(towers.Creep)
    assert ((creep.health < 100).sum(), (creep.chill > 0).sum()) == (hurt, chilled)


@pytest.mark.parametrize(("cake", "winner", "level"), [(1, 1, 1), (0, 0, 0)])
def test_a_win_leads_on_and_a_loss_starts_the_level_again(meadow, towers, cake, winner, level):
    meadow.build(PEAS, 5, 5)
    meadow.world.set(meadow.id, towers.Siege(cake=cake, wave=len(towers.WAVES)))
    meadow.play()
    results = meadow.game.results(meadow.world)
    assert (results.over[0], results.winner[0]) == (True, winner)
    meadow.play(ticks=towers.REST_TICKS)
    assert meadow.world.resource(Level).number[0] == level
    assert (meadow.gold[0], meadow.count(towers.Tower), meadow.siege.cake[0]) == (160, 0, 100)


def test_bots_survive_rollback(towers):
    assert synctest(towers.TOWERS, ticks=60) is None


def test_a_player_builds_with_each_device_and_a_win_opens_a_level(window, desk, towers):
    from games.app.local.match import LocalMatch
    from tests.games.hoops.test_window import plug_in

    def built():
        desk.wait(8)
        match = OneMatch.of(playing.world)
        found = {cell: match.get(n, towers.Tower) for cell, n in towers.towers_of(match).items()}
        return {cell: (each.kind, each.rank) for cell, each in found.items() if each.seat == 0}

    def levels():
        return [(item.value, item.enabled) for item in window.screens[-1].items()[:3]]

    (playing := LocalMatch(window, towers.TOWERS, {0: None}, seed=0)).open()
    desk.wait()
    assert levels() == [("Open", True), ("Locked", False), ("Locked", False)]
    desk.tap("End", "Up", "Return")
    desk.point(570, 83)  # The shop's wall.
    desk.click()
    desk.point(18 + 16 * 4, 36 + 16 * 2)
    desk.xdotool("mousedown", 1)
    desk.wait()
    desk.point(18 + 16 * 4, 36 + 16 * 4)
    desk.wait()
    desk.xdotool("mouseup", 1)
    walls = dict.fromkeys([(4, 2), (4, 3), (4, 4)], (WALL, 0))
    assert built() == walls
    desk.point(18 + 16 * 6, 36 + 16 * 4)
    desk.tap("e", "space")
    assert built() == {**walls, (6, 4): (PEAS, 0)}
    pad = plug_in(window, "Pad")
    for button in "xxxa":
        pad.dispatch_event("on_button_press", pad, button)
        desk.wait()
        pad.dispatch_event("on_button_release", pad, button)
    assert built() == {**walls, (6, 4): (PEAS, 1)}
    window.preferences.values.touch_controls = True
    for button in (548, 602):  # Next tool, which is Sell, and Use.
        desk.point(button, 322)
        desk.wait()
        desk.click()
    assert built() == walls

    playing.world.resource(towers.Siege).wave[0] = len(towers.WAVES)
    desk.wait(4)
    LocalMatch(window, towers.TOWERS, {0: None}, seed=0).open()
    desk.wait()
    assert levels() == [("100% of the cake kept", True), ("Open", True), ("Locked", False)]
