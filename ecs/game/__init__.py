"""A game as data, from which local play, servers, replays and tests all work.

A *game* names its schedule, its input component, its set-up and its results. A *seat* is a place
for one player in a match, and its *occupant* is nobody, a bot or a person.
"""
