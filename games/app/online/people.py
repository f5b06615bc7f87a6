"""Who is in a room: the players' names, more players at this machine, and the host's powers."""

from collections.abc import Callable
from functools import partial

from games.app.online.local_players import devices_for, local_clients, local_devices
from net import Client, NetError
from net.client.waiting_room import ClientWaitingRoom
from net.protocol.handshake import ROOM_PASSWORD_LENGTH
from net.protocol.text import NAME_LENGTH, player_name
from net.protocol.wire import Person, Rotation
from render import View
from render.menus.menu import Item, Menu
from render.menus.question import Question
from render.menus.text_entry import TextEntry
from render.window import Window

ROTATIONS: dict[Rotation, str] = {"winner": "Winner stays on", "rotate": "Seats rotate"}


def ask_name(window: Window, prompt: str, name: str, then: Callable[[str], object]) -> None:
    def submit(text: str) -> None:
        then(player_name(text))

    entry = TextEntry(window, prompt, submit, text=name, longest=NAME_LENGTH, refusal=NetError)
    entry.line.select_all()
    window.push(entry)


def ask_own_name(window: Window, then: Callable[[str], object], name: str | None = None) -> None:
    """Ask for the name of this machine's player, and save it."""

    def save(name: str) -> None:
        window.preferences.values.name = name
        window.preferences.save()
        then(name)

    ask_name(
        window, "Your name, as others will see it", name or window.preferences.values.name, save
    )


def once_named(window: Window, go_on: Callable[[], object]) -> None:
    """Go on at once, unless the player has never given a name."""
    if window.preferences.values.name:
        go_on()
    else:
        ask_own_name(window, lambda _: go_on())


def people_item(window: Window, client: Client, view: View) -> Item:
    label = "Names, bench and password" if client.me and client.me.hosts else "Names and players"
    return Item(label, lambda: window.push(PeopleMenu(window, client, view)))


class PeopleMenu(Menu):
    heading = "In the room"
    top, width, row_height = 170, 720, 50
    bottom, pinned = 620, 1

    def __init__(self, window: Window, client: Client, view: View) -> None:
        super().__init__(window)
        self._client, self._view = client, view

    def items(self) -> list[Item]:
        window, client = self.window, self._client
        items = [
            Item(
                "Your name", partial(ask_own_name, window, client.rename, client.name), client.name
            )
        ]
        for partner in client.partners:
            rename = partial(ask_name, window, "Their name", partner.name, partner.rename)
            items.append(Item("Playing beside you", rename, partner.name))
            items.append(Item(f"{partner.name} leaves", partner.close))
        items.append(self._add_item())
        if client.waiting_room and client.me and client.me.hosts:
            items += self._host_items(client.waiting_room, client.me)
        return [*items, Item("Back", window.pop)]

    def note(self) -> str:
        devices = local_devices(self.window, self._client, self._view).items()
        return " ".join(f"{each.name}: {device.label}." for each, device in devices if device)

    def _add_item(self) -> Item:
        window, client, count = self.window, self._client, len(self._client.partners) + 2
        add = partial(ask_name, window, "Their name", f"Player {count}", client.add_player)
        possible = len(devices_for(count, window, client, self._view)) == count
        hint = "" if possible else "Plug in a gamepad for another player."
        return Item("Add a player on this machine", add, enabled=possible, hint=hint)

    def _host_items(self, room: ClientWaitingRoom, me: Person) -> list[Item]:
        window, people = self.window, self._client.people
        prompt = "The room's password, or nothing for none"
        entry = TextEntry(
            window, prompt, room.set_password, longest=ROOM_PASSWORD_LENGTH, secret=True
        )
        here = [each.me for each in local_clients(self._client)]
        return [
            Item.choice("With a bench", ROTATIONS, room.status.rotation, room.set_rotation),
            Item(
                "Password",
                partial(window.push, entry),
                "Set" if room.status.has_password else "None",
                hint="Newcomers must type it, even with the invite. Nobody here has to.",
            ),
            *(
                Item(
                    f"Remove {each.name}",
                    partial(self._ask_to_remove, room, each),
                    self._place(each),
                )
                for each in people[people.index(me) + 1 :]
                if each not in here
            ),
        ]

    def _place(self, person: Person) -> str:
        if person.seat is not None:
            return self._view.seat_label(person.seat)
        return "On the bench" if person.bench else "Watching"

    def _ask_to_remove(self, room: ClientWaitingRoom, person: Person) -> None:
        loss = "To keep them out for good, set a new password too."
        remove = partial(room.remove, person)
        self.window.push(Question(self.window, f"Remove {person.name}?", loss, "Remove", remove))
