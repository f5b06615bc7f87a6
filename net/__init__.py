"""Netcode for any `ecs.Game`: a dedicated server, and clients that predict and roll back."""

from importlib import import_module
from typing import TYPE_CHECKING

from net.errors import NetError
from net.limits import Limits
from net.transport.address import Address
from net.transport.impairment import Impairment

__all__ = ["Address", "Client", "Impairment", "Limits", "NetError", "Server"]

if TYPE_CHECKING:
    from net.client.client import Client
    from net.server.server import Server
else:

    def __getattr__(name: str) -> type:
        """Load `Client` and `Server` on first use: offline play needs replays, but no TLS."""
        modules = {"Client": "net.client.client", "Server": "net.server.server"}
        if name not in modules:
            raise AttributeError(f"module 'net' has no attribute {name!r}")
        return getattr(import_module(modules[name]), name)
