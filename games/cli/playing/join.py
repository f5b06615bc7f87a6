"""`backcourt join`: online play in a window."""

from dataclasses import replace

from games.catalog import find_game, server_address, working_games
from games.cli.arguments import Flag
from games.cli.playing.display import open_window
from games.errors import UsageError
from net import Client
from net.protocol.text import player_name, room_code


def join(
    address: str,
    /,
    *,
    game: str = "hoops",
    room: str | None = None,
    name: str | None = None,
    spectate: Flag = False,
    password: str | None = None,
) -> None:
    """Play online. With no room, it finds a match.

    Args:
        address: An invite, or the server as `host[:port][/ROOM][#fingerprint]`.
        game: An installed game's name, or a Python file. A room that plays another installed game
            is joined with that one.
        room: The code of a room to join.
        name: Your name. By default, the one that was last typed; the first time, you are asked.
        spectate: Watch. With no room, choose one from the list.
        password: The password of the server, or of the room.
    """
    chosen = find_game(game)
    if chosen.view is None:
        raise UsageError(f"{chosen.name} has no view to play in; try `backcourt bot`")
    server = server_address(address)
    code = room_code(room) if room else server.room
    player_name(name or "")

    def enter(client: Client) -> None:
        if code:
            client.join(code, spectate=spectate)
        elif not spectate:
            client.quick_match()

    def connect() -> None:
        address = replace(server, room=None)
        lobby = Lobby(window, chosen, address, games, name=name, password=password, enter=enter)
        window.push(lobby)
        lobbies.append(lobby)
        if spectate and not code:
            lobby.browse(spectate=True)

    with open_window() as window:
        from games.app.online.lobby import Lobby
        from games.app.online.people import once_named

        lobbies: list[Lobby] = []
        games = [each for each in working_games() if each.view]
        if name is None:
            once_named(window, connect)
        else:
            connect()
    if lobbies and lobbies[0].failure:
        raise UsageError(lobbies[0].failure)
