"""The type checker. `statements` drives it, and each other module checks one kind of expression."""
