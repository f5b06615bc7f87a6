"""The C that a game's rules and bots become: to read, and for the package's build to compile."""

from pathlib import Path
from typing import TYPE_CHECKING

from ecs.errors import EcsError
from ecs.game.bots import RuleBots
from ecs.game.game import BOT_LEVELS, Game, compiled_functions
from ecs.rules.faults import Site
from ecs.rules.fused import program_of
from ecs.schedule.plan import Plan
from ecs.schedule.rule import Rule
from ecs.schedule.schedule import plan_of

if TYPE_CHECKING:
    from ecs.rules.program import Program


def _bot_programs(game: Game) -> list["Program"]:
    made = [game.bots(level) for level in BOT_LEVELS] if game.bots else []
    return [each.brain.program for each in made if isinstance(each, RuleBots)]


def programs_of(game: Game) -> list["Program"]:
    """Return every program that a game can load, each once."""
    functions = [each.program for each in compiled_functions(game).values()]
    programs = [plan_of(game.schedule).program, *_bot_programs(game), *functions]
    return [each for each in dict.fromkeys(programs) if each]


def libraries_of(game: Game) -> dict[str, str]:
    """Return the C of each library that a game loads, under the file name that it looks for."""
    from ecs.rules.compiler import build

    parts = [part for each in programs_of(game) for part in each.parts]
    return {build.key_of(part.code) + build.SUFFIX: part.text for part in parts}


def manifests_of(game: Game) -> dict[str, str]:
    """Return the text of each manifest that goes beside a game's libraries, by its file name."""
    return {name: text for each in programs_of(game) for name, text in each.manifest().items()}


def build_libraries(game: Game, folder: Path) -> None:
    """Put a game's compiled libraries and their manifests in a folder, or raise `RuleError`."""
    from ecs.rules.compiler import build

    for name, text in libraries_of(game).items():
        build.prebuild(name, text, folder)
    for name, text in manifests_of(game).items():
        (folder / name).write_text(text, "ascii")


def sampled_sites(game: Game) -> dict[tuple[str, int], Site]:
    """Return the lines of a game's rules and bots, by the file and number in their line tables."""
    programs = [each for each in (plan_of(game.schedule).program, *_bot_programs(game)) if each]
    if not all(each.has_lines and each.compiled for each in programs):
        raise EcsError(
            "sampling lines needs a C compiler, and BACKCOURT_RULES=lines from the start"
        )
    return {k: site for each in programs for part in each.parts for k, site in part.lines.items()}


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
        program = program_of([bots.brain.entry])
    elif names:
        raise EcsError(f"name one of the rules of {game.name}: {', '.join(names)}")
    else:
        raise EcsError(f"{game.name} has no rules; its systems work on columns")
    assert program
    return program.c_file.text
