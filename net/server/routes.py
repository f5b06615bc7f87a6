"""The paths of a server's TCP port."""

from functools import partial

from ecs import Game
from net.broadcast.server import BroadcastServer
from net.errors import NetError
from net.server.core import ServerCore
from net.server.json_peer import JsonPeer
from net.server.lobby import Lobby
from net.transport.static_files import DOOR_POLICY, POLICY, read_static_files
from net.transport.web_listener import Route, WebLink
from net.transport.websocket import PATH


def web_routes(core: ServerCore) -> dict[str, Route]:
    """Return the path of `net.Client`, and each broadcast game's JSON WebSocket and page.

    A game's WebSocket is at `/GAME`. The first page is also at `/`.
    """
    routes: dict[str, Route] = {}
    for name, simulation in core.simulations.items():
        game, model = simulation.game, simulation.model
        if not (game.broadcast and isinstance(model, BroadcastServer)):
            continue
        routes[f"/{name}"] = partial(_accept_json, core.lobby, game, model)
        if folder := game.broadcast.page:
            if not (folder / "index.html").is_file():
                raise NetError(f"the page of {name} has no index.html in {folder}")
            routes |= read_static_files(
                name, folder, DOOR_POLICY if core.lobby.redirects else POLICY
            )
            routes.setdefault("/", routes[f"/{name}.html"])
    return {**routes, **core.routes, PATH: core.accept}


def _accept_json(
    lobby: Lobby, game: Game, model: BroadcastServer, link: WebLink, now: float
) -> JsonPeer:
    peer = JsonPeer(lobby, game, model, link)
    peer.start(now)
    return peer
