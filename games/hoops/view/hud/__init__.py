"""What is written over the venue: the score, the players' tags, and the holder's chance."""

__all__: list[str] = []
