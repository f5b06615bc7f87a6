"""What a rule gets in place of Python's built-ins, its standard library and numpy.

Each is one row of a table in `table`. A row is either some *primitives*, each with its types, its C
and its Python; or a function that is itself written in the Python of rules, and is checked and
compiled like a helper of the user's. Such a function sets no type: it is specialised for each use,
and `isinstance` in it is settled when compiling. To refuse a use, it raises `RuleError`.
"""
