"""Where a world's data lies, and the operations that move it.

An *entity* is an id. Entities with one set of components share a *table*, which has a *row* for
each entity and a *column* for each component. A *structural change* is anything that can move a
row: a spawn, despawn, add, remove or restore. It raises the *version* of the world, and of each
table that it touches. A *command* is a change that waits in the *queue* until a *flush*. A
*snapshot* is a copy of a world's data, and a *checksum* is a hash of that data.
"""
