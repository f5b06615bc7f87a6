"""Netcode for any `ecs.Game`: a dedicated server, and clients that predict and roll back."""

from net.address import Address
from net.client import Client
from net.errors import NetError
from net.impairment import Impairment
from net.limits import Limits
from net.server import Server

__all__ = ["Address", "Client", "Impairment", "Limits", "NetError", "Server"]
