"""The error that the command line shows as one line, with no traceback."""


class UsageError(Exception):
    """A user's mistake, or something missing on their machine."""
