"""Playing on a server: choosing one, choosing a room on it, the match, and its chat.

The *lobby* is the screen that owns the connection. A *hosted server* is one that a player starts
from the menu, and its *invite* is the address that they give to others.
"""
