"""Lets built-in and packed games start without checking rules that came compiled.

Beside a program's prebuilt libraries lies a *manifest*, with all that the engine would otherwise
learn from the checker. Its file is named for a *fingerprint* of everything that the checker could
read, so after any edit there is no manifest to find, and the rules are checked.
"""
