"""Instanced 3D drawing of collision shapes. Every solid is one row, and a frame is three draws."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from ecs import Array
from render.drawing.camera import Camera, Vector
from render.drawing.canvas import Canvas
from render.drawing.color import Color
from render.drawing.instances import load_program
from render.drawing.meshes import INSTANCE, Mesh, MultisampleTarget
from systems.collision import BOX, CAPSULE, Shape

BEVEL = 0.3
"""How much of its least half extent a box's edges may be rounded by."""
BOX_STEPS, ROUND_STEPS = 1, 4


@dataclass(frozen=True)
class Light:
    """White light: from the sky above, dimming towards the ground, and along one direction.

    A face that gets 1.4 in all shows its own colour.
    """

    hemisphere: float = 0.6
    directional: float = 2
    direction: Vector = (0, -1, -1)
    dusk: tuple[float, float] = (1e9, 2e9)
    """The two distances from the camera between which all light fades out."""


class _GpuResources:
    """What a window's GPU holds for all of its scenes."""

    def __init__(self) -> None:
        self.program, self.target = load_program("solid"), MultisampleTarget()
        self.boxes, self.rounds = Mesh(self.program, BOX_STEPS), Mesh(self.program, ROUND_STEPS)


_resources: WeakKeyDictionary[Canvas, _GpuResources] = WeakKeyDictionary()


class Scene:
    """Opaque solids that hide each other by depth, laid over what a canvas has drawn so far.

    for shape, at, turn in world.query(Shape, Position, Rotation).on_level():
        scene.add(shape, at.xyz, rgb("#ffd479"), rotation=turn.xyzw)
    scene.draw(canvas)
    """

    def __init__(self, camera: Camera, light: Light, *, bevel: float = 0.05) -> None:
        """`bevel` is the radius of boxes' edges. With 0, they are as sharp as their colliders."""
        self.camera, self.light, self.bevel = camera, light, bevel
        self._solids: list[tuple[Array, Array]] = []

    def add(
        self,
        shape: Shape,
        position: ArrayLike,
        color: Color,
        *,
        rotation: ArrayLike = (0, 0, 0, 1),
        scale: ArrayLike = 1,
        roughness: ArrayLike = 0.7,
        unlit: ArrayLike = False,
    ) -> None:
        """Add solids to the next `draw`. Each argument is one value, or one for each solid.

        `roughness` runs from 0, a mirror's glint, to 1. An `unlit` solid shows just its colour;
        a share between 0 and 1 makes it glow. A colour's opacity is not used.
        """
        size = shape.size * np.asarray(scale)[..., None]
        shape_of_rows = np.broadcast_shapes(
            *(np.shape(each)[:-1] for each in (size, position, color, rotation)),
            *(np.shape(each) for each in (shape.kind, roughness, unlit)),
        )
        is_box: Array = np.broadcast_to(shape.kind == BOX, shape_of_rows)
        radius = np.where(is_box, np.minimum(size.min(axis=-1) * BEVEL, self.bevel), size[..., 0])
        segment = size * (0, 1, 0) * (shape.kind == CAPSULE)[..., None]
        rows = np.empty((*shape_of_rows, sum(INSTANCE.values())), np.float32)
        rows[..., 0:3] = position
        rows[..., 3:6] = np.where(is_box[..., None], size - radius[..., None], segment)
        rows[..., 6], rows[..., 7:11], rows[..., 11:15] = radius, rotation, color
        rows[..., 15], rows[..., 16] = roughness, unlit
        self._solids.append((rows.reshape(-1, rows.shape[-1]), is_box.reshape(-1)))

    def draw(self, canvas: Canvas) -> None:
        """Draw the solids that were added, with smooth edges, and forget them."""
        if not self._solids:
            return
        rows, is_box = (np.concatenate(parts) for parts in zip(*self._solids, strict=True))
        self._solids.clear()
        canvas.flush()
        if canvas not in _resources:
            _resources[canvas] = _GpuResources()
        gpu, light = _resources[canvas], self.light
        gpu.program["to_clip"] = self.camera.matrix.T.ravel().tolist()
        gpu.program["eye"] = self.camera.position
        gpu.program["light_direction"] = light.direction
        gpu.program["light_power"] = (light.hemisphere, light.directional)
        gpu.program["dusk"] = light.dusk
        # The bars above and below are equal, so the picture's top margin is also its bottom one.
        with gpu.target.blended_at(*self.camera.viewport(canvas.pixels)), gpu.program:
            gpu.boxes.draw(rows[is_box])
            gpu.rounds.draw(rows[~is_box])
