"""Lets a process of a pool notice that the command which started it was killed."""

from multiprocessing import parent_process


def is_orphan() -> bool:
    """`os.getppid` would not do: on Windows it goes on naming a parent that has ended."""
    parent = parent_process()
    return parent is not None and not parent.is_alive()
