"""What a team's baskets add up to: a player's streak, and the habits that defenders learn."""

from ecs import OneMatch, rule
from systems.basketball.components import (
    HOT_STREAK,
    RIVALS,
    TEAM,
    WAYS,
    Ball,
    Player,
    Scoreboard,
    is_hot,
    one_more,
    way_of,
)
from systems.basketball.events import Basket, CooledOff, GotHot, Missed


@rule
def count_streaks(match: OneMatch) -> None:
    """A basket adds to its scorer's streak and cools hot opponents. A miss ends the shooter's."""
    for basket in match.events(Basket):
        scorer = match.player(basket.player, Player)
        scorer.streak = one_more(scorer.streak)
        if scorer.streak == HOT_STREAK:
            match.emit(GotHot(player=basket.player))
        for rival in RIVALS[basket.player]:
            if is_hot(match.player(rival, Player)):
                end_streak(match, rival)
    for _ in match.events(Missed):
        end_streak(match, match.single(Ball).thrower)


def end_streak(match: OneMatch, who: int) -> None:
    player = match.player(who, Player)
    if is_hot(player):
        match.emit(CooledOff(player=who))
    player.streak = 0


@rule
def note_habits(match: OneMatch, kept: float) -> None:
    """A basket adds 1 to its team's habit of scoring that way, and fades the older baskets."""
    board = match.single(Scoreboard)
    for basket in match.events(Basket):
        team = TEAM[basket.player]
        for way in range(len(WAYS)):
            board.habits[team, way] *= kept
        board.habits[team, way_of(basket.kind, basket.points)] += 1
