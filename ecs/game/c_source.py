"""The C that a game's rules and bots become: to read, and for the package's build to compile."""

from pathlib import Path

from ecs.errors import EcsError
from ecs.game.bots import RuleBots
from ecs.game.game import BOT_LEVELS, Game
from ecs.game.observation import RuleObservation
from ecs.schedule.plan import Plan
from ecs.schedule.rule import Rule
from ecs.schedule.schedule import plan_of


def _bots(game: Game) -> list[RuleBots]:
    made = [game.bots(level) for level in BOT_LEVELS] if game.bots else []
    return [each for each in made if isinstance(each, RuleBots)]


def libraries_of(game: Game) -> dict[str, str]:
    """Return the C of each library that a game loads, under the file name that it looks for."""
    from ecs.rules.compiler import build

    programs = [plan_of(game.schedule).program, *(each.brain.program for each in _bots(game))]
    programs += [game.observe.program] if isinstance(game.observe, RuleObservation) else []
    parts = [part for each in programs if each for part in each.parts]
    return {build.key_of(part.code) + build.SUFFIX: part.text for part in parts}


def build_libraries(game: Game, folder: Path) -> None:
    """Compile each library that a game loads into a folder, or raise `RuleError`."""
    from ecs.rules.compiler import build

    for name, text in libraries_of(game).items():
        build.prebuild(name, text, folder)


def c_source(game: Game, name: str | None = None) -> str:
    """Return the C of a game's schedule; or that of one rule, or of its normal "bots", alone."""
    rules = {each.name: each for each in game.schedule.systems if isinstance(each, Rule)}
    bots = game.bots("normal") if game.bots else None
    names = [*rules, *["bots"] * isinstance(bots, RuleBots)]
    if name is None and rules:
        program = plan_of(game.schedule).program
    elif name in rules:
        program = Plan([rules[name]]).program
    elif name == "bots" and isinstance(bots, RuleBots):
        program = bots.brain.program
    elif names:
        raise EcsError(f"name one of the rules of {game.name}: {', '.join(names)}")
    else:
        raise EcsError(f"{game.name} has no rules; its systems work on columns")
    assert program
    return program.c_file.text
