"""Saves what reproduces an error in a game's rules: the world before the tick, and its inputs."""

import json
import logging
import shutil
import time
import traceback
from pathlib import Path
from tempfile import mkdtemp

from ecs import EcsError, save_world
from ecs.internal import write_whole
from net.log import log_event
from net.server.config import GameFailure

VERSION = 1
KEPT = 20


def save_crash(folder: Path, failure: GameFailure) -> None:
    game, inputs = failure.game, failure.inputs
    tick = {
        "version": VERSION,
        "game": game.name,
        "rules_version": game.rules_version,
        "seeds": failure.seeds,
        "inputs": inputs and {name: column.tolist() for name, column in vars(inputs).items()},
    }
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for old in sorted(folder.glob("*Z-*"))[: 1 - KEPT]:
            shutil.rmtree(old)
        report = Path(mkdtemp(prefix=time.strftime("%Y%m%dT%H%M%SZ-", time.gmtime()), dir=folder))
        trace = "".join(traceback.format_exception(failure.error))
        write_whole(report / "traceback.txt", trace.encode(errors="backslashreplace"))
        write_whole(report / "tick.json", json.dumps(tick).encode())
        save_world(failure.world, report / "world.bcw")
    except (OSError, EcsError) as error:
        log_event("crash_not_saved", logging.ERROR, game=game.name, cause=error)
    else:
        log_event("crash_saved", logging.ERROR, game=game.name, folder=report)
