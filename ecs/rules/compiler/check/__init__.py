"""The type checker, which also lowers a function to the tree of `ir`.

`functions` drives it, `flow` and `scope` hold what it knows, and each other module checks one kind
of statement or expression. They call back up through the abstract methods of those two.
"""
