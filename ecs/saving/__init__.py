"""Worlds in files.

A *saved world* holds all that a snapshot does, under the names of its components and fields. Its
*container* is a fixed prefix, a JSON *outline* that describes the arrays, and the arrays' bytes.
"""
