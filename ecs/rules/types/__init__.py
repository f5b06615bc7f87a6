"""The type system of rules, which the checker, the C writer and the interpreter share."""
