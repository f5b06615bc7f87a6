"""Where a load test's rooms go. Light clients follow no redirect, so a door is asked first."""

import time
from collections import Counter

from ecs import Game
from net import Address, NetError
from net.loadtest.client import LightClient
from net.loadtest.generator import MAX_CONNECTING
from net.loadtest.target import NAME, Target, find_target
from net.protocol import wire
from net.protocol.handshake import hello_for
from net.protocol.text import plain

POLL_INTERVAL = 0.02
"""Seconds between polls. Each poll sends a ping, which counts against the limit on messages."""
Place = tuple[str, int, str]
"""A server's host, port and fingerprint, as a door names them."""


def place_rooms(game: Game, target: Target, rooms: int) -> dict[Target, int]:
    """Return how many rooms to open on each server. Unless it is a door, all are on `target`."""
    (first,) = _ask(game, target, 1)
    if not isinstance(first, tuple):
        return {target: rooms}
    places = Counter([first])
    while (left := rooms - places.total()) > 0:
        for answer in _ask(game, target, min(left, MAX_CONNECTING)):
            if not isinstance(answer, tuple):
                raise NetError(f"the front door has no place for {rooms} rooms: {plain(answer)}")
            places[answer] += 1
    return {
        find_target(game, Address(host, port, None, fingerprint), target.password): count
        for (host, port, fingerprint), count in places.items()
    }


def _ask(game: Game, target: Target, rooms: int) -> list[Place | str]:
    """Ask for rooms, each on a connection of its own. Return each redirect, or why none came."""
    hello, now = hello_for(game, NAME, target.password), time.perf_counter()
    waiting = [LightClient(hello, target, None, now) for _ in range(rooms)]
    answers: list[Place | str] = []
    while waiting:
        time.sleep(POLL_INTERVAL)
        for client in list(waiting):
            now = time.perf_counter()
            refused = [each for each in client.receive(now) if isinstance(each, wire.Refused)]
            if not (client.room or client.failure):
                if client.welcomed:  # A fleet may keep the client waiting while it grows.
                    client.stream.send(wire.encode(wire.Ping(0)))
                client.stream.flush(now)
                continue
            if refused and (to := refused[0].redirect):
                answers.append((to.host or target.address.host, to.port, to.fingerprint))
            else:
                answers.append(client.failure or "it opened a room itself")
            client.quit(now)
            waiting.remove(client)
    return answers
