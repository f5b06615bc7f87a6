"""What a dedicated server has beyond `net.Server`: settings, logs, metrics, admin, and Agones.

`backcourt serve` and `admin` are its interface, and docs/hosting.md is its manual.

- A `Host` makes a server from `Settings`, and runs the rest around it, mostly on other threads.
- The *stats* are a copy of the server's figures, which those threads read in place of the server.
- To *drain* is to let the matches finish, start no new one, and then stop.
- The *archive* is the folder of replays. A *crash* is a folder that reproduces an error in a game.
- The *sidecar* is the Agones process beside the server, and an *allocation* is one room that Agones
  has handed out.
"""

__all__: list[str] = []
