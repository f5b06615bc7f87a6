"""Carries messages over QUIC or WebSocket. All the sockets of players' traffic are here.

- A *listener* owns one of the server's sockets, and makes a link for each caller.
- A link is *unfinished* until its transport's own handshake is over and a receiver has taken it.
- The *dialer* makes a client's connections. It races the transports, and a host's IP addresses.
- A *fingerprint* is the SHA-256 of a server's certificate. A *pin* holds a server to one.
- An *impairment* is lag, jitter and loss, added on purpose.
"""
