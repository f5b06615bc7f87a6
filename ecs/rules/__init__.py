"""Rules: plain Python for one entity or one match, which runs as C.

An *entry* is a rule, a condition, a bot or an observation, with its settings. A *program* is some
entries that are compiled together, or else are run by the interpreter. A *native* is C that is
written by hand, and that rules can call or that runs beside them. A *stage* is one system's share
of a *fused call*, which runs several systems without returning to Python. A *fault* is what a rule
raises.
"""
