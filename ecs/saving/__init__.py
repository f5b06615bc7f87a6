"""Components as bytes: in a saved world, and for the formats of other packages.

Every format stores a component as *stored fields*: one little-endian column for each field, under
the names of its class and field. A *saved world* holds all that a snapshot does. Its *container* is
a fixed prefix, a JSON *outline* that describes the arrays, and the arrays' bytes. A match's
*contents* are what a network state or a replay's track holds of it.
"""
