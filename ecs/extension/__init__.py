"""The cffi extension that holds the C of `storage`, `queries` and `rules`, and this folder's."""

from ecs.extension._native import ffi, lib

if not lib.ecs_add_functions():
    raise ImportError("Backcourt was built for another numpy; install it again")

from ecs.extension._native import array_like, guard_functions, pack_all, read_one, viewed_records

__all__ = ["array_like", "ffi", "guard_functions", "lib", "pack_all", "read_one", "viewed_records"]
