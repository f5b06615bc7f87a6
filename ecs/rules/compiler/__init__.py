"""The translator from rules to C, in passes.

1. `source` *reads* a function's syntax tree from its file.
2. `check` gives everything a type, refuses what is outside the subset, and lowers the rest to the
   small tree of `ir`. A helper is checked once for each set of argument types: a *specialisation*.
3. `write` turns that tree into C, or `instrument` prepares the function's own syntax tree for
   the interpreter.
4. `build` compiles the C, and keeps the result in a cache.
"""
