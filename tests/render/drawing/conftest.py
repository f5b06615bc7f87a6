import pytest


@pytest.fixture
def painted(window, desk):
    """Return a function that gives the pixels of a frame in which `draw(canvas)` was called."""
    from render.window import Screen

    def paint(draw):
        screen = Screen(window)
        screen.draw, screen.opaque = draw, True
        window.push(screen)
        return desk.picture()

    return paint
