"""Stands in for the `ziglang` package under Wine 8, where zig's program for Windows does not run.

It hands its arguments to zig for Linux, which LINUX_ZIG names, with Windows as the target. Wine can
start a Linux program but not wait for it, so the status comes back in a file.
"""

import os
import re
import shlex
import subprocess
import sys
import time  # noqa: TID251
from pathlib import Path
from tempfile import TemporaryDirectory

LONGEST_SECONDS = 600


def on_linux(text: object) -> str:
    drives = os.environ["WINEPREFIX"] + "/dosdevices"
    moved = re.sub(r"(\w):\\", lambda drive: f"{drives}/{drive[1].lower()}:/", str(text))
    return moved.replace("\\", "/")


with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
    script, status = Path(folder, "run.sh"), Path(folder, "status")
    zig = Path(os.environ["LINUX_ZIG"]).as_posix()
    command = shlex.join([zig, *map(on_linux, sys.argv[1:]), "-target", "x86_64-windows-gnu"])
    # zig builds its C runtime anew for each working folder, so it runs where the wheel was built.
    lines = [
        f"cd {shlex.quote(zig.partition('/build/wheels/')[0])}",
        f"here={shlex.quote(on_linux(folder))}",
        f'{command} > "$here/output" 2>&1',
        'echo $? > "$here/draft" && mv "$here/draft" "$here/status"',
    ]
    script.write_bytes("\n".join(lines).encode())
    start = Path(os.environ["SYSTEMROOT"], "system32", "start.exe")
    subprocess.run([start, "/unix", "/bin/sh", on_linux(script)], check=False)
    deadline = time.perf_counter() + LONGEST_SECONDS
    while not status.exists() and time.perf_counter() < deadline:
        time.sleep(0.02)
    sys.stderr.buffer.write(Path(folder, "output").read_bytes())
    sys.exit(int(status.read_text()))
