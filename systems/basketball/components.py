"""All the state of a basketball match."""

from enum import IntEnum, IntFlag
from typing import Annotated

from ecs import F32, I8, I16, U8, U16, U32, Bool, Component, OneMatch, Vec3, default

NOBODY = -1
PLAYERS = (0, 1, 2, 3)
LINE_UPS = ((0, 1), (2, 3))
"""The players of each team."""

# By player: their team, their teammate and their opponents.
TEAM = (0, 0, 1, 1)
MATE = (1, 0, 3, 2)
RIVALS = ((2, 3), (2, 3), (0, 1), (0, 1))

# By team: the other team, and the sign of the x toward which it attacks.
OTHER_TEAM = (1, 0)
FORWARD = (1, -1)

# What the ball is doing. A PASS or a REBOUND can be caught in the air.
HELD, MAKE, LOOSE, MISS, PASS, REBOUND, LOB = range(7)
SOLID = (LOOSE, MISS, PASS, REBOUND)

# The phases of a match.
PLAY, PAUSE, OVER, COUNTDOWN = range(4)

# The styles of play, and the kinds of shot.
CLASSIC, ARCADE = range(2)
SET_SHOT, JUMP_SHOT, DUNK, ALLEY_OOP = range(4)

# The ways to score: a two and a three are shots that take an arc.
WAYS = ("twos", "threes", "dunks", "alley-oops")
BY_TWO, BY_THREE, BY_DUNK, BY_ALLEY_OOP = range(len(WAYS))

CERTAIN = 100
"""The chance of a shot that always scores."""
HOT_STREAK = 3
EXPECTED_HABIT = (0.6, 1.5)
"""The habits from which a play is expected at all, and fully."""
COUNTED = ("points", "shots", "made", "threes", "dunks", "rebounds", "steals", "blocks", "passes")
"""What a line of the box score counts, in the order of `counts`."""


def one_more(count: int) -> int:
    """Add 1 to a U16 count, up to its limit: a match may go on for ever, and must not fail."""
    return min(count + 1, 65_535)


def way_of(kind: int, points: int) -> int:
    """Return which of the `WAYS` a basket was scored in, given its kind of shot."""
    if kind in (SET_SHOT, JUMP_SHOT):
        return BY_THREE if points == 3 else BY_TWO
    return BY_DUNK if kind == DUNK else BY_ALLEY_OOP


class Action(IntFlag):
    """What a press can mean."""

    NONE = 0
    JUMP = 1
    SOAR = 2
    SHOOT = 4
    PASS = 8
    LOB = 16
    FAKE = 32
    SLIP = 64
    SWIPE = 128
    SHOVE = 256
    CALL = 512


class DunkStyle(IntEnum):
    """How a dunk looks. Those up to SPIN are in the order of their difficulty."""

    ONE_HAND = 0
    TOMAHAWK = 1
    WINDMILL = 2
    SPIN = 3
    TWO_HANDS = 4
    REVERSE = 5


class Channel(IntFlag):
    PLAYER = 1
    BALL = 2
    HOOP = 4


class Player(Component):
    seat: U8
    """The seat whose input moves this player."""
    occupant: U32
    last_person: U32
    """The latest occupant who was no bot."""
    inherited: Annotated[U16, len(COUNTED)]
    """The `counts` from before the present occupant took over, which their box score leaves out."""
    swipe_wait: U8
    switch_wait: U8
    """Ticks until a switch of team. It stays at 1 while the switch waits for a dead ball."""
    calling: U8
    """Ticks left of a call for the ball, which a bot teammate answers."""
    planted: Bool
    """Landed with the ball after a jump, and so unable to move."""
    pace: F32 = default(1)
    """Multiplies the player's running speed."""
    turbo: F32 = default(1)
    """The share of the turbo bar that is left."""
    soaring: U8
    """Ticks until a soaring player reaches the rim, or 0 for one who is not soaring."""
    faking: U8
    """Ticks left of a pump fake."""
    off_balance: U8
    """Ticks until the player can jump again, and run at full speed."""
    streak: U16
    """The player's baskets since their streak last ended."""
    dunk_style: U8
    """The `DunkStyle` of the player's latest soar."""
    shoving: U8
    """Ticks until the player's shove lands."""
    slipping: U8
    """Ticks left of a spin."""
    down: U8
    """Ticks until a floored player is up again."""
    luck: F32
    """The roll for the player's shove or slam. It is made ticks ahead, so that a client has the
    server's stamp by the time that the outcome shows."""
    room: F32
    """How far a defender was from a jump shot as it left the floor, or from the rim as a dunk or a
    lob set off. Closing in later takes nothing more from its chance."""
    benched: Bool
    """Whether the player sits out a match of one against one."""
    character: U8
    """Which of the game's characters the player is."""
    speed: I8
    range: I8
    dunking: I8
    power: I8
    stealing: I8
    """Speed, range, dunking, power and stealing are *ratings*: points above average."""


def is_hot(player: Player) -> bool:
    return player.streak >= HOT_STREAK


class Intent(Component):
    """What a player asks for in this tick. `move` is at most 1 long; `aim` has any length."""

    move_x: F32
    move_y: F32
    aim_x: F32
    aim_y: F32
    jump: Bool
    shoot: Bool
    throw: Bool
    turbo: Bool
    fake: Bool
    stamp: U32
    action: U16
    """What the buttons mean in this tick, as `Action` flags."""


class Tally(Component):
    """What a player has done in this match, whoever moved them. A blocked shot is no shot."""

    points: U16
    shots: U16
    made: U16
    threes: U16
    passes: U16
    steals: U16
    rebounds: U16
    expected_made: F32
    dunks: U16
    """Dunks made, alley-oops included."""
    alley_oops: U16
    blocks: U16
    shoves: U16
    """Shoves that floored an opponent."""


def counts(t: Tally) -> tuple[int, int, int, int, int, int, int, int, int]:
    return t.points, t.shots, t.made, t.threes, t.dunks, t.rebounds, t.steals, t.blocks, t.passes


class Ball(Component):
    state: U8 = default(LOOSE)
    holder: I8 = default(NOBODY)
    thrower: I8 = default(NOBODY)
    """The player who last shot or passed the ball."""
    age: U16
    """Ticks since the ball was last caught or thrown."""
    worth: U8
    """The points of the shot in flight."""
    kind: U8
    """The kind of the shot in flight: SET_SHOT, JUMP_SHOT, DUNK or ALLEY_OOP."""
    fed: Bool
    """Whether the holder caught the ball from their teammate's pass."""
    dribbling: Bool
    gathered: Bool
    """The holder has jumped, which ends the dribble."""
    spin: F32
    came_from: Vec3
    """Where the ball was before this tick's move."""


class Scoreboard(Component):
    score: Annotated[U16, 2]
    phase: U8
    phase_left: U16
    """Ticks until play goes on, after a basket or a win, or in the countdown."""
    possession: I8 = default(NOBODY)
    """The team whose shot clock is running. During a pause, the team that will get the ball."""
    shot_clock: I16
    habits: Annotated[F32, (2, len(WAYS))]
    """By team and by way of scoring: the team's baskets, with the older ones fading."""


def expected(match: OneMatch, who: int, way: int) -> float:
    """Return how far the defence expects a player's team to score in a way, from 0 to 1."""
    habit: float = match.single(Scoreboard).habits[TEAM[who]][way]
    faint, plain = EXPECTED_HABIT
    return min(max((habit - faint) / (plain - faint), 0), 1)


class Terms(Component):
    """A match's settings: its style, the score that wins, the shot clock, and players a team."""

    style: U8 = default("arcade", names=("classic", "arcade"), formerly="classic")
    winning_score: U8 = default(11, within=(1, 99))
    shot_clock_seconds: U8 = default(14, within=(3, 120))
    team_size: U8 = default(2, within=(1, 2))


def style_of(match: OneMatch) -> int:
    return match.single(Terms).style


def is_arcade(match: OneMatch) -> bool:
    return style_of(match) == ARCADE
