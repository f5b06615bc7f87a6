"""The graphical application: the screens that `render.window` stacks, from the title to a match.

A match is *local*, *online* or a *replay*. In each, a *presenter* joins the game's view to the
window: it reads the players' devices, interpolates the pose, and draws the overlays and hints.
*Recordings* are the replay files of a player's recent matches. *Modes* are what a built-in game
adds to a local match, such as a ladder.
"""
