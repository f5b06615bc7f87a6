"""The rules of basketball as systems, tuned by values that a game passes in.

A match has one ball, `world.per_match(Ball)`, and four players, `world.grid(Player)`. A *player*
is a column of that grid: 0 and 1 are team 0, which attacks the right-hand hoop, and 2 and 3 are
team 1. Horizontal velocity is per second and vertical velocity per tick. z is a body's underside.
"""

__all__: list[str] = []
