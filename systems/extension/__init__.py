"""The cffi extension that holds `move` and the trigonometry."""

from systems.extension._native import ffi, lib

__all__ = ["ffi", "lib"]
