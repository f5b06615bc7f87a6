"""The process of one worker, which `backcourt serve --workers` starts. It is no command."""

import gc
import logging
import signal
import sys

from games.catalog import installed
from games.cli.serving.dashboard import write_log
from games.cli.serving.serve import allow_files, served_games
from net.frontdoor.worker import Worker, decode_settings
from net.hosting.logs import logging_to
from net.log import describe_error, log_event


def main(number: int) -> int:
    """Run a worker. Its settings come on standard input, where other users see no password."""
    settings = decode_settings(sys.stdin.buffer.read().decode())
    allow_files(settings.limits.connections)
    with logging_to(write_log, settings.log_format, worker=number):
        try:
            games = served_games(settings)
            host = Worker(games, settings, settings.game_settings(games, installed()), number).host
            signal.signal(signal.SIGTERM, lambda *_: host.drain())
            host.watchdog.guard_process()
            gc.freeze()
            host.server.run()
        except Exception as error:
            log_event("worker_failed", logging.ERROR, cause=describe_error(error))
            return 1
    return 0


if __name__ == "__main__":
    for name in ("SIGINT", "SIGHUP"):  # The door relays a stop or a reload itself.
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_IGN)
    sys.exit(main(int(sys.argv[1])))
