"""How each match stands: the score, the winner, and the totals of the box score."""

from collections.abc import Iterator, Mapping

from ecs import Array, Results, World
from systems.basketball.components import OVER, Scoreboard, Tally


class Totals(Mapping[str, Array]):
    """Each match's sums over its players. A simulation asks for results on every tick and reads
    these only at the end, so they are added up on demand."""

    def __init__(self, tally: Tally) -> None:
        self._columns = {name: each.copy() for name, each in vars(tally).items()}
        del self._columns["points"]  # The score has them.

    def __getitem__(self, name: str) -> Array:
        totals: Array = self._columns[name].sum(axis=1)
        return totals

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)


def results(world: World) -> Results:
    (board,), (tally,) = world.per_match(Scoreboard), world.grid(Tally)
    score, over = board.score.copy(), board.phase == OVER
    return Results(score, over, (score.argmax(axis=1) + 1) * over, Totals(tally))
