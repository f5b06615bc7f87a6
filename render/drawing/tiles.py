"""Turns a tile map's layers into the canvas's rows: a sprite for each tile that is in view."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial

import numpy as np
from pyglet.image import Texture

from ecs import Array
from render.drawing.atlas import Atlas, Placement
from render.drawing.image import Image, read_pixels
from render.drawing.rows import AXES, CENTRE, DEPTH, OPACITY, SPRITE, UPRIGHT, WIDTH
from systems.assets import AssetError
from systems.tilemap.layers import Layer
from systems.tilemap.tilemap import TileMap
from systems.tilemap.tilesets import Sheet, Tile

Placer = Callable[[Sheet], Placement]


class SheetImage(Image):
    """A tileset's picture, which may have margins, gaps and a transparent colour."""

    def __init__(self, sheet: Sheet, smooth: bool) -> None:
        super().__init__(sheet.path, frames=sheet.grid or (1, 1), smooth=smooth)
        self._sheet = sheet

    def _cut(self) -> Array:
        _, transparent, frame, origin, spacing, grid = self._sheet
        pixels = read_pixels(self.path)
        if transparent:
            pixels = pixels * (pixels[..., :3] != transparent[:3]).any(axis=-1, keepdims=True)
        if frame is None:
            return pixels[None, None]
        room = np.subtract(pixels.shape[1::-1], origin)
        fitting = (room + spacing) // np.add(frame, spacing)
        counts = np.maximum(grid or fitting, 1)
        if (counts > fitting).any():
            needed = "{} by {}".format(*origin + counts * np.add(frame, spacing) - spacing)
            raise AssetError(f"{self.path} is smaller than the {needed} pixels of its tileset")
        x, y = (
            start + np.arange(count)[:, None] * (size + spacing) + np.arange(size)
            for start, count, size in zip(origin, counts, frame, strict=True)
        )
        frames: Array = pixels[y[:, None, :, None], x[None, :, None, :]]
        return frames


def _row(placed: Placement, frame: int, tint: Sequence[float]) -> tuple[float, ...]:
    """Return a sprite of size 2, so that its axes are the `halves` of a placement."""
    edge = frame, placed.frames, placed.levels, SPRITE
    return 0, 0, 2, 2, *UPRIGHT, *edge, *tint, *placed.sheet, *placed.region, 0


class TileRows:
    """A layer of tiles. Rectangles are arrays of two corners, in the map's pixels."""

    def __init__(self, layer: Layer, tiles: Mapping[int, Tile], place: Placer) -> None:
        self._placements = placements = layer.placements
        used = np.unique(placements["gid"]).tolist()
        gids = sorted({*used, *(step for gid in used for step, _ in tiles[gid].animation)})
        self._kinds = np.searchsorted(gids, placements["gid"])
        looks = [(place(tiles[gid].sheet), tiles[gid].frame) for gid in gids]
        for gid, (placed, frame) in zip(gids, looks, strict=True):
            if frame >= placed.frames:
                raise AssetError(f"{tiles[gid].sheet.path} is too small to have a tile {frame}")
        self.pages = {placed.page.id: placed.page for placed, _ in looks}
        self._rows = np.array([_row(*look, layer.tint) for look in looks], np.float32)
        self._animations = []
        for gid in used:
            steps, lasts = np.reshape(tiles[gid].animation, (-1, 2)).T
            if lasts.any():
                frames = self._rows[np.searchsorted(gids, steps)]
                self._animations.append((gids.index(gid), frames, np.cumsum(lasts)))
        reach = np.abs(placements["halves"]).sum(axis=1)
        self._least, self._most = placements["centre"] - reach, placements["centre"] + reach
        # Both arrays ascend, so a binary search finds the range of placements that may be in view.
        self._lowest_so_far = np.maximum.accumulate(self._most[:, 1])
        self._highest_to_come = np.minimum.accumulate(self._least[::-1, 1])[::-1].copy()

    def within(self, seen: Array, time: float) -> Array:
        for kind, frames, ends in self._animations:
            self._rows[kind] = frames[ends.searchsorted(int(time * 1000) % ends[-1], "right")]
        left, top, right, bottom = seen.astype(np.float32).ravel()
        band = slice(
            self._lowest_so_far.searchsorted(top), self._highest_to_come.searchsorted(bottom)
        )
        least, most = self._least[band], self._most[band]
        across = (most[:, 0] > left) & (least[:, 0] < right)
        chosen = band.start + np.flatnonzero(across & (most[:, 1] > top) & (least[:, 1] < bottom))
        rows: Array = self._rows.take(self._kinds[chosen], 0).reshape(-1, WIDTH)
        placements = self._placements.take(chosen)
        rows[:, CENTRE], rows[:, AXES] = placements["centre"], placements["halves"].reshape(-1, 4)
        rows[:, OPACITY] *= placements["opacity"]
        return rows


class PictureRows:
    """An image layer, which may repeat."""

    def __init__(self, layer: Layer, placed: Placement) -> None:
        self._layer, self._size = layer, np.array(placed.frame)
        self._row = np.array(_row(placed, 0, layer.tint), np.float32)
        self._row[AXES] = np.diag(self._size / 2).ravel()
        self.pages = {placed.page.id: placed.page}

    def within(self, seen: Array, time: float) -> Array:
        firsts, lasts = np.floor((seen - self._layer.offset) / self._size) * self._layer.repeats
        copies = np.stack(np.meshgrid(*map(np.arange, firsts, lasts + 1)), axis=-1).reshape(-1, 2)
        rows = np.tile(self._row, (len(copies), 1))
        rows[:, CENTRE] = (copies + 0.5) * self._size + self._layer.offset
        return rows


class MapRows:
    """One map's layers, each of whose pictures are loaded when it is first drawn."""

    def __init__(self, atlas: Atlas, smooth: bool) -> None:
        image = cache(partial(SheetImage, smooth=smooth))
        self._place: Placer = lambda sheet: atlas.place(image(sheet))
        self._layers: dict[int, TileRows | PictureRows] = {}

    def within(
        self, level: TileMap, names: Sequence[str], bounds: Sequence[float], time: float
    ) -> Iterator[tuple[Array, dict[int, Texture]]]:
        """Yield the rows of each layer, and the pages that they are on."""
        source, layers, tiles = level._contents
        seen = np.reshape(bounds, (2, 2)) / level.scale
        for layer in level._named(names) if names else layers:
            if not (layer.visible or layer.names[-1] in names):
                continue
            if (made := self._layers.get(id(layer))) is None:
                made = self._layers[id(layer)] = (
                    PictureRows(layer, self._place(layer.picture))
                    if layer.picture
                    else TileRows(layer, tiles, self._place)
                )
            origin = source.parallaxoriginx, source.parallaxoriginy
            lag = (seen.mean(axis=0) - origin) * np.subtract(1, layer.parallax)
            rows = made.within(seen - lag, time)
            rows[:, CENTRE] += lag
            rows[:, CENTRE] *= level.scale
            rows[:, AXES] *= level.scale
            rows[:, DEPTH] = rows[:, CENTRE][:, 1] + abs(rows[:, AXES][:, 1::2]).sum(axis=1)
            yield rows, made.pages
