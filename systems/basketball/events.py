"""What the systems report, for views to show and sound."""

from ecs import F32, I8, U8, Bool, Event


class PlayerEvent(Event):
    player: I8


class Jumped(PlayerEvent): ...


class Passed(PlayerEvent): ...


class Swiped(PlayerEvent): ...


class Stole(PlayerEvent): ...


class Caught(PlayerEvent):
    rebound: Bool
    interception: Bool


class Shot(PlayerEvent):
    chance: F32
    kind: U8
    perfect: Bool
    """Whether the shot left at the top of a jump, in a style that rewards such timing."""


class Basket(PlayerEvent):
    points: U8
    kind: U8


class Bounced(Event):
    """The ball met the floor. `speed` is per tick."""

    speed: F32


class Clanged(Event):
    """The ball met a rim or a backboard. `speed` is per tick."""

    speed: F32
    board: Bool


class Missed(Event):
    """A shot has come off the hoop, or fallen past it."""

    airball: Bool


class WentOut(Event): ...


class ClockRanOut(Event): ...


class Faked(PlayerEvent): ...


class Soared(PlayerEvent): ...


class Blocked(PlayerEvent):
    """A shot or a dunk was blocked. `player` is the blocker."""


class DunkFailed(PlayerEvent):
    """A contested slam came off the rim. `Clanged` and `Missed` are sent too."""


class Lunged(PlayerEvent):
    """A defender began to wind up a shove."""


class Shoved(PlayerEvent):
    """A shove has landed, and was not slipped. `target` is NOBODY if it met only air."""

    target: I8
    floored: Bool


class Spun(PlayerEvent):
    """The holder began a spin."""


class Slipped(PlayerEvent):
    """A spinning holder slipped a shove, and the shover is down."""

    shover: I8


class GotHot(PlayerEvent): ...


class CooledOff(PlayerEvent): ...


class TippedOff(Event): ...
