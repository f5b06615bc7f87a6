"""The cffi extension that holds the C of `storage` and `rules`, and `values.c`."""

from ecs.extension._native import ffi, lib

if not lib.ecs_add_functions():
    raise ImportError("Backcourt was built for another numpy; install it again")

from ecs.extension._native import array_like, pack_all, read_one, viewed_records

__all__ = ["array_like", "ffi", "lib", "pack_all", "read_one", "viewed_records"]
