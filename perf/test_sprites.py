"""10,000 moving, animated sprites from one sheet, beside pyglet's `Sprite`s and arcade's list.

Every side takes its positions and frames from the same columns. A peer sets a picture only when it
changes, which is every sixth frame. An update ends with the data on the GPU. Each peer's last frame
must have the same pixels as ours.
"""

import numpy as np
import PIL.Image
import pytest

from tests.conftest import SIZE, _own_user_folders, display, window  # noqa: F401

SPRITES, FRAMES, SIDE, FRAMES_TO_A_STEP = 10_000, 4, 8, 6


class Swarm:
    def __init__(self):
        chance = np.random.default_rng(0)
        self.x, self.y = (chance.integers(0, side, SPRITES).astype(np.float32) for side in SIZE)
        self.age = chance.integers(0, FRAMES * FRAMES_TO_A_STEP, SPRITES).astype(np.float32)

    def move(self):
        self.x += 1
        self.x[self.x > SIZE[0]] = 0
        self.age += 1

    def upward(self):
        return zip(self.x.tolist(), (SIZE[1] - self.y).tolist(), strict=True)

    def changes(self):
        """Give the sprites whose picture changes now, each with its new frame."""
        rows = np.flatnonzero(self.age % FRAMES_TO_A_STEP == 0)
        frames = self.age[rows].astype(int) // FRAMES_TO_A_STEP % FRAMES
        return zip(rows.tolist(), frames.tolist(), strict=True)


class Ours(Swarm):
    def __init__(self, sheet, canvas):
        from render import Image

        super().__init__()
        self.image, self.canvas = Image(sheet, frames=(FRAMES, 1), smooth=False), canvas
        canvas.begin(*SIZE)

    def add(self):
        self.move()
        self.canvas.sprite(self.image, self.x, self.y, frame=(self.age + 0.5) / FRAMES_TO_A_STEP)

    def update(self):
        self.add()
        for _, rows in self.canvas._batches():
            self.canvas._buffer.upload(rows)

    def draw(self):
        self.add()
        self.canvas.flush()


class Pyglet(Swarm):
    name = "pyglet Sprites"

    def __init__(self, sheet):
        import pyglet

        super().__init__()
        self.frames = list(
            pyglet.image.ImageGrid(pyglet.image.load(sheet), 1, FRAMES).get_texture_sequence()
        )
        for frame in self.frames:
            frame.anchor_x = frame.anchor_y = SIDE // 2
        self.batch = pyglet.graphics.Batch()
        self.sprites = [pyglet.sprite.Sprite(self.frames[0], batch=self.batch) for _ in self.x]
        self.buffers = self.sprites[0]._vertex_list.domain.attrib_name_buffers.values()

    def update(self):
        self.move()
        for sprite, (x, y) in zip(self.sprites, self.upward(), strict=True):
            sprite.position = (x, y, 0)
        for row, frame in self.changes():
            self.sprites[row].image = self.frames[frame]
        for buffer in self.buffers:
            buffer.commit()

    def draw(self):
        self.update()
        self.batch.draw()

    def close(self): ...


class Arcade(Swarm):
    name = "arcade SpriteList"

    def __init__(self, sheet):
        import arcade

        super().__init__()
        self.window = arcade.Window(*SIZE, antialiasing=False)
        self.frames = arcade.load_spritesheet(sheet).get_texture_grid((SIDE, SIDE), FRAMES, FRAMES)
        self.sprites = arcade.SpriteList(capacity=SPRITES)
        self.sprites.extend([arcade.BasicSprite(self.frames[0]) for _ in self.x])

    def update(self):
        self.move()
        for sprite, position in zip(self.sprites, self.upward(), strict=True):
            sprite.position = position
        for row, frame in self.changes():
            self.sprites[row].texture = self.frames[frame]
        self.sprites.write_sprite_buffers_to_gpu()

    def draw(self):
        self.update()
        self.sprites.draw(pixelated=True)

    def close(self):
        self.window.close()


def finished(side):
    from pyglet import gl

    gl.glClear(gl.GL_COLOR_BUFFER_BIT)
    side.draw()
    gl.glFinish()


def last_frame(side):
    from pyglet import gl

    finished(side)
    pixels = np.zeros((*SIZE[::-1], 4), np.uint8)
    gl.glReadPixels(0, 0, *SIZE, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixels.ctypes.data)
    return pixels[..., :3].astype(int)


@pytest.mark.parametrize("peer", [Pyglet, Arcade])
@pytest.mark.parametrize("drawn", [False, True], ids=["update", "frame"])
def test_10000_sprites(benchmark, versus, window, tmp_path, peer, drawn):  # noqa: F811
    sheet = tmp_path / "sheet.png"
    noise = np.random.default_rng(1).integers(0, 256, (SIDE, FRAMES * SIDE, 3), np.uint8)
    PIL.Image.fromarray(noise).convert("RGBA").save(sheet)
    step = finished if drawn else lambda side: side.update()
    work = "Update and draw them, in software" if drawn else "Update 10,000 animated sprites"

    ours = Ours(sheet, window.canvas)
    benchmark.pedantic(step, (ours,), rounds=30)
    expected = last_frame(ours)
    theirs = peer(sheet)
    floor = 50 if peer is Pyglet and not drawn else None
    versus(work, peer.name, lambda: step(theirs), at_least=floor)
    assert expected.any()
    assert np.abs(last_frame(theirs) - expected).max() <= 1
    theirs.close()
