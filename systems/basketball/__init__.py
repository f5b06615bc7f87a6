"""Basketball as rules. Each takes a *tuning*: a frozen dataclass of numbers from the game.

A match has one ball, `match.single(Ball)`, and four players, `match.player(who, Player)`. Players 0
and 1 are team 0, which attacks the right-hand hoop, and 2 and 3 are team 1. Horizontal velocity is
per second and vertical velocity per tick. z is a body's underside.

One roll decides a shot as it leaves the hand: a *make* will score, and a *miss* will not. A *swipe*
is an attempt to steal. A holder who jumps has *gathered* the ball, and on landing is *planted*. The
players' *marks* are their start positions, and the `Terms` are a match's settings. Among them is
its *style*: Classic, or Arcade, which adds the rules in `arcade`. With teams of one, players 1 and
3 are *benched*.
"""

__all__: list[str] = []
