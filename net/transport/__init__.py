"""The sockets of players' traffic: a WebSocket over TLS, and UDP beside it.

- A *listener* owns one of the server's sockets. The one on TCP makes a connection for each caller.
- A connection is *unfinished* until its WebSocket is open and a receiver has taken it.
- A *fingerprint* is the SHA-256 of a server's certificate. A *pin* holds a server to one.
- An *impairment* is lag, jitter and loss, added on purpose.
"""
