"""Tools that watch a world and change no result.

An *observer* wraps each system of a tick. The *profiler* is an observer that times systems, and
the *survey* is one that notes what they read. The *sampler* finds the hot lines inside compiled
rules. The *sync test* looks for a *desync*: a match that comes out differently after a rollback, or
among other matches.
"""
