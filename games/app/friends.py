"""Records between friends: counting an online result, and putting the records into words."""

import time
import zlib
from collections.abc import Mapping, Sequence
from itertools import combinations

from ecs import Game, Match, World
from games.app.presenter import sides_of
from games.app.records import Career, Circle, RecordBook, Records
from render import View

MOST_PEOPLE = 1000
"""The most people whose records are kept for a game. Those met longest ago make way."""
SAME_MATCH_SECONDS = 30
"""Two windows that report the same result within this time have seen one match."""


def count_result(game: Game, view: View, world: World, names: Sequence[str]) -> None:
    """Add a finished match to the records, if two or more people with names of their own played."""
    results, seed = game.results(world), int(world.per_match(Match)[0].seed[0])
    known = {name for name in names if name and names.count(name) == 1}
    sides = [
        {names[seat]: view.figures(world, seat) for seat in seats if names[seat] in known}
        for seats in sides_of(game, view, world)
    ]
    if sum(map(len, sides)) < 2:
        return
    winner = int(results.winner[0]) - 1
    digest, now = zlib.crc32(repr((seed, sides, results.score.tolist())).encode()), int(time.time())

    def add(records: Records) -> None:
        circle = records.friends.setdefault(game.name, Circle())
        if digest != circle.last_match or abs(now - circle.last_time) > SAME_MATCH_SECONDS:
            circle.last_match, circle.last_time = digest, now
            _add(circle.people, sides, winner)

    RecordBook().change(add)


def _add(
    people: dict[str, Career], sides: Sequence[Mapping[str, Mapping[str, int]]], winner: int
) -> None:
    """Count a match for everyone in it. `winner` is the winning side, or -1."""
    for number, side in enumerate(sides):
        for name, figures in side.items():
            career = people[name] = people.pop(name, Career())
            career.played += 1
            for figure, amount in figures.items():
                career.figures[figure] = career.figures.get(figure, 0) + int(amount)
            if number == winner:
                career.won, career.streak = career.won + 1, max(career.streak, 0) + 1
                career.best_streak = max(career.best_streak, career.streak)
                for loser in (each for other in sides if other is not side for each in other):
                    career.beat[loser] = career.beat.get(loser, 0) + 1
            elif winner >= 0:
                career.lost, career.streak = career.lost + 1, min(career.streak, 0) - 1
            else:
                career.streak = 0
    for forgotten in [*people][:-MOST_PEOPLE]:
        del people[forgotten]
        for career in people.values():
            career.beat.pop(forgotten, None)


def head_to_head(people: Mapping[str, Career], one: str, other: str) -> tuple[int, int]:
    """Return how often each of two people has beaten the other."""
    return people[one].beat.get(other, 0), people[other].beat.get(one, 0)


def streak_in_words(career: Career) -> str:
    if abs(career.streak) < 2:
        return ""
    return f"{'won' if career.streak > 0 else 'lost'} {abs(career.streak)} in a row"


def room_lines(people: Mapping[str, Career], present: Sequence[str]) -> list[str]:
    """Return up to two lines about some people: the three longest rivalries, and the careers."""
    known = [name for name in dict.fromkeys(present) if name in people]
    met = {
        pair: wins for pair in combinations(known, 2) if any(wins := head_to_head(people, *pair))
    }
    most = sorted(met, key=lambda pair: -sum(met[pair]))[:3]
    rivalries = [f"{a} {met[a, b][0]}-{met[a, b][1]} {b}" for a, b in most]
    careers = [
        f"{name} {people[name].won}-{people[name].lost}"
        + (f" ({streak})" if (streak := streak_in_words(people[name])) else "")
        for name in known[:4]
    ]
    parts = {"Head to head": rivalries, "Won and lost": careers}
    return [f"{label}: {', '.join(each)}" for label, each in parts.items() if each]
