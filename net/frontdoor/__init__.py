"""One address before many servers. docs/hosting/front-door.md says how it works.

- The *front door* is a host that opens no room. It answers a request for one with a *redirect* to
  a server, and carries no game traffic.
- A *backend* is a server that takes doors: it sends each a *report* of its rooms and figures, over
  a *link* that the door opens and that a shared secret guards.
- The *directory* is what a door has learned from the reports. A *promise* is a player whom the door
  has sent on, and whom no report shows yet.
- A *referral* sends a player who waits for an opponent to one who waits on another server.
- A *pool* is where the servers come from: local *workers*, a fixed list, or an Agones *fleet*.
"""

__all__: list[str] = []
