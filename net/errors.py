"""The errors of the netcode. Each one's text is a line that a player or a host can read."""


class NetError(Exception):
    """A bad address, certificate, setting or request."""


class WireError(NetError):
    """Bytes from a peer that break the protocol."""


class MismatchError(NetError):
    """The server's game is not the same as the client's, though their versions are."""
