"""What lets a policy take a seat. It needs no learning library.

An *observation* is a row of numbers that a seat sees, and an *action* a row with a number for each
control of the game's input. A *policy* is a function from observations to actions. The seats are
shared evenly among the *sides*, in order. A *line-up* says who plays each side.
"""
