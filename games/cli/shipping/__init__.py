"""The commands at the two ends of a game's making: `new` starts a project, and `pack` ships it.

A *packed program* is a folder: an executable, and beside it Python, the libraries, the game's
compiled rules and the game's *own files*, which are its modules and what lies beside them.
"""
