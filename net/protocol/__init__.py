"""What both ends agree on: the messages, their bytes, and the interfaces between the other parts.

Nothing here touches a socket or reads a clock.

- A *message* is the unit that a transport carries, either reliably or as a datagram.
- A seat's *controls* are the fields of its input that a player sets. A *record* is the whole input
  as bytes: the occupant, the stamp and the controls.
- A *state* is one whole match as bytes.
- A *link* is the server's end of a transport, and a *connection* is the client's.
- The *handshake* is the `Hello` and `Welcome` that open a connection.
- A *netcode model* keeps a client in step with a room. There are two: rollback and broadcast.
"""
