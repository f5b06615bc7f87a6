"""How a match stands: the score, the winner, and the totals of the box score."""

from ecs import OneMatch, Results
from systems.basketball.components import OVER, Scoreboard, Tally


def results(match: OneMatch) -> Results:
    board = match.single(Scoreboard)
    over = board.phase == OVER
    leader = 2 if board.score[1] > board.score[0] else 1
    (a,), (b,), (c,), (d,) = match.query(Tally)
    return Results(
        score=board.score,
        over=over,
        winner=leader if over else 0,
        stats={
            "shots": a.shots + b.shots + c.shots + d.shots,
            "made": a.made + b.made + c.made + d.made,
            "threes": a.threes + b.threes + c.threes + d.threes,
            "passes": a.passes + b.passes + c.passes + d.passes,
            "steals": a.steals + b.steals + c.steals + d.steals,
            "rebounds": a.rebounds + b.rebounds + c.rebounds + d.rebounds,
            "expected_made": a.expected_made + b.expected_made + c.expected_made + d.expected_made,
            "dunks": a.dunks + b.dunks + c.dunks + d.dunks,
            "alley_oops": a.alley_oops + b.alley_oops + c.alley_oops + d.alley_oops,
            "blocks": a.blocks + b.blocks + c.blocks + d.blocks,
            "shoves": a.shoves + b.shoves + c.shoves + d.shoves,
        },
    )
