"""The cffi extension that holds `move`."""

from systems.extension._native import ffi, lib

__all__ = ["ffi", "lib"]
