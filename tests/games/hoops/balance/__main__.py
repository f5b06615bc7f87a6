"""Show whether Arcade is balanced: `python -m tests.games.hoops.balance --help`."""

from itertools import pairwise, product

import cyclopts
import numpy as np

from games.hoops import HOOPS
from games.hoops.bots import ladder_team
from games.hoops.bots.ladder import LADDER
from games.hoops.bots.skills import ARCADE_SKILLS
from games.policies.lineup import with_bots
from systems.basketball.components import PLAYERS
from tests.games.hoops.balance import search as scripts
from tests.games.hoops.balance.contest import contest
from tests.games.hoops.balance.match_ups import MATCH_UPS, against_the_field

app = cyclopts.App(help=__doc__)


def bots_of(name):
    return with_bots(HOOPS, [name]).new_bots()


def by_way(shares):
    return ", ".join(f"{way} {share:.0%}" for way, share in shares.items())


@app.default
def aims(matches: int = 400):
    """Play each level against itself, each fixed match-up, and the ladder."""
    for style, level in product(("arcade", "classic"), ARCADE_SKILLS):
        bots = HOOPS.new_bots(level)
        found = contest(bots, bots, matches, style=style)
        seconds = np.median(found.seconds)
        print(f"{style}, {level}: the left side wins {found.left_wins:.1%}, in {seconds:.0f} s")
        print("  a match:", *(f"{n} {v.sum() / matches:.1f};" for n, v in found.tally.items()))
        print("  points:", by_way(found.ways([0, 1])))
    for name, each in MATCH_UPS.items():
        wins, (least, most) = each.play(matches).wins, each.wins
        print(f"{name} beats {each.level} {wins:.1%}", "OUT OF RANGE" * (not least <= wins <= most))
    for lower, upper in pairwise(LADDER):
        wins = contest(*(ladder_team(each, PLAYERS) for each in (upper, lower)), matches).wins
        print(f"the {upper.team} beat the {lower.team} {wins:.1%}")


@app.command
def search(
    bots: str = "hard",
    *,
    way: tuple[str, ...] = (),
    generations: int = 10,
    population: int = 100,
    seed: int = 0,
    matches: int = 400,
    team_size: int = 2,
    resume: bool = False,
    keep: bool = False,
):
    """Search for the best script of each way of scoring, and try it.

    Args:
        bots: Whom to beat: a level, or a file as `--bots` takes.
        way: Search only for this way: twos, threes, dunks or alley-oops. It may be repeated.
        generations: How many generations to breed.
        population: How many candidates a generation has.
        seed: For the candidates and their matches.
        matches: How many matches each script that is found then plays.
        team_size: 1 for one against one.
        resume: Start from the kept scripts.
        keep: Replace each kept script that is bettered. The tests play the kept scripts.
    """
    kept, rivals = scripts.found_so_far()[team_size], bots_of(bots)
    for each in way or kept:
        start = kept[each] if resume else None
        found = scripts.search(
            each, rivals, generations, population, seed, start, team_size=team_size
        )
        # The search is noisy, so it can end on a weaker script than the kept one.
        new, old = (
            scripts.try_out(script, each, rivals, matches, team_size=team_size).wins
            for script in (found, kept[each])
        )
        print(f"{each}: beats {bots} {new:.1%}, and the kept script {old:.1%}", found, sep="\n  ")
        if keep and new > old:
            scripts.keep(found, each, team_size)


@app.command
def mirrors(matches: int = 400):
    """Play each kept script against itself."""
    for team_size, kept in scripts.found_so_far().items():
        for way, script in kept.items():
            left = scripts.try_out(script, way, None, matches, team_size=team_size).left_wins
            print(f"{way}, in teams of {team_size}: the left side wins {left:.1%}")


@app.command
def pairs(matches: int = 400, level: str = "hard"):
    """Play every pair of characters against all the pairs."""
    for names, wins in sorted(against_the_field(level, matches).items(), key=lambda each: each[1]):
        print(f"{' and '.join(names)} win {wins:.1%}")


@app.command
def policy(file: str, matches: int = 400):
    """Play a policy, such as one that PPO has trained, against the bots and against itself."""
    for level in ("normal", "hard"):
        found = contest(bots_of(file), HOOPS.new_bots(level), matches)
        print(f"beats {level} {found.wins:.1%}, with {by_way(found.ways())}")
    bots = bots_of(file)
    print(f"against itself, the left side wins {contest(bots, bots, matches).left_wins:.1%}")


if __name__ == "__main__":
    app()
