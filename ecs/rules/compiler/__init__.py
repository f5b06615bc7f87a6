"""The translator from rules to C, in passes.

1. `source` reads a function's syntax tree from its file.
2. `check` gives everything a type, refuses what a rule cannot do, and lowers the rest to the small
   tree of `ir`. A helper is checked once for each set of argument types: a *specialisation*. What
   Python's built-ins and operators become is in the tables of `library`.
3. `write_c` turns that tree into C, or `write_python` into Python for the interpreter.
4. `build` compiles the C, and keeps the result in a cache.
"""
