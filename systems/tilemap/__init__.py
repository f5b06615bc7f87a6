"""Maps from the Tiled editor. No picture is opened here.

A *tile* is an entry in a tileset, known by its *gid*, Tiled's number for it in one map. A
*placement* is one tile at one place, in a *cell* of the grid or as an object. A *layer* is a list
of placements, and of *objects*: the points and shapes that say where things start. *Walls* are the
colliders of whatever is marked as solid.
"""

from systems.tilemap.grid import MapTile
from systems.tilemap.layers import MapObject
from systems.tilemap.tilemap import TileMap

__all__ = ["MapObject", "MapTile", "TileMap"]
