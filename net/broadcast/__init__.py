"""The broadcast model: the server sends every tick's state as JSON, and clients only draw it.

- The *state* here is only the columns that the game's `Broadcast.state` names.
- A *move* is a seat's controls. It names no tick, and acts on the server's next.
- The *playout buffer* holds states back for a few ticks, so that they are shown at an even pace.
"""
