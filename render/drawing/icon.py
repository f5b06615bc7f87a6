"""An image as the icon of a window or a program."""

import PIL.Image
import PIL.ImageOps

from render.drawing.image import Image
from systems.assets import AssetError


def icon_of(image: Image, side: int) -> PIL.Image.Image:
    """Return the first frame, fitted into a clear square."""
    if not isinstance(image, Image):
        raise AssetError(f'a view\'s icon is an Image, such as Image("icon.png"), not {image!r}')
    frame, filters = PIL.Image.fromarray(image._cut()[0, 0]), PIL.Image.Resampling
    sharp = not image.smooth and side >= max(frame.size)
    return PIL.ImageOps.pad(frame, (side, side), filters.NEAREST if sharp else filters.LANCZOS)
