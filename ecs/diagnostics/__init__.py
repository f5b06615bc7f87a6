"""Tools that watch a world and change no result.

An *observer* wraps each system of a tick. The *profiler* is one that times them, and the *survey*
one that notes what they read. The *sync test* looks for a *desync*: a match that comes out
differently after a rollback, or among other matches.
"""
