"""Writes the log, one line an event, on a thread: a reader that stops never holds up a tick."""

import json
import logging
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import partial
from threading import Event, Thread

from net.hosting.settings import LogFormat
from net.protocol.text import plain

BACKLOG = 10_000
"""Lines that may wait. Any more are lost, and a line says how many."""
WRITE_INTERVAL = 0.1
FLUSH_TIMEOUT = 2.0
Write = Callable[[str], object]


def line(record: logging.LogRecord, form: LogFormat, worker: int | None = None) -> str:
    time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
    level, message = record.levelname.lower(), plain(record.getMessage())
    if form == "plain":
        return f"{time} {level} {message}" + (f" worker={worker}" if worker else "")
    event, fields = (
        getattr(record, "event", "message"),
        getattr(record, "fields", {"text": message}),
    )
    source = {"worker": worker} if worker else {}
    return json.dumps({"time": time, "level": level, "event": event, **fields, **source})


class _QueueHandler(logging.Handler):
    """The writer wakes on a timer. Waking it for each event would take the GIL from the loop."""

    def __init__(self, form: Callable[[logging.LogRecord], str], write: Write) -> None:
        super().__init__()
        self._form, self._write = form, write
        self._records: deque[logging.LogRecord] = deque()
        self._lost = 0
        self._finished = Event()
        self._writer = Thread(target=self._write_all, name="backcourt log", daemon=True)
        self._writer.start()

    def emit(self, record: logging.LogRecord) -> None:
        if len(self._records) >= BACKLOG:
            self._lost += 1
            return
        if self._lost:
            self._records.append(_loss(self._lost))
            self._lost = 0
        self._records.append(record)

    def finish(self) -> None:
        self._finished.set()
        self._writer.join(FLUSH_TIMEOUT)

    def _write_all(self) -> None:
        finished = False
        while not finished:
            finished = self._finished.wait(WRITE_INTERVAL)
            if records := [self._records.popleft() for _ in range(len(self._records))]:
                with suppress(OSError):  # The log's disk is full, or its reader has gone.
                    self._write("\n".join(map(self._form, records)))


def _loss(lines: int) -> logging.LogRecord:
    event = {"event": "log_lost", "fields": {"lines": lines}}
    return logging.makeLogRecord({"msg": f"log_lost lines={lines}", "levelname": "WARNING"} | event)


@contextmanager
def logging_to(write: Write, form: LogFormat, worker: int | None = None) -> Iterator[None]:
    """Send the server's events, and any library's warnings, to a function that takes lines."""
    handler = _QueueHandler(partial(line, form=form, worker=worker), write)
    logger = logging.getLogger("backcourt")
    level = logger.level
    logger.setLevel(logging.INFO)
    logging.root.addHandler(handler)
    try:
        yield
    finally:
        logging.root.removeHandler(handler)
        logger.setLevel(level)
        handler.finish()
