"""What both ends agree on: the messages, their bytes, and the interfaces between the other parts.

Nothing here touches a socket or reads a clock.

- A *message* is the unit that a transport carries, either reliably or as a datagram.
- A seat's *controls* are the fields of its input that a player sets. A *record* is the whole input
  as bytes: the occupant, the stamp and the controls.
- A *state* is one whole match as bytes.
- A *connection* is the server's end of a WebSocket, and a *stream* is the client's.
- A *session* begins with `Hello` and `Welcome`. It has a WebSocket at a time, and sealed datagrams.
- A *netcode model* keeps a client in step with a room. There are two: rollback and broadcast.
"""
