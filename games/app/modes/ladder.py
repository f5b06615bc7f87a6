"""Hoops' ladder: beat a team to meet the next. Its matches are Arcade, to 11."""

import secrets
from dataclasses import replace
from functools import partial

from ecs import Match
from games.app.local.match import LocalMatch
from games.app.menus.result import ResultMenu
from games.app.presenter import Players
from games.app.records import Meetings, RecordBook, Records
from games.duration import format_duration
from games.hoops import HOOPS
from games.hoops.bots import ladder_team
from games.hoops.bots.ladder import LADDER
from games.hoops.characters import NUMBERS
from games.hoops.view import HoopsView
from games.hoops.view.box_score import box_score
from games.hoops.view.line_ups import draw_team
from games.hoops.view.teams import LADDER_MATCHUPS
from render import Canvas, Summary, theme
from render.menus.menu import Item, Menu
from render.window import Window
from systems.basketball.components import LINE_UPS

BESTS = ("points", "threes", "dunks", "blocks", "steals")


def rungs_open(records: Records) -> int:
    """Return how many teams may be played: those beaten, and the next."""
    beaten = [records.ladder.get(rung.team, Meetings()).won > 0 for rung in LADDER]
    return min([*beaten, False].index(False) + 1, len(LADDER))


class LadderMenu(Menu):
    heading = "Ladder"
    x, top, width, row_height = 450.0, 150, 780, 49

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.book = RecordBook()
        self.selected = rungs_open(self.book.records) - 1

    def items(self) -> list[Item]:
        reached, rows = rungs_open(self.book.records), []
        for number, rung in enumerate(LADDER):
            met = self.book.records.ladder.get(rung.team, Meetings())
            record = f"Won {met.won}, lost {met.lost}" if met.won or met.lost else "Next"
            if met.won:
                record += f". By {met.best_margin}, in {format_duration(met.fastest_seconds)}"
            label, play = f"{number + 1}   {rung.team}", partial(self.play, number)
            rows.append(
                Item(label, play, record) if number < reached else Item(label, None, "Locked")
            )
        return [*rows, Item("Back", self.window.pop)]

    def play(self, number: int) -> None:
        self.selected = number
        self.window.unwind(self.window.screens.index(self) + 1)
        LadderMatch(self, number).open()

    def note(self) -> str:
        if self.book.problem or self.selected == len(LADDER):
            return self.book.problem
        if self.selected >= rungs_open(self.book.records):
            return f"Beat the {LADDER[self.selected - 1].team} first."
        return LADDER[self.selected].scouting

    def draw_behind(self, canvas: Canvas) -> None:
        super().draw_behind(canvas)
        if self.selected < len(LADDER):
            rung = LADDER[self.selected]
            players = [NUMBERS[name] for name in rung.players]
            draw_team(canvas, LADDER_MATCHUPS[rung.team], players, 1055, 345)
        if bests := self.book.records.match_bests:
            canvas.text("YOUR MOST IN A MATCH", theme.MIDDLE, 636, 13, theme.MUTED)
            for place, name in enumerate(BESTS):
                x = theme.MIDDLE + (place - len(BESTS) // 2) * 130
                canvas.text(str(bests.get(name, 0)), x, 666, 26, theme.ACCENT, fit=120)
                canvas.text(name, x, 692, 14, theme.MUTED, bold=False)


class LadderView(HoopsView):
    any_team_size = False
    actions = tuple(action for action in HoopsView.actions if action.name != "switch")


class LadderMatch(LocalMatch):
    def __init__(self, menu: LadderMenu, number: int) -> None:
        self._menu, self._number, self._rung = menu, number, LADDER[number]
        game = replace(HOOPS, bots=lambda _: ladder_team(self._rung, LINE_UPS[1]), view=LadderView)
        super().__init__(
            menu.window, game, {0: None}, secrets.randbits(63), settings=game.settings()
        )

    def _begin(self, players: Players, seed: int) -> None:
        super()._begin(players, seed)
        self._news: str | None = None

    def _names(self, players: Players) -> list[str]:
        return ["You", "Mate", *self._rung.players]

    def _tick(self, quiet: bool) -> None:
        super()._tick(quiet)
        if self._news is None and self.game.results(self.world).over[0]:
            self._news = (
                "A match that was stepped does not count." if self.stepped else self._enter()
            )

    def _enter(self) -> str:
        """Add the result to the records, and say which records it broke."""
        ours, theirs = self.game.results(self.world).score[0].tolist()
        seconds = int(self.world.per_match(Match)[0].tick[0]) // self.game.tick_rate
        line, book = box_score(self.world, 0), self._menu.book
        before = book.records.match_bests
        broken = [f"{line[name]} {name}" for name in BESTS if line[name] > before.get(name, 0)]

        def add(records: Records) -> None:
            met = records.ladder.setdefault(self._rung.team, Meetings())
            met.won, met.lost = met.won + (ours > theirs), met.lost + (ours < theirs)
            if ours > theirs:
                met.best_margin = max(met.best_margin, ours - theirs)
                met.fastest_seconds = min(met.fastest_seconds or seconds, seconds)
            for name in BESTS:
                records.match_bests[name] = max(records.match_bests.get(name, 0), line[name])

        book.change(add)
        champion = ours > theirs and self._rung is LADDER[-1]
        news = "You are the champions! " * champion
        return book.problem or news + (f"New records: {', '.join(broken)}." if broken else "")

    def _result(self, summary: Summary) -> ResultMenu:
        onward, number = None, self._number + 1
        if (
            number < rungs_open(self._menu.book.records)
            and self.game.results(self.world).winner == 1
        ):
            onward = Item(f"Next: the {LADDER[number].team}", partial(self._menu.play, number))
        return ResultMenu(
            self.window, summary, self.rematch, self._news or "", onward, self._choosing_item()
        )
