"""What a dedicated server has beyond `net.Server`: settings, logs, metrics, admin, and Agones.

`backcourt serve`, `admin` and `loadtest` are its interface, and docs/hosting.md is its manual.
"""

__all__: list[str] = []
