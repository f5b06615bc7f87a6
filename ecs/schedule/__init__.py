"""What runs in a tick, and in which order.

A *system* is a function of the world that declares what it writes. A *schedule* is a list of them,
and a *tick* is one run of it, followed by the queued commands. A system's *place* is its index in
the schedule. A *condition* limits a system to some of the matches.
"""
