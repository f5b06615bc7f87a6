"""A match on a server. It goes on under its menu, and while the window has no focus."""

import math
from collections.abc import Callable
from functools import partial

from ecs import World
from games.app import labels, recordings
from games.app.friends import count_result
from games.app.menus.pause import MatchMenu
from games.app.menus.result import RESULT_AFTER, draw_summary
from games.app.menus.settings import SettingsMenu
from games.app.online.chat import ChatEntry, ChatLog
from games.app.online.invite import Invite
from games.app.online.local_players import local_devices
from games.app.online.people import people_item
from games.app.online.waiting_room import RematchVote, RoomParts, WaitingRoom
from games.app.presenter import MatchPresenter, MatchScreen, Players
from net import Client
from net.protocol.wire import RoomStage
from net.replay.online import OnlineRecorder
from render import Canvas, Summary, View, fade, theme
from render.audio.cues import CueDeduplicator
from render.drawing.interpolation import LONGEST_FRAME
from render.input.devices import Device
from render.menus.keys import ENTER
from render.menus.menu import Item
from render.window import Screen, Window

SLOW_ROUND_TRIP, HIGH_LOSS = 0.2, 0.1
LONGEST_ENDING = 8.0
"""The most seconds for which a view may delay the result, while the rematch vote runs."""


class OnlineMatch(MatchScreen):
    """The screen that shows each match of a room, for as long as the player is in the room."""

    def __init__(self, window: Window, client: Client, invite: Invite, chat: ChatLog) -> None:
        super().__init__(window)
        self.client, self.invite, self._chat = client, invite, chat
        new_path = partial(recordings.new_path, client.game)
        self._recorder = OnlineRecorder(client.game, new_path, recordings.RecentRecorder)
        self._between: Screen | None = None
        self.after_result: Callable[[], object] = lambda: None
        """Called once the view has heard of a match's end, and has saved any progress."""
        self._begin()
        client.on_tick = self._on_tick

    def _begin(self) -> None:
        client = self.client
        self.presenter = MatchPresenter(self.window, client.game, client.world, {})
        self.presenter.players, self.names = self._players(), self._names()
        """Who plays in each seat; or, while a result shows, who did."""
        self._people = [*client.names]
        """The `names` of people alone, including any who have dropped."""
        self.presenter.more_labels = (labels.room, labels.connection)
        self._cues, self._key, self._tick = CueDeduplicator(), client.match_key, client.tick
        self._counts = self._stage == "playing"
        """Whether the match is real. A warm-up is neither heard nor recorded."""
        self._summary: Summary | None = None
        self._over_since: int | None = None
        """The tick at which the match was first seen to be over, which a rollback may undo."""
        self._noted = False
        self._seconds = self._seconds_over = self._seconds_between = 0.0

    @property
    def is_current(self) -> bool:
        """Whether the client is still in a room, with this screen's game."""
        client = self.client
        return (
            client.status != "closed" and bool(client.room) and client.game is self.presenter.game
        )

    @property
    def _stage(self) -> RoomStage:
        waiting = self.client.waiting_room
        return waiting.status.stage if waiting else "playing"

    @property
    def _has_bots(self) -> bool:
        waiting = self.client.waiting_room
        return self.client.game.empty_seat == "bot" or bool(waiting and waiting.status.bots)

    def _names(self) -> list[str]:
        client = self.client
        absent = client.away if client.game.empty_seat == "bot" else ()
        nobody = "Bot {}" if self._has_bots else ""
        return [
            name if name and seat not in absent else nobody.format(seat + 1)
            for seat, name in enumerate(client.names)
        ]

    def _seated(self) -> dict[int, tuple[Client, Device | None]]:
        """Return the client and the device of each seat that is played on this machine."""
        devices = local_devices(self.window, self.client, self.presenter.view).items()
        return {
            each.seat: (each, device)
            for each, device in devices
            if each.seat is not None and each.game is self.client.game and each.status != "closed"
        }

    def _players(self) -> Players:
        return {seat: device for seat, (_, device) in self._seated().items()}

    def before_poll(self, seconds: float) -> None:
        seated, self.presenter.players = self._seated(), self._players()
        pressed = self.presenter.controls(self.client.world, seconds, resting=not self.on_top)
        for seat, controls in pressed.items():
            seated[seat][0].feed(controls)
        orders = self.presenter.take_orders(lambda seat: len(seated[seat][0].unplayed_orders))
        for seat, order in orders:
            seated[seat][0].send(order)

    def _on_tick(self, world: World, tick: int, final: bool) -> None:
        if self._key != self.client.match_key:
            return
        view, poses = self.presenter.view, self.presenter.poses
        if self._counts:
            self._cues.note(tick, view.cues(world))
            self._recorder.note(world, tick)
        if tick == self._tick:
            poses.amend(view.pose(world))
        elif tick > self._tick:
            poses.push(view.pose(world))
            self._tick = tick

    def update(self, seconds: float) -> None:
        if self._key != self.client.match_key:
            overlays = self.presenter.overlays
            self._recorder.finish()
            self._begin()
            self.presenter.overlays.take_over(overlays)
            self._cover(None)
        client, view = self.client, self.presenter.view
        self._seconds = seconds = min(seconds, LONGEST_FRAME)
        # A fresh state from the server may have moved the match, or changed what is in it.
        if self._tick != client.tick or self.presenter.poses.keys is not None:
            self._tick = client.tick
            self.presenter.poses.amend(view.pose(client.world))
        for cue in self._cues.due(client.tick, client.confirmed_tick):
            view.react(cue, self.window.speaker)
        self._chat.update(seconds)
        if self._stage == "playing" or not self._counts:
            self.names, self._people = self._names(), [*client.names]
        if all(self.names):
            self._recorder.confirm(client.confirmed_tick, self.names)
        else:
            self._recorder.finish()
        self.hides_cursor = self.presenter.hides_cursor
        over = client.game.results(client.world).over[0]
        self._seconds_over = self._seconds_over + seconds if over else 0
        if self._counts and over:
            self._summary = self.presenter.summary(client.world, self.names)
        self._note_result(bool(self._counts and over))
        if self._stage != "playing":
            self._wait(seconds)

    def _note_result(self, over: bool) -> None:
        """Tell the view and the records of the match's end, once the server has confirmed it."""
        client, seats = self.client, [*self.presenter.players]
        self._over_since = (self._over_since or client.tick) if over else None
        self._noted &= over  # A game may start again by itself, in the same world.
        if self._over_since is None or self._noted:
            return
        if self._stage != "playing" or client.confirmed_tick >= self._over_since:
            self._noted = True
            count_result(client.game, self.presenter.view, client.world, self._people)
            if seats:
                self.presenter.view.on_result(client.world, seats)
                self.after_result()

    def _wait(self, seconds: float) -> None:
        """Between matches: let the last point be seen, and then show the vote or the room."""
        client, view = self.client, self.presenter.view
        self._seconds_between += seconds
        if self._counts and not self._result_is_due(self._seconds_between):
            return
        if self._counts and self.names == self._names():
            self._keep_sides()
        self._counts = False
        self._recorder.finish()
        leave = partial(self.window.unwind, self.window.screens.index(self))
        room = RoomParts(client, self._chat, self.invite, view, leave)
        if self._stage == "voting" and self._summary:
            if not isinstance(self._between, RematchVote):
                self._cover(RematchVote(self.window, room, self._summary))
        elif not isinstance(self._between, WaitingRoom):
            self._cover(WaitingRoom(self.window, room))

    def _keep_sides(self) -> None:
        """Ask for the seats in which the players here ended the match. One swap may seat two."""
        swapped = set()
        for seat, (client, _) in self._seated().items():
            wanted = self.presenter.view.rematch_seat(self.client.world, seat)
            if client.waiting_room and wanted != seat and (wanted, seat) not in swapped:
                client.waiting_room.take_seat(wanted)
                swapped.add((seat, wanted))

    def _result_is_due(self, seconds: float) -> bool:
        return seconds > (LONGEST_ENDING if self.presenter.view.holds_result() else RESULT_AFTER)

    def _cover(self, screen: Screen | None) -> None:
        self.window.unwind(self.window.screens.index(self) + 1)
        self._between = screen
        if screen:
            self.window.push(screen)

    def draw(self, canvas: Canvas) -> None:
        client, typing = self.client, isinstance(self.window.screens[-1], ChatEntry)
        hud = self._counts and (self.on_top or typing)
        self.presenter.draw(
            canvas,
            client.world,
            client.fraction,
            self._seconds,
            self.names,
            hud=hud,
            more_prompts=[("Enter", "Chat")],
        )
        if not hud:
            return
        if self._summary and self._result_is_due(self._seconds_over):
            draw_summary(canvas, self._summary)
        self._draw_connection(canvas)
        self._draw_room(canvas, typing=typing)
        if client.status == "reconnecting":
            theme.panel(canvas, theme.MIDDLE, 330, 620, 110)
            canvas.text("Reconnecting…", theme.MIDDLE, 312, 30, theme.WHITE)
            canvas.text(client.reason, theme.MIDDLE, 354, 16, theme.MUTED, bold=False, fit=580)

    def _draw_connection(self, canvas: Canvas) -> None:
        client, stats = self.client, self.client.stats
        _, top, right, _ = canvas.bounds
        poor = stats.round_trip > SLOW_ROUND_TRIP or stats.loss > HIGH_LOSS
        lag = f"{stats.round_trip * 1000:.0f} ms, {stats.loss:.0%} lost"
        if not client.game.broadcast:
            lag += f", rollback {stats.rollback_depth}"
        # Until datagrams have had a round trip, every match runs over the WebSocket.
        tunnelled = stats.transport == "websocket" and stats.confirmed_ticks > client.game.tick_rate
        lines = [
            (lag, theme.BAD if poor else theme.WHITE),
            ("WebSocket (TCP)", theme.ACCENT) if tunnelled else None,
            (self._held_seat(), theme.ACCENT) if client.away else None,
            (f"{stats.desyncs} desyncs healed", theme.BAD) if stats.desyncs else None,
        ]
        for place, (text, color) in enumerate([*filter(None, lines)][:3]):
            x, y = right - 14, top + 38 + place * 19
            width = min(canvas.measure(text, 13, bold=False), labels.STATS_WIDTH - 22)
            canvas.box(x - width / 2, y, width + 12, 18, fade(theme.INK, 0.8))
            canvas.text(text, x, y, 13, color, align="right", bold=False, fit=width)

    def _held_seat(self) -> str:
        client = self.client
        whose = f"{client.names[client.away[0]]}'s" if len(client.away) == 1 else "A"
        return f"{whose} seat is held for {math.ceil(client.hold_left)} s"

    def _draw_room(self, canvas: Canvas, *, typing: bool) -> None:
        """Draw the room's label, and the chat under it, in the corner that is kept for them."""
        client, (left, top, right, bottom) = self.client, labels.room(canvas.bounds)
        watching = f", {len(client.spectators)} watching" if client.spectators else ""
        role = "Watching room" if client.seat is None else "Room"
        if client.me and client.me.bench:
            role, watching = "Room", f", number {client.me.bench} on the bench"
        x = left + (84 if self.presenter.touch else 16)
        label, room = f"{role} {client.room}{watching}", right - x - 10
        canvas.text(label, x, top + 20, 15, theme.WHITE, align="left", fit=room)
        if typing or not self.presenter.overlays.shown:
            rows, row = labels.CHAT_ROWS, labels.CHAT_ROW
            at = x, bottom - row / 2 - 1
            self._chat.draw(canvas, typing=typing, at=at, width=room, rows=rows, row=row)

    def on_free_key(self, name: str) -> None:
        if self.presenter.wants_menu(name):
            self.window.push(RoomMenu(self.window, self.client, self.invite, self.presenter.view))
        elif name in ENTER:
            self.window.push(ChatEntry(self.window, self.client))

    def on_close(self) -> None:
        self._recorder.finish()
        self.presenter.overlays.close()
        self.client.on_tick = lambda world, tick, final: None


class RoomMenu(MatchMenu):
    top, width, row_height = 220, 460, 52

    def __init__(self, window: Window, client: Client, invite: Invite, view: View) -> None:
        super().__init__(window)
        self._client, self._invite, self._view = client, invite, view
        self.heading = f"Room {client.room}"

    def items(self) -> list[Item]:
        window = self.window
        return [
            Item("Resume", window.pop),
            self.closing("Chat", lambda: window.push(ChatEntry(window, self._client))),
            *self._invite.items(),
            people_item(window, self._client, self._view),
            Item("Settings", lambda: window.push(SettingsMenu(window, [self._client.game]))),
            self.leave(),
        ]

    def note(self) -> str:
        return f"The match goes on. {self._invite.note()}"
