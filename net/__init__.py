"""Netcode for any `ecs.Game`: a dedicated server, and clients that predict and roll back."""

from importlib import import_module
from typing import TYPE_CHECKING

from net.address import Address
from net.errors import NetError
from net.impairment import Impairment
from net.limits import Limits

__all__ = ["Address", "Client", "Impairment", "Limits", "NetError", "Server"]

if TYPE_CHECKING:
    from net.client import Client
    from net.server import Server
else:

    def __getattr__(name: str) -> type:
        """Load these two on first use: offline play needs replays, but neither QUIC nor TLS."""
        if name not in ("Client", "Server"):
            raise AttributeError(f"module 'net' has no attribute {name!r}")
        return getattr(import_module(f"net.{name.lower()}"), name)
