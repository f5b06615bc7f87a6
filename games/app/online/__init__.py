"""Playing on a server: choosing one, choosing a room on it, waiting, the match, and its chat.

The *lobby* is the screen that owns the connection. A *hosted server* is one that a player starts
from the menu. An *invite* is the address of a room, to give to others.
"""
