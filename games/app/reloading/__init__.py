"""Hot reloading: a local match that follows its game file as that is edited.

Each save gives a new *version* of the game, whose classes are new too. The match is *carried over*
to it by the names of components and fields.
"""
