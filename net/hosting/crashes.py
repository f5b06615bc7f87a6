"""Saves what reproduces an error in a game's rules: its match before the tick, and the inputs."""

import json
import logging
import shutil
import time
import traceback
from functools import partial
from operator import call
from pathlib import Path
from tempfile import mkdtemp

from ecs.internal import saved_parts, write_whole
from net.log import log_event
from net.server.config import DiskJobs, GameFailure

VERSION = 1
KEPT = 20


def save_crash(folder: Path, failure: GameFailure, disk_jobs: DiskJobs = call) -> None:
    """Copy the failure at once, and write it in a job, so that no tick waits for the disk."""
    game, inputs = failure.game, failure.inputs
    tick = {
        "version": VERSION,
        "game": game.name,
        "rules_version": game.rules_version,
        "seeds": failure.seeds,
        "inputs": inputs and {name: column.tolist() for name, column in vars(inputs).items()},
    }
    trace = "".join(traceback.format_exception(failure.error))
    files = {
        "traceback.txt": trace.encode(errors="backslashreplace"),
        "tick.json": json.dumps(tick).encode(),
    }
    try:
        files["world.bcw"] = b"".join(saved_parts(failure.world))
    finally:  # The traceback is worth having, even if the world is too large to save.
        disk_jobs(partial(_write, folder, game.name, files))


def _write(folder: Path, game: str, files: dict[str, bytes]) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        older = sorted(folder.glob("*Z-*"))
        report = Path(mkdtemp(prefix=time.strftime("%Y%m%dT%H%M%SZ-", time.gmtime()), dir=folder))
        try:
            for name, data in files.items():
                write_whole(report / name, data)
        except OSError:
            shutil.rmtree(report)
            raise
        for old in older[: 1 - KEPT]:  # Only now, so that a full disk costs no earlier crash.
            shutil.rmtree(old, ignore_errors=True)
    except OSError as error:
        log_event("crash_not_saved", logging.ERROR, game=game, cause=error)
    else:
        log_event("crash_saved", logging.ERROR, game=game, folder=report)
