"""Hoops: two against two, first to 11."""

from games.hoops.game import HOOPS

__all__ = ["HOOPS"]
