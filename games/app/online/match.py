"""A match on a server. It goes on under its menu, and while the window has no focus."""

from functools import partial
from ipaddress import ip_address

from ecs import World
from games.app import labels, recordings
from games.app.menus.pause import MatchMenu
from games.app.menus.result import RESULT_AFTER, draw_summary
from games.app.menus.settings import SettingsMenu
from games.app.online.chat import ChatEntry, ChatLog
from games.app.presenter import MatchPresenter, Players
from net import Address, Client
from net.replay.online import OnlineRecorder
from render import Canvas, theme
from render.audio.cues import CueDeduplicator
from render.drawing.interpolation import LONGEST_FRAME
from render.menus.menu import Item
from render.menus.text_entry import SUBMIT
from render.window import Screen, Window

SLOW_ROUND_TRIP, HIGH_LOSS = 0.2, 0.1


class OnlineMatch(Screen):
    opaque = True

    def __init__(self, window: Window, client: Client, invite: Address, *, hosting: bool) -> None:
        super().__init__(window)
        self.client, self._invite, self._hosting = client, invite, hosting
        self.presenter = MatchPresenter(window, client.game, client.world, self._players())
        self.presenter.more_labels = (labels.room, labels.connection)
        self._cues, self._chat = CueDeduplicator(), ChatLog(client)
        new_path = partial(recordings.new_path, client.game)
        self._recorder = OnlineRecorder(client.game, new_path, recordings.RecentRecorder)
        self._tick = client.tick
        self._seconds = self._seconds_over = 0.0
        client.on_tick = self._on_tick

    @property
    def names(self) -> list[str]:
        client = self.client
        nobody = "Bot {}" if client.game.empty_seat == "bot" else ""
        return [
            name if name and seat not in client.away else nobody.format(seat + 1)
            for seat, name in enumerate(client.names)
        ]

    def _players(self) -> Players:
        return {} if self.client.seat is None else {self.client.seat: None}

    def before_poll(self, seconds: float) -> None:
        self.presenter.players = self._players()
        pressed = self.presenter.controls(self.client.world, seconds, resting=not self.on_top)
        for controls in pressed.values():
            self.client.feed(controls)

    def _on_tick(self, world: World, tick: int, final: bool) -> None:
        view, poses = self.presenter.view, self.presenter.poses
        self._cues.note(tick, view.cues(world))
        self._recorder.note(world, tick)
        if tick == self._tick:
            poses.amend(view.pose(world))
        elif tick > self._tick:
            poses.push(view.pose(world))
            self._tick = tick

    def update(self, seconds: float) -> None:
        client, view = self.client, self.presenter.view
        self._seconds = seconds = min(seconds, LONGEST_FRAME)
        # A fresh state from the server may have moved the match, or changed what is in it.
        if self._tick != client.tick or self.presenter.poses.keys is not None:
            self._tick = client.tick
            self.presenter.poses.amend(view.pose(client.world))
        for cue in self._cues.due(client.tick, client.confirmed_tick):
            view.react(cue, self.window.speaker)
        self._chat.update(seconds)
        if all(self.names):
            self._recorder.confirm(client.confirmed_tick, self.names)
        else:
            self._recorder.finish()
        self.hides_cursor = self.presenter.hides_cursor
        over = client.game.results(client.world).over[0]
        self._seconds_over = self._seconds_over + seconds if over else 0

    def draw(self, canvas: Canvas) -> None:
        client, typing = self.client, isinstance(self.window.screens[-1], ChatEntry)
        hud = self.on_top or typing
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
        if self._seconds_over > RESULT_AFTER:
            draw_summary(canvas, self.presenter.summary(client.world, self.names))
        self._draw_connection(canvas)
        if typing or not self.presenter.overlays.shown:
            self._chat.draw(canvas, typing=typing)
        if client.status == "reconnecting":
            theme.panel(canvas, theme.MIDDLE, 330, 620, 110)
            canvas.text("Reconnecting…", theme.MIDDLE, 312, 30, theme.WHITE)
            canvas.text(client.reason, theme.MIDDLE, 354, 16, theme.MUTED, bold=False, fit=580)

    def _draw_connection(self, canvas: Canvas) -> None:
        client, stats = self.client, self.client.stats
        left, top, right, _ = canvas.bounds
        poor = stats.round_trip > SLOW_ROUND_TRIP or stats.loss > HIGH_LOSS
        lag = f"{stats.round_trip * 1000:.0f} ms, {stats.loss:.0%} lost"
        if not client.game.broadcast:
            lag += f", rollback {stats.rollback_depth}"
        lines = [
            (lag, theme.BAD if poor else theme.WHITE),
            ("WebSocket (TCP)", theme.ACCENT) if stats.transport == "websocket" else None,
            (f"{stats.desyncs} desyncs healed", theme.BAD) if stats.desyncs else None,
        ]
        for place, (text, color) in enumerate(filter(None, lines)):
            y = top + 38 + place * 19
            canvas.text(
                text,
                right - 14,
                y,
                13,
                color,
                align="right",
                bold=False,
                fit=labels.STATS_WIDTH - 16,
            )
        watching = f", {len(client.spectators)} watching" if client.spectators else ""
        role = "Watching room" if client.seat is None else "Room"
        x = left + (84 if self.presenter.touch else 16)
        label, room = f"{role} {client.room}{watching}", labels.room(canvas.bounds).right - x - 2
        canvas.text(label, x, top + 20, 15, theme.WHITE, align="left", fit=room)

    def on_key(self, name: str) -> None:
        self.presenter.on_key(name)
        if self.presenter.wants_menu(name):
            self.window.push(RoomMenu(self.window, self.client, self._invite, self._hosting))
        elif name in SUBMIT and name != "ACCEPT":
            self.window.push(ChatEntry(self.window, self.client))

    def on_close(self) -> None:
        self._recorder.finish()
        self.presenter.overlays.close()
        self.client.on_tick = lambda world, tick, final: None


class RoomMenu(MatchMenu):
    top, width = 250, 400

    def __init__(self, window: Window, client: Client, invite: Address, hosting: bool) -> None:
        super().__init__(window)
        self._game, self._invite, self._hosting = client.game, invite, hosting
        self._copied = False
        self.heading = f"Room {client.room}"

    def items(self) -> list[Item]:
        window = self.window
        return [
            Item("Resume", window.pop),
            Item("Copied" if self._copied else "Copy the invite", self._copy),
            Item("Settings", lambda: window.push(SettingsMenu(window, [self._game]))),
            self.leave(),
        ]

    def note(self) -> str:
        invite = self._invite
        note = f"The match goes on. Others can join it at {invite.endpoint}/{invite.room}"
        if self._hosting and not ip_address(invite.host).is_global:
            note += (
                f", on your local network only. For the internet, forward UDP and TCP port "
                f"{invite.port} on your router, and share your public address"
            )
        return note + "."

    def _copy(self) -> None:
        self.window.native.set_clipboard_text(str(self._invite))
        self._copied = True
