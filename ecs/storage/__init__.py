"""Where a world's data lies, and the operations that move it.

An *entity* is an id. Those with the same set of components share a *table*, which has a *row* for
each entity and a *column* for each component. A *structural change* is anything that can move a
row: a spawn, despawn, add, remove or restore. A *command* is a change that waits in the *queue*
until a *flush*. A *snapshot* is a copy of all of it, and a *checksum* is a hash of it.
"""
