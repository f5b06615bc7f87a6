"""The games, the graphical application that shows them, and the commands.

A *game* is an `ecs.Game`: its seats, input, set-up, schedule, bots and view. `catalog` finds one by
its installed name or in a *game file*, a Python file of the user's. `app` and `cli` work from that
description alone, and no game imports them.
"""

__all__: list[str] = []
