"""Sealed datagrams: each tick's messages, encrypted one by one, beside the WebSocket.

Nothing here touches a socket or reads a clock.

- A session has an id, a key and a counter for each direction, and a window against replays. Its
  keys come in the `Welcome`, and it can outlast its WebSocket.
- An address is *proven* once it has echoed a *challenge*, which is a random token sent only there.
- A *probe* is a client's question whether sealed datagrams get through. Probes, challenges and
  their answers are *controls*: a byte that starts no message, and then a token.
"""
