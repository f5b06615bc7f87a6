"""A digest of everything that decides a game's ticks, by which two peers know that they agree.

It covers the schedule: rules as their C, natives by name and settings, and column systems as
`python_code` describes them. Set-up, bots, results and views are left out, since they run on one
machine only. No compiler is needed, and no path, address or byte order goes in.
"""

from hashlib import blake2b
from weakref import WeakKeyDictionary

from ecs.game.game import Game
from ecs.game.python_code import Describer
from ecs.rules.native import InboxLink, Link, Native, QueryLink, flattened, name_at
from ecs.schedule.rule import NativeSystem, Rule, takes_one_match
from ecs.schedule.schedule import plan_of

_digests: WeakKeyDictionary[Game, str] = WeakKeyDictionary()


def rules_digest(game: Game) -> str:
    """Return a game's digest as 16 hexadecimal digits. It is worked out once for each game."""
    if game not in _digests:
        _digests[game] = blake2b(ascii(_outline(game)).encode(), digest_size=8).hexdigest()
    return _digests[game]


def _outline(game: Game) -> list[object]:
    plan, describe = plan_of(game.schedule), Describer().describe
    entries = plan.program.entries if plan.program else []
    places = {entry.function: place for place, entry in enumerate(entries)}

    def link(each: Link) -> object:
        match each:
            case Native():
                return name_at(each.address)
            case QueryLink() | InboxLink():
                # A dict would count by its identity, and a manifest's links are all copies.
                return describe(tuple(vars(each).values()), given=True)
        return describe(each)

    outline = [game.rules_version, game.tick_rate, game.seats, describe(game.input)]
    outline += map(describe, game.orders)
    for part in plan.program.linkages if plan.program else ():
        outline += [part.code_digest, *map(link, part.links)]
    for system, facts in zip(game.schedule.systems, plan.facts, strict=True):
        if isinstance(system, Rule):
            work: object = entries.index(system.entry)
        elif isinstance(system, NativeSystem):
            work = [*map(link, flattened((system.make(),)))]
        else:
            work = describe(system.run)
        conditions = [
            places[each] if takes_one_match(each) else describe(each)  # type: ignore[index]
            for each in system.conditions
        ]
        outline.append([work, conditions, describe(facts)])
    return outline
