"""The rollback model: the server sends every seat's inputs, and each client plays the match itself.

- A *delta* is one tick's inputs for all seats, encoded as their changes from the tick before.
- On a client, a tick is *known* once its delta has arrived, and *confirmed* once the world has been
  through it with those inputs. Later ticks are *predicted*.
- A *rollback* restores the world to before a wrong prediction, and plays forward again.
- A *desync* is a checksum that differs from the server's. The client *heals* by asking for the
  state.
- Each state that the server sends starts an *epoch*. An acknowledgement counts only in its own.
- The client's *lead* is how many ticks its clock runs ahead of the server's.
"""
