"""Draws a match with its game's view, into an array."""

from collections.abc import Sequence

from ecs import Array, EcsError, Game, World

SIZE = WIDTH, HEIGHT = 640, 360


class Pictures:
    """It needs a display with OpenGL 3.3, but shows no window there."""

    def __init__(self, game: Game, learners: Sequence[int]) -> None:
        if game.view is None:
            raise EcsError(f"{game.name} has no view to render")
        self._game, seats = game, range(game.seats)
        self._names = [f"{'Learner' if seat in learners else 'Bot'} {seat + 1}" for seat in seats]
        try:
            from render.offscreen import Offscreen

            self._screen = Offscreen(*SIZE)
        except Exception as error:  # Each platform and missing library raises its own class.
            raise EcsError(
                f"cannot render without a display ({error}); on a server, use xvfb-run"
            ) from error
        self._new_view = game.view

    def of(self, world: World, match: int) -> Array:
        """Return rows of RGB pixels, from the top. A used view would keep its camera's place."""
        alone = self._game.new_world()
        alone.matches.adopt(world.matches.export(match))
        return self._screen.picture(self._new_view(), alone, self._names)

    def close(self) -> None:
        self._screen.close()
