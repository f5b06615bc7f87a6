"""The cffi extension that holds all the C of `systems`: `move`, collision and bodies."""

from systems.extension._native import ffi, lib

__all__ = ["ffi", "lib"]
