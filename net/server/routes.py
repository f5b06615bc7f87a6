"""The paths that broadcast games add to a server's TCP port."""

from functools import partial

from net.broadcast.server import BroadcastArena
from net.errors import NetError
from net.server.core import ServerCore
from net.server.json_peer import JsonPeer
from net.transport.static_files import read_static_files
from net.transport.web_listener import Route, WebLink


def broadcast_routes(core: ServerCore) -> dict[str, Route]:
    """Return each game's WebSocket, at `/GAME`, and its page. The first page is also at `/`."""
    routes: dict[str, Route] = {}
    for name, simulation in core.lobby.simulations.items():
        if not (isinstance(simulation, BroadcastArena) and simulation.game.broadcast):
            continue
        routes[f"/{name}"] = partial(_accept, core, simulation)
        if folder := simulation.game.broadcast.page:
            if not (folder / "index.html").is_file():
                raise NetError(f"the page of {name} has no index.html in {folder}")
            routes |= read_static_files(name, folder)
            routes.setdefault("/", routes[f"/{name}.html"])
    return routes


def _accept(core: ServerCore, simulation: BroadcastArena, link: WebLink, now: float) -> JsonPeer:
    peer = core.register(JsonPeer(core, simulation, link), now)
    peer.sit(now)
    return peer
