"""What is used of Tiled's files, by the names of its JSON format. msgspec checks each value."""

from typing import Annotated, Any, Literal, NamedTuple

from msgspec import Meta, Struct, field

from ecs.internal import precomputed

FARTHEST = 10**9
Number = Annotated[float, Meta(ge=-FARTHEST, le=FARTHEST)]
Whole = Annotated[int, Meta(ge=-FARTHEST, le=FARTHEST)]
Count = Annotated[int, Meta(ge=0, le=FARTHEST)]
Side = Annotated[int, Meta(ge=1, le=FARTHEST)]
Opacity = Annotated[float, Meta(ge=0, le=1)]
Gid = Annotated[int, Meta(ge=0, lt=1 << 32)]
FLAGS_SHIFT, GID_MASK = 29, (1 << 28) - 1
"""The top three bits of a gid flip it: left to right, top to bottom, and along its diagonal."""
ShapeName = Literal["rectangle", "ellipse", "capsule", "point", "polygon", "polyline", "text"]


class Color(NamedTuple):
    red: int
    green: int
    blue: int
    alpha: int


def parse_color(text: str) -> Color | None:
    """Read #RRGGBB or #AARRGGBB, whose # is optional. A colour that is not set is empty."""
    if not text:
        return None
    try:
        digits = text.removeprefix("#")
        alpha, red, green, blue = bytes.fromhex("ff" + digits if len(digits) == 6 else digits)
    except ValueError:
        raise ValueError(f"{text!r:.20} is not a colour") from None
    return Color(red, green, blue, alpha)


class Properties(dict[str, Any]):
    """Custom properties, by name. A rule's compiler looks them up, so each has its own type."""

    @precomputed
    def get(self, name: str, default: Any = None, /) -> Any:
        return super().get(name, default)


class Point(Struct):
    x: Number = 0.0
    y: Number = 0.0


class Object(Struct):
    """An object, with its template applied. `points` lead from its position, before it turns."""

    id: Count = 0
    name: str = ""
    kind: str = ""
    shape: ShapeName = "rectangle"
    x: Number = 0.0
    y: Number = 0.0
    width: Number = 0.0
    height: Number = 0.0
    rotation: Number = 0.0
    points: list[Point] = []
    gid: Gid = 0
    visible: bool = True
    opacity: Opacity = 1.0
    properties: Properties = field(default_factory=Properties)


class Objects(list[Object]):
    """The objects of one layer."""


class Chunk(Struct):
    """A rectangle of cells. `data` is their gids: a list, or text in the layer's encoding."""

    x: Whole = 0
    y: Whole = 0
    width: Count = 0
    height: Count = 0
    data: str | list[Gid] = ""


class Layer(Chunk):
    type: Literal["tilelayer", "objectgroup", "imagelayer", "group"] = "objectgroup"
    name: str = ""
    visible: bool = True
    opacity: Opacity = 1.0
    tintcolor: str = ""
    offsetx: Number = 0.0
    offsety: Number = 0.0
    parallaxx: Number = 1.0
    parallaxy: Number = 1.0
    properties: Properties = field(default_factory=Properties)

    encoding: Literal["csv", "base64"] = "csv"
    compression: Literal["", "zlib", "gzip", "zstd"] = ""
    chunks: list[Chunk] = []

    objects: Objects = field(default_factory=Objects)
    draworder: Literal["topdown", "index"] = "topdown"

    image: str = ""
    transparentcolor: str = ""
    repeatx: bool = False
    repeaty: bool = False

    layers: list["Layer"] = []


class Frame(Struct):
    tileid: Count
    duration: Count


class Tile(Struct):
    """In a collection of images, `x`, `y`, `width` and `height` pick a part of the tile's image."""

    id: Count
    type: str = ""
    class_: str = field(default="", name="class")
    image: str = ""
    imagewidth: Count = 0
    imageheight: Count = 0
    x: Count = 0
    y: Count = 0
    width: Count = 0
    height: Count = 0
    objectgroup: Layer = field(default_factory=Layer)
    animation: list[Frame] = []
    properties: Properties = field(default_factory=Properties)


class Tileset(Struct):
    """A tileset. Old versions of Tiled wrote neither `tilecount` nor `columns`."""

    folder: str
    """The folder that the names of the tileset's images start from."""
    tilewidth: Count
    tileheight: Count
    tiles: dict[Count, Tile]
    name: str = ""
    tilecount: Count = 0
    columns: Count = 0
    margin: Count = 0
    spacing: Count = 0
    image: str = ""
    transparentcolor: str = ""
    tileoffset: Point = field(default_factory=Point)
    objectalignment: str = "unspecified"
    tilerendersize: Literal["tile", "grid"] = "tile"
    fillmode: Literal["stretch", "preserve-aspect-fit"] = "stretch"


class Map(Struct):
    orientation: str
    width: Count
    height: Count
    tilewidth: Side
    tileheight: Side
    layers: list[Layer]
    infinite: bool = False
    renderorder: Literal["right-down", "right-up", "left-down", "left-up"] = "right-down"
    backgroundcolor: str = ""
    parallaxoriginx: Number = 0.0
    parallaxoriginy: Number = 0.0
    properties: Properties = field(default_factory=Properties)

    def __post_init__(self) -> None:
        parse_color(self.backgroundcolor)  # A bad colour is refused before the map is drawn.

    @property
    def background(self) -> Color | None:
        return parse_color(self.backgroundcolor)

    @property
    def tile_size(self) -> tuple[int, int]:
        return self.tilewidth, self.tileheight
