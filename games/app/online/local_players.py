"""The people at this machine who are in one online room. Each has a client of their own."""

from collections.abc import Sequence

from games.app.presenter import shareable
from net import Client
from render import View
from render.input.devices import Device
from render.window import Window


def local_clients(client: Client) -> list[Client]:
    return [client, *client.partners]


def devices_for(count: int, window: Window, client: Client, view: View) -> Sequence[Device | None]:
    """Return a device for each of so many people, as far as the devices go.

    Gamepads are used first. Someone who is alone gets None, which is whichever they used last.
    """
    if count == 1:
        return [None]
    devices, gamepads = window.devices, [*window.devices.gamepads.values()]
    lacking = count - len(gamepads)
    halved = lacking > 1 and shareable(client.game, view)
    keys: Sequence[Device] = devices.halves if halved else [devices.keyboard] * (lacking > 0)
    return [*keys, *gamepads][:count]


def local_devices(window: Window, client: Client, view: View) -> dict[Client, Device | None]:
    clients = local_clients(client)
    return dict(zip(clients, devices_for(len(clients), window, client, view), strict=False))
