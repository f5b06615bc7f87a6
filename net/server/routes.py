"""The paths that broadcast games add to a server's TCP port."""

from functools import partial

from net.broadcast.server import BroadcastArena
from net.errors import NetError
from net.server.core import Hub
from net.server.json_peer import JsonPeer
from net.transport.static_files import read_pages
from net.transport.web_listener import Route, WebLink


def broadcast_routes(hub: Hub) -> dict[str, Route]:
    """Return each game's WebSocket, at `/GAME`, and its page. The first page is also at `/`."""
    routes: dict[str, Route] = {}
    for name, arena in hub.lobby.arenas.items():
        if not (isinstance(arena, BroadcastArena) and arena.game.broadcast):
            continue
        routes[f"/{name}"] = partial(_accept, hub, arena)
        if folder := arena.game.broadcast.page:
            if not (folder / "index.html").is_file():
                raise NetError(f"the page of {name} has no index.html in {folder}")
            routes |= read_pages(name, folder)
            routes.setdefault("/", routes[f"/{name}.html"])
    return routes


def _accept(hub: Hub, arena: BroadcastArena, link: WebLink, now: float) -> JsonPeer:
    peer = hub.register(JsonPeer(hub, arena, link), now)
    peer.sit(now)
    return peer
