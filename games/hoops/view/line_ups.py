"""Characters outside a match: the screen on which a person picks one, and a team's card."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ecs import Array
from games.hoops.characters import BEST, CHARACTERS, Pick
from games.hoops.view.looks import SIZES
from games.hoops.view.teams import Matchup
from games.hoops.view.venue.crests import draw_crest
from games.hoops.view.venue.figures import APART, Figures, Skeleton
from render import Canvas, Item, Panel, Setup, fade, mix, rgb, theme
from systems.basketball.components import ARCADE, TEAM

RATINGS = ("speed", "range", "dunking", "power", "stealing")
TEAM_SIZES = {2: "Two on two", 1: "One on one"}
CARD_WIDTH, CARD_HEIGHT = 194, 316
CARDS = [
    (24 + n % 4 * (CARD_WIDTH + 10), 38 + n // 4 * (CARD_HEIGHT + 12))
    for n in range(len(CHARACTERS))
]
"""The left and top of each character's card."""


def choosing_panel(setup: Setup, matchup: Matchup, *, any_team_size: bool) -> Panel:
    """Return the screen before a match. It has the size of the teams too, if that is open."""
    chosen, size = int(setup.order.character), int(setup.settings.team_size)

    def pick(number: int) -> None:
        setup.bring(Pick(character=number))

    names = {number: character.name for number, character in enumerate(CHARACTERS)}
    items = [Item.choice("Play as", names, chosen, pick)]
    if any_team_size and setup.hosts:
        items.append(Item.choice("Match", TEAM_SIZES, size, lambda n: setup.change(team_size=n)))
    rated = setup.settings.style == ARCADE
    return Panel(
        "Character",
        items,
        note=CHARACTERS[chosen].scouting if rated else "In Classic, they differ only in looks.",
        area=(850, 190, 1256, 530),
        draw=partial(_draw_cards, matchup, TEAM[setup.seat or 0], chosen, rated),
        quick=True,
        hotspots={
            (left, top, left + CARD_WIDTH, top + CARD_HEIGHT): partial(pick, number)
            for number, (left, top) in enumerate(CARDS)
        },
    )


def _draw_cards(matchup: Matchup, team: int, chosen: int, rated: bool, canvas: Canvas) -> None:
    for number, (character, (left, top)) in enumerate(zip(CHARACTERS, CARDS, strict=True)):
        card = left + CARD_WIDTH / 2, top + CARD_HEIGHT / 2, CARD_WIDTH, CARD_HEIGHT
        lit = number == chosen
        glow = mix(theme.RAISED, matchup.colors[team], 0.45 * lit)
        canvas.box(*card, glow, corner=12, shade=theme.PANEL)
        if lit:
            canvas.box(*card, theme.ACCENT, corner=12, stroke=4)
        canvas.text(character.name, card[0], top + 192, 24, theme.ACCENT if lit else theme.WHITE)
        for row, name in enumerate(RATINGS):
            y, pips = top + 222 + 18 * row, np.arange(BEST)
            canvas.text(name.title(), left + 14, y, 13, theme.MUTED, align="left", bold=False)
            full = mix(theme.RAISED, theme.ACCENT if lit else theme.WHITE, 0.9 if rated else 0.15)
            tints = mix(theme.RAISED, full, pips < getattr(character, name))
            canvas.box(left + 86 + 11 * pips, y, 9, 9, tints, corner=2)
    feet = np.array([complex(left + CARD_WIDTH / 2, top + 166) for left, top in CARDS])
    draw_standing(canvas, range(len(CARDS)), matchup, team, feet, 3.5, waving=chosen)


def draw_team(canvas: Canvas, matchup: Matchup, players: Sequence[int], x: float, y: float) -> None:
    """Draw a card of 330 by 430 with the hosts' crest, and their two characters on their floor."""
    hosts, backing = matchup.hosts, rgb(matchup.hosts.surround)
    canvas.box(x, y, 330, 430, backing, corner=14, shade=mix(backing, theme.MUTED, 0.5))
    canvas.box(x, y, 330, 430, matchup.colors[1], corner=14, stroke=3)
    draw_crest(canvas, hosts.name, complex(x, y - 135), 56, matchup.colors[1])
    canvas.disc(x, y + 132, 145, rgb(hosts.floor[0]), squash=0.2, shade=rgb(hosts.floor[1]))
    feet = x + np.array([-68, 68]) + 1j * (y + 135)
    draw_standing(canvas, players, matchup, 1, feet, 4.2)
    for number, at in zip(players, feet, strict=True):
        canvas.text(CHARACTERS[number].name, at.real, y + 186, 22, theme.WHITE)


def draw_standing(
    canvas: Canvas,
    characters: Sequence[int],
    matchup: Matchup,
    team: int,
    feet: Array,
    scale: float,
    waving: int = -1,
) -> None:
    """Draw characters in a team's colours, facing the way that it attacks. One may wave."""
    count = len(characters)
    facing, places = np.full(count, 1.0 - 2 * team), np.zeros(count, complex)
    hands = APART * facing * 8 + np.where(np.equal(characters, waving) & (APART > 0), -10j, 9j)
    pose = Skeleton(facing, places - 11.4j, places - 20.6j, APART * facing * 3.2 - 1.2j, hands)
    canvas.disc(feet.real, feet.imag, 10 * scale, fade(theme.INK, 0.45), squash=0.25, blur=4)
    figures = Figures(characters, matchup.colors[[team] * count], matchup.trims[[team] * count])
    figures.draw(canvas, pose, feet, SIZES[list(characters)] * scale, places.real)
