"""The server's events, as log records that hold a name and some fields."""

import json
import logging
import re

from net.protocol.text import plain

log = logging.getLogger("backcourt.net")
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


def _quoted(text: str) -> str:
    return text if _BARE.fullmatch(text) else json.dumps(text, ensure_ascii=False)
