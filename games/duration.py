"""Lengths of play as text, for the window and the terminal."""


def format_duration(seconds: float) -> str:
    return f"{int(seconds) // 60}:{int(seconds) % 60:02}"
