"""The error that the command line shows as one line, with no traceback."""

from net.stored import application_name


class UsageError(Exception):
    """A user's mistake, or something missing on their machine."""

    status = 1


class NoWindowError(UsageError):
    """There is no display, or no OpenGL 3.3. It has its own exit status, for scripts."""

    status = 3

    def __init__(self, cause: Exception) -> None:
        name = application_name()
        super().__init__(
            f"cannot open a window ({cause}); `{name} sim` and `{name} serve` need none"
        )
