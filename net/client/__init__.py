"""A player's side of online play.

- The *core* is the whole client, with no socket and no clock. It asks for places, and passes the
  match's messages to the game's netcode model. Its *lobby state* is what the server has said of
  rooms, people and chat.
- A *session* is the core's way to one server. It seals datagrams, and dials again when need be.
- The *router* follows a front door's redirects, and so chooses the session.
- `Client` is a core with real sockets, the real clock and the user's data folder.
"""
