"""The authoritative server.

- A *room* is one match, with a code, its seats and its spectators. Those on its *bench* wait
  for a seat.
- A *guest* is a player or a spectator as the server knows them: a secret token, a name and perhaps
  a seat. A *peer* speaks a protocol with a guest over one link. A guest outlives their peer for as
  long as their place is held.
- The *lobby* knows who is where, and moves guests between rooms. *Matchmaking* chooses the room
  for a request, and *admission* decides who may connect or open a room.
- In a *waiting room*, the players say when each match starts. Any other room plays at once.
- A *simulation* steps all the rooms of one game in one world.
- The *core* is all of that, with no socket and no clock. The *loop* gives it both.
"""
