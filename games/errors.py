"""The error that the command line shows as one line, with no traceback."""


class UsageError(Exception):
    """A user's mistake, or something missing on their machine."""

    status = 1


class NoWindowError(UsageError):
    """There is no display, or no OpenGL 3.3. It has its own exit status, for scripts."""

    status = 3

    def __init__(self, cause: Exception) -> None:
        super().__init__(
            f"cannot open a window ({cause}); `backcourt sim` and `backcourt serve` need none"
        )
