"""A player's side of online play.

- A *session* is the whole client, with no socket and no clock. It lasts across reconnects, and
  passes each message to the lobby, the chat or the game's netcode model.
- The client's *lobby* holds what the player has asked for, and what the server has said of rooms.
- The *router* follows a front door's redirects. Each of its *connectors* keeps one connection up.
- `Client` is a session with real sockets, the real clock and the user's data folder.
"""
