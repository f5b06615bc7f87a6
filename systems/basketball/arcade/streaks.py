"""Baskets in a row."""

from ecs import OneMatch, rule
from systems.basketball.components import HOT_STREAK, Ball, Player, one_more
from systems.basketball.events import Basket, GotHot, Missed


@rule
def count_streaks(match: OneMatch) -> None:
    """A basket adds to its scorer's streak, and a miss ends the shooter's."""
    for basket in match.events(Basket):
        scorer = match.player(basket.player, Player)
        scorer.streak = one_more(scorer.streak)
        if scorer.streak == HOT_STREAK:
            match.emit(GotHot(player=basket.player))
    for _ in match.events(Missed):
        match.player(match.single(Ball).thrower, Player).streak = 0
