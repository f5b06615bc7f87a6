"""Drives real clients in a test."""

import time


def poll_until(condition, *clients, seconds=60):
    end = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < end, [(c.status, c.reason, c.refusal) for c in clients]
        for client in clients:
            client.poll()
        time.sleep(0.004)


def play(*clients, ticks=20):
    """Poll until each client has confirmed so many more ticks."""
    goals = {client: client.stats.confirmed_ticks + ticks for client in clients}
    poll_until(lambda: all(c.stats.confirmed_ticks >= goals[c] for c in clients), *clients)


def without_udp(client, blocked=True):
    """Lose all of a client's datagrams, to whichever server it is sent."""
    router = client._router

    def block(sockets):
        if blocked:
            sockets.send_datagrams = lambda packets, now: None
        return sockets

    block(router.session.transport)
    router._transport_to = lambda redirect, make=router._transport_to: block(make(redirect))
    return client


def sealing(*clients):
    poll_until(lambda: all(each.stats.transport == "udp" for each in clients), *clients)


def settled(client):
    poll_until(lambda: client.status != "connecting", client)
    return client
