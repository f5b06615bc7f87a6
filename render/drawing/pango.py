"""Text in any script, set by the system's Pango.

Pango finds a font for each character, joins the letters of scripts such as Arabic, and orders
right-to-left text. On Linux, pyglet's own fonts do none of the three.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple
from unicodedata import bidirectional

import numpy as np
from cffi import FFI

from ecs import Array

UNIT = 1024
"""Pango's units to a pixel."""
ARGB32 = LEFT_TO_RIGHT = 0
ABOVE, BELOW, BESIDE = 1.2, 0.5, 0.25
"""The room around a line's baseline, as shares of the font size. Higher accents are cut off."""
WIDEST = 4096

ffi: Any = FFI()
ffi.cdef("""
    void *pango_cairo_font_map_get_default(void);
    void *pango_font_map_create_context(void *map);
    void pango_context_set_base_dir(void *context, int direction);
    void *pango_layout_new(void *context);
    void *pango_font_description_from_string(const char *description);
    void pango_font_description_free(void *font);
    void pango_layout_set_font_description(void *layout, void *font);
    void pango_layout_set_single_paragraph_mode(void *layout, int single);
    void pango_layout_set_auto_dir(void *layout, int automatic);
    void pango_layout_set_text(void *layout, const char *text, int length);
    void pango_layout_get_size(void *layout, int *width, int *height);
    int pango_layout_get_baseline(void *layout);
    void pango_cairo_show_layout(void *pen, void *layout);
    void *cairo_image_surface_create_for_data(void *data, int format, int w, int h, int stride);
    void cairo_surface_destroy(void *surface);
    void *cairo_create(void *surface);
    void cairo_set_source_rgb(void *pen, double red, double green, double blue);
    void cairo_scale(void *pen, double x, double y);
    void cairo_move_to(void *pen, double x, double y);
    void cairo_destroy(void *pen);
    void g_object_unref(void *object);
""")


class Picture(NamedTuple):
    """A painted line: RGBA rows from the top, white but for emoji, and its edges from the pen."""

    pixels: Array
    left: float
    top: float
    right: float
    bottom: float


class Typesetter:
    """Measures and paints a line of text with Pango. Sizes and lengths are in pixels."""

    def __init__(self, families: list[str]) -> None:
        self._lib = ffi.dlopen("libpangocairo-1.0.so.0")
        self._families = ",".join(families)
        fonts = self._lib.pango_cairo_font_map_get_default()
        self._context = self._lib.pango_font_map_create_context(fonts)
        self._lib.pango_context_set_base_dir(self._context, LEFT_TO_RIGHT)

    def width(self, text: str, size: int, bold: bool) -> float:
        with self._layout(text, size, bold) as layout:
            width = ffi.new("int *")
            self._lib.pango_layout_get_size(layout, width, ffi.NULL)
            return float(width[0] / UNIT)

    def picture(self, text: str, size: int, bold: bool) -> Picture:
        lib, beside, above = self._lib, math.ceil(size * BESIDE), math.ceil(size * ABOVE)
        width = math.ceil(self.width(text, size, bold)) + 2 * beside
        height = above + math.ceil(size * BELOW)
        columns = min(width, WIDEST)
        words = np.zeros((height, columns), np.uint32)
        surface = lib.cairo_image_surface_create_for_data(
            ffi.from_buffer(words), ARGB32, columns, height, 4 * columns
        )
        pen = lib.cairo_create(surface)
        lib.cairo_set_source_rgb(pen, 1, 1, 1)
        lib.cairo_scale(pen, columns / width, 1)
        with self._layout(text, size, bold) as layout:
            lib.cairo_move_to(pen, beside, above - lib.pango_layout_get_baseline(layout) // UNIT)
            lib.pango_cairo_show_layout(pen, layout)
        lib.cairo_destroy(pen)
        lib.cairo_surface_destroy(surface)
        return Picture(_straight_rgba(words), -beside, -above, width - beside, height - above)

    @contextmanager
    def _layout(self, text: str, size: int, bold: bool) -> Iterator[Any]:
        lib, description = self._lib, f"{self._families}, {'Bold' if bold else ''} {size}px"
        layout = lib.pango_layout_new(self._context)
        font = lib.pango_font_description_from_string(description.encode())
        lib.pango_layout_set_font_description(layout, font)
        lib.pango_font_description_free(font)
        lib.pango_layout_set_single_paragraph_mode(layout, True)
        # An English sentence that begins with a Hebrew name still runs from the left.
        lib.pango_layout_set_auto_dir(layout, "L" not in map(bidirectional, text))
        lib.pango_layout_set_text(layout, text.encode(errors="replace"), -1)
        try:
            yield layout
        finally:
            lib.g_object_unref(layout)


def _straight_rgba(words: Array) -> Array:
    """Undo cairo's premultiplied alpha. Clear pixels become white, so that edges blend cleanly."""
    rgba = words[..., None] >> np.array([16, 8, 0, 24], np.uint32) & 0xFF
    alpha = rgba[..., 3:]
    rgba[..., :3] = np.where(
        alpha, np.minimum(rgba[..., :3] * 255 // np.maximum(alpha, 1), 255), 255
    )
    return rgba.astype(np.uint8)


@cache
def typesetter(*families: str) -> Typesetter | None:
    """Return a typesetter for some font families; or None with no Pango, as on Windows or macOS."""
    try:
        return Typesetter(list(families))
    except OSError:
        return None
