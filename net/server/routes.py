"""The paths of a server's TCP port."""

from functools import partial

from ecs import Game
from net.broadcast.messages import RequestDecoder
from net.errors import NetError
from net.server.core import ServerCore
from net.server.lobby import Lobby
from net.server.peers.json_peer import JsonPeer
from net.transport.static_files import DOOR_POLICY, POLICY, read_static_files
from net.transport.web_listener import Route, WebConnection
from net.transport.websocket import PATH


def web_routes(core: ServerCore) -> dict[str, Route]:
    """Return the path of `net.Client`, and each broadcast game's JSON WebSocket and page.

    A game's WebSocket is at `/GAME`. The first page is also at `/`.
    """
    routes: dict[str, Route] = {}
    for name, game in core.lobby.games.items():
        if not game.broadcast:
            continue
        routes[f"/{name}"] = partial(_accept_json, core.lobby, game, RequestDecoder(game))
        if folder := game.broadcast.page:
            if not (folder / "index.html").is_file():
                raise NetError(f"the page of {name} has no index.html in {folder}")
            routes |= read_static_files(name, folder, POLICY if core.simulations else DOOR_POLICY)
            routes.setdefault("/", routes[f"/{name}.html"])
    return routes | {PATH: core.accept}


def _accept_json(
    lobby: Lobby, game: Game, decoder: RequestDecoder, connection: WebConnection, now: float
) -> JsonPeer:
    return JsonPeer(lobby, game, decoder, connection).start(now)
