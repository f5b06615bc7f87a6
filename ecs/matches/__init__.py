"""Many separate games in one world, and the ways to fill them.

A *match* is an entity with `Match`, together with its *members*. Its *row* is its place among the
open matches, and a member's *serial* names it within the match, the same in every world. *Scenery*
is shared by all matches and never changes. A *prefab* describes an entity and its children, a
*resource* is a value that is asked for by class, and a *roll* is a random number with no state.
"""
