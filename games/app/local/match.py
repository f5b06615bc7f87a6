"""A match on this machine, against bots or between people who share it."""

import math
import sys
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from ecs import BOT, PERSON, Component, Game, Input, Match, Order, RuleError, World
from ecs.internal import set_order
from games.app import recordings
from games.app.local.choosing import Choosing
from games.app.local.rewind import Rewind
from games.app.menus.options import local_settings
from games.app.menus.pause import PauseMenu
from games.app.menus.problem import Choices, ProblemScreen
from games.app.menus.result import RESULT_AFTER, ResultMenu, draw_summary
from games.app.presenter import MatchPresenter, MatchScreen, Players
from net.log import place_of
from net.protocol.control_queue import ControlQueue
from net.protocol.controls import InputLayout
from render import Canvas, Item, Speaker, Summary, theme
from render.drawing.interpolation import LONGEST_FRAME, TickClock
from render.window import Window

UNATTENDED_REMATCH_AFTER = 9.5
FREEZE, STEP, STEP_BACK = "F5", "F6", "F7"
REPEAT_AFTER = 0.35
SILENCE = Speaker(lambda: 0)


class LocalMatch(MatchScreen):
    """With no players, bots play on from one match to the next.

    Matches are recorded into the folder `record`; or else, if people play, among the recent ones.
    Without `settings` or a `level`, those from the menus apply. `brought` has the orders that
    people have chosen to bring, by seat; the others bring what the view says.
    """

    recorded = True

    def __init__(
        self,
        window: Window,
        game: Game,
        players: Players,
        seed: int,
        record: Path | None = None,
        *,
        settings: Component | None = None,
        level: str | None = None,
        brought: Mapping[int, Order] | None = None,
    ) -> None:
        super().__init__(window)
        self.game, self._record = game, record
        self.settings = local_settings(window, game) if settings is None else settings
        self._level, self.brought = level, dict(brought or {})
        self._ticks_left: float = math.inf
        self._screenshot: Path | None = None
        self._in_rules = False
        """Whether an error that is raised now comes from the game's systems, bots or results."""
        self._begin(players, seed)

    def _begin(self, players: Players, seed: int) -> None:
        world = self.game.new_world()
        (match,) = self.game.open(world, seed, self.settings).tolist()
        self._show(world, MatchPresenter(self.window, self.game, world, players))
        self.seed, self._frozen = seed, False
        brings = self.presenter.view.brings
        self._opening = {
            seat: order for seat in players if (order := self.brought.get(seat) or brings(seat))
        }
        """The orders of the first tick, which is played again after a rewind."""
        self._orders: dict[int, deque[Order]] = defaultdict(deque)
        """Each seat's orders that wait for a tick."""
        self._seconds = self._seconds_over = self._held_for = 0.0
        self.stepped = False
        """Whether the match was ever stepped or rewound by hand."""
        self._match, self._noted = match, False
        self.names = self._names(players)
        self.recorder = recordings.RecentRecorder(self.game, self.world)
        if self._record or (players and self.recorded):
            self.recorder.start(match, recordings.new_path(self.game, self._record), self.names)

    def _names(self, players: Players) -> list[str]:
        people = {seat: f"P{n}" for n, seat in enumerate(players, 1)}
        return [
            ("You" if len(people) == 1 else people[seat]) if seat in people else f"Bot {seat + 1}"
            for seat in range(self.game.seats)
        ]

    def _show(self, world: World, presenter: MatchPresenter) -> None:
        if hasattr(self, "presenter"):
            presenter.overlays.take_over(self.presenter.overlays)
        self.world, self.presenter = world, presenter
        self._clock = TickClock(self.game.tick_rate)
        self._rewind = Rewind(world, self.game.tick_rate)
        self._bot_level = ""
        self._layout = layout = InputLayout(self.game)
        self._waiting: dict[int, ControlQueue] = defaultdict(lambda: ControlQueue(layout))

    def open(self) -> None:
        """Show the match, under the game's own screen for it if there is one and people play."""
        self.window.push(self)
        choosing = self._choosing([*self.presenter.players])

        def start() -> None:
            self._adopt(choosing)
            self.recorder.discard()
            self._begin(self.presenter.players, self.seed)

        def leave() -> None:
            self.recorder.discard()
            self.window.pop()

        with self.showing_errors():
            if self._attended and any(map(choosing.panel, choosing.seats)):
                choosing.ask(start, leave)

    def _choosing(self, seats: list[int]) -> Choosing:
        host = next(iter(self.presenter.players), -1)
        return Choosing(
            self.window, lambda: self.presenter.view, self.settings, {**self.brought}, seats, host
        )

    def _adopt(self, choosing: Choosing) -> None:
        self.settings, self.brought = choosing.settings, choosing.brought

    def _choosing_item(self) -> Item | None:
        """Return the row of a pause or a result that leads, by the game's screen, to a rematch."""
        choosing = self._choosing([*self.presenter.players])
        panel = next(filter(None, map(choosing.panel, choosing.seats)), None)

        def start() -> None:
            self.window.pop()
            self._adopt(choosing)
            self.rematch()

        return Item(panel.heading or "Choose", partial(choosing.ask, start)) if panel else None

    def reseat(self, players: Players) -> None:
        """Change who plays, while the match goes on. Bots take the seats that are left."""
        before, self.presenter.players = self.presenter.players, players
        for seat in before.keys() - players.keys():
            for kept in (self._waiting, self._orders, self._opening):
                kept.pop(seat, None)
        for seat in players.keys() - before.keys():
            if order := self.brought.get(seat) or self.presenter.view.brings(seat):
                self._orders[seat].append(order)
        self.names = self._names(players)
        self.recorder.rename(self._match, self.names)

    def on_close(self) -> None:
        self.recorder.close()

    def quit_after(self, ticks: int, screenshot: Path | None) -> None:
        self._ticks_left, self._screenshot = ticks, screenshot

    def rematch(self) -> None:
        view, players = self.presenter.view, self.presenter.players
        moved = {seat: view.rematch_seat(self.world, seat) for seat in {*players, *self.brought}}
        self.brought = {moved[seat]: order for seat, order in self.brought.items()}
        self.recorder.close()
        self._begin({moved[seat]: each for seat, each in players.items()}, (self.seed + 1) % 2**63)

    @property
    def _attended(self) -> bool:
        """Whether the match may stop and wait for a person."""
        return bool(self.presenter.players) and self._ticks_left == math.inf

    @contextmanager
    def showing_errors(self) -> Iterator[None]:
        """Stop the match and show an error from its rules. Under `quit_after`, raise instead."""
        try:
            yield
        except Exception as error:
            if not self._in_rules or self._ticks_left != math.inf:
                raise
            self._in_rules = False
            with suppress(Exception):  # A recording needs the results, which may be what failed.
                self.recorder.close()
            self.recorder = recordings.RecentRecorder(self.game, self.world)
            named = isinstance(error, RuleError)
            text = str(error) if named else f"{place_of(error)}: {type(error).__name__}: {error}"
            text += f"\nThe match has seed {self.seed}."
            print(f"{self.game.name}: {text}", file=sys.stderr)
            choices: Choices = {
                "Try again": lambda: None,
                "Start a new match": self.rematch,
                "Leave match": self.window.pop,
            }
            heading = "An error in the rules has stopped the match"
            self.window.push(ProblemScreen(self.window, heading, text, choices))

    def update(self, seconds: float) -> None:
        self._seconds = 0
        if self.on_top and not self._frozen:
            self.advance(seconds)
        elif self.on_top:
            self._collect(0)
            down = self.window.devices.keyboard.down & {STEP, STEP_BACK}
            self._held_for = self._held_for + seconds if down else 0
            if self._held_for > REPEAT_AFTER:
                for _ in range(self._clock.advance(seconds)):
                    self._step(back=STEP_BACK in down)

    def _step(self, *, back: bool) -> None:
        """Freeze the match, and move it by one tick."""
        self._frozen = self.stepped = True
        self._seconds = 1 / self.game.tick_rate
        if not back:
            self._tick(quiet=False)
        elif self._rewind:
            self.recorder.close()  # A replay cannot hold a rewind, so it ends here.
            self._rewind.step_back()
            self.presenter.poses.push(self.presenter.view.pose(self.world))

    def _collect(self, seconds: float) -> None:
        for seat, controls in self.presenter.controls(self.world, seconds).items():
            self._waiting[seat].add(self._layout.pack(controls))
        for seat, order in self.presenter.take_orders(lambda seat: len(self._orders[seat])):
            self._orders[seat].append(order)
        self.hides_cursor = self.presenter.hides_cursor

    def advance(self, seconds: float, *, quiet: bool = False) -> None:
        self._seconds = seconds = min(seconds, LONGEST_FRAME)
        self._collect(seconds)
        for _ in range(int(min(self._clock.advance(seconds), self._ticks_left))):
            self._tick(quiet)
        if not self._ticks_left:
            self.window.quit(self._screenshot)

        self._in_rules = True
        over, self._in_rules = self.game.results(self.world).over[0], False
        self._seconds_over = self._seconds_over + seconds if over else 0
        self._noted &= bool(over)  # A game's rules may start it again.
        if over and not (self._noted or self.stepped) and self.presenter.players:
            self._noted = True
            self.presenter.view.on_result(self.world, sorted(self.presenter.players))
        if self._attended and self._result_is_due:
            self.window.push(self._result(self.presenter.summary(self.world, self.names)))
        elif self._seconds_over > UNATTENDED_REMATCH_AFTER:
            self.rematch()
        elif self._attended and self._unplugged():
            self._pause()

    @property
    def _result_is_due(self) -> bool:
        return self._seconds_over > RESULT_AFTER and not self.presenter.view.holds_result()

    def _result(self, summary: Summary) -> ResultMenu:
        return ResultMenu(self.window, summary, self.rematch, other=self._choosing_item())

    def _tick(self, quiet: bool) -> None:
        game, view = self.game, self.presenter.view
        level = self._level or self.window.preferences.values.bot_level
        if level != self._bot_level:
            self._bot_level, self._bots = level, game.new_bots(level)
        inputs = game.blank_inputs(self.world, BOT)
        for seat in self._waiting:
            inputs.put((0, seat), self._take_controls(seat))
            inputs.occupant[0, seat] = PERSON + seat
            if game.orders and (order := self._take_order(seat)):
                set_order(inputs, 0, seat, order)
        self._rewind.remember()
        self._in_rules = True
        try:
            played = game.step_offline(self.world, self._bots, inputs)
        except Exception:
            self._rewind.step_back()
            raise
        self.recorder.record(played)
        self._in_rules = False
        self._ticks_left -= 1
        self.presenter.poses.push(view.pose(self.world))
        for cue in view.cues(self.world):
            view.react(cue, SILENCE if quiet else self.window.speaker)

    def _take_controls(self, seat: int) -> Input:
        return self._layout.unpack(self._waiting[seat].take())

    def _take_order(self, seat: int) -> Order | None:
        if seat in self._opening and not self.world.per_match(Match)[0].tick[0]:
            return self._opening[seat]
        return self._orders[seat].popleft() if self._orders[seat] else None

    def _unplugged(self) -> bool:
        """Hand the seats of gamepads that are gone to bots, and tell whether there were any."""
        players, devices = self.presenter.players, self.window.devices.all
        gone = [seat for seat, device in players.items() if device and device not in devices]
        if gone:
            self.reseat({seat: device for seat, device in players.items() if seat not in gone})
        return bool(gone)

    def draw(self, canvas: Canvas, *, hud: bool | None = None) -> None:
        shown = self.on_top if hud is None else hud
        fraction = 1 if self._frozen else self._clock.fraction
        self.presenter.draw(
            canvas,
            self.world,
            fraction,
            self._seconds,
            self.names,
            hud=shown,
            more_prompts=self._more_prompts(),
        )
        if shown and self._frozen:
            tick = self.world.per_match(Match)[0].tick[0]
            keys = [(FREEZE, f"Play on from tick {tick}"), (STEP, "Step"), (STEP_BACK, "Rewind")]
            theme.panel(canvas, theme.MIDDLE, 590, 470, 44)
            theme.prompts(canvas, keys, 590)
        if shown and self._result_is_due:
            draw_summary(canvas, self.presenter.summary(self.world, self.names))

    def _more_prompts(self) -> list[tuple[str, str]]:
        return []

    def on_free_key(self, name: str) -> None:
        if self.presenter.wants_menu(name):
            self._pause()
        elif name == FREEZE:
            self._frozen = not self._frozen
        elif name in (STEP, STEP_BACK):
            self._step(back=name == STEP_BACK)

    def on_away(self) -> None:
        if self._attended:
            self._pause()

    def _pause(self) -> None:
        self.window.push(PauseMenu(self.window, self.game, self.rematch, self._choosing_item()))
