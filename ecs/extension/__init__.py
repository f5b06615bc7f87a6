"""The cffi extension that holds the C of `storage` and `rules`."""

from ecs.extension._native import ffi, lib

__all__ = ["ffi", "lib"]
