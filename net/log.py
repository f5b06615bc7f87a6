"""The server's events, as log records that hold a name and some fields."""

import json
import logging
import re
from pathlib import Path
from traceback import extract_tb, format_exception_only

from ecs import RuleError
from net.counts import Counts
from net.protocol.text import plain

log = logging.getLogger("backcourt.net")
PEER_ERROR = "an error in the server has ended the connection"
_BARE = re.compile(r"[\w./:\[\]#-]+")


def log_event(event: str, level: int = logging.INFO, /, **fields: object) -> None:
    """Log an event. No field may hold a token or a password; any may hold a stranger's text."""
    if log.isEnabledFor(level):
        safe = {
            name: value if isinstance(value, int | float) else plain(str(value))
            for name, value in fields.items()
        }
        line = " ".join([event, *(f"{name}={_quoted(str(value))}" for name, value in safe.items())])
        log.log(level, "%s", line, extra={"event": event, "fields": safe})


def describe_error(error: BaseException) -> str:
    """Return an error's type and text, even if its own `__str__` raises."""
    return "".join(format_exception_only(error))[:300]


def place_of(error: BaseException) -> str:
    """Return the file and line of the rule that failed, or else of the three innermost calls."""
    if isinstance(error, RuleError) and error.file:
        return f"{error.file}:{error.line}"
    calls = extract_tb(error.__traceback__)[-3:]
    return " ".join(f"{Path(call.filename).name}:{call.lineno}" for call in calls)


def report_peer_error(counts: Counts, address: str, error: BaseException) -> None:
    """Count and log an error that the server did not expect, in serving one connection."""
    counts.peer_errors += 1
    cause, where = describe_error(error), place_of(error)
    log_event("peer_error", logging.ERROR, address=address, error=cause, at=where)


def _quoted(text: str) -> str:
    return text if _BARE.fullmatch(text) else json.dumps(text, ensure_ascii=False)
