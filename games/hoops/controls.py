"""What a seat can press, which player the seat moves, and how its input reaches that player."""

from ecs import I8, PERSON, U8, Input, OneMatch, held, one_shot, rule
from games.hoops.characters import Pick, become, deal
from games.hoops.constants import AIM_STEPS, COURT, STICK_STEPS, SWITCH_TICKS
from systems import Position
from systems.basketball.components import (
    COUNTDOWN,
    LINE_UPS,
    LOOSE,
    MATE,
    OTHER_TEAM,
    OVER,
    PAUSE,
    RIVALS,
    TEAM,
    Ball,
    Intent,
    Player,
    Scoreboard,
    Tally,
    Terms,
    counts,
)
from systems.basketball.plane import hypot

MOST_POINTS = 3


class HoopsInput(Input):
    move_x: I8 = held(-STICK_STEPS, STICK_STEPS)
    move_y: I8 = held(-STICK_STEPS, STICK_STEPS)
    aim_x: I8 = held(-AIM_STEPS, AIM_STEPS)
    aim_y: I8 = held(-AIM_STEPS, AIM_STEPS)
    jump: U8 = one_shot()
    shoot: U8 = one_shot()
    throw: U8 = one_shot()
    switch: U8 = one_shot()
    turbo: U8 = held(0, 1)
    fake: U8 = one_shot()

    def unmirror(self, match: OneMatch, seat: int) -> None:
        """Flip x for a seat of the second team, since every seat observes itself attacking +x."""
        for who in LINE_UPS[1]:
            if match.player(who, Player).seat == seat:
                self.move_x, self.aim_x = -self.move_x, -self.aim_x


@rule
def read_controls(match: OneMatch, player: Player, intent: Intent) -> None:
    """Hand a seat's input to its player. A diagonal is no stronger than a straight push."""
    if player.benched:
        return
    controls = match.player(player.seat, HoopsInput)
    full = max(hypot(controls.move_x, controls.move_y), STICK_STEPS)
    intent.move_x, intent.move_y = controls.move_x / full, controls.move_y / full
    intent.aim_x, intent.aim_y, intent.stamp = controls.aim_x, controls.aim_y, controls.stamp
    intent.jump, intent.shoot, intent.throw = controls.jump, controls.shoot, controls.throw
    intent.turbo, intent.fake = controls.turbo, controls.fake
    if controls.switch:  # A second press cancels the request to switch.
        player.switch_wait = SWITCH_TICKS if player.switch_wait == 0 else 0


def player_at(match: OneMatch, seat: int) -> int:
    who = 0
    while match.player(who, Player).seat != seat:
        who += 1
    return who


@rule
def pick_characters(match: OneMatch) -> None:
    """A pick counts as a seat is taken, or between matches: nobody changes to suit a play.

    The bots that start a match are dealt characters, which they may then pick over.
    """
    if match.tick == 0:
        for number, (player,) in zip(deal(match), match.query(Player), strict=False):
            if _is_bot(match, player):
                become(match, player, number)
    for pick in match.events(Pick):
        player, board = match.player(player_at(match, pick.seat), Player), match.single(Scoreboard)
        arrives = match.player(pick.seat, HoopsInput).occupant != player.occupant
        if arrives or board.phase == OVER or (sum(board.score) == 0 and _is_dead_ball(match)):
            become(match, player, pick.character)
            if not _is_bot(match, player):
                _give_way(match)


def _give_way(match: OneMatch) -> None:
    """Deal another character to each bot who shares one, unless the bot is picking its own."""
    picked = {pick.seat: pick.character for pick in match.events(Pick)}
    for (bot,) in match.query(Player):
        taken = [*picked.values()]
        taken += [other.character for (other,) in match.query(Player) if other.seat != bot.seat]
        if _is_bot(match, bot) and bot.seat not in picked and bot.character in taken:
            become(match, bot, next(number for number in deal(match) if number not in taken))


def _is_bot(match: OneMatch, player: Player) -> bool:
    """Go by the seat's input, since `Player.occupant` is a tick old until `seat_newcomers`."""
    return match.player(player.seat, HoopsInput).occupant < PERSON


@rule
def seat_newcomers(match: OneMatch, player: Player, tally: Tally) -> None:
    """A person who takes a player over starts afresh. One who only reconnects does not."""
    occupant = match.player(player.seat, HoopsInput).occupant
    if occupant != player.occupant:
        player.switch_wait = 0
        if occupant >= PERSON and occupant != player.last_person:
            _start_afresh(player, tally)
    player.occupant = occupant
    if occupant >= PERSON:
        player.last_person = occupant


def _start_afresh(player: Player, tally: Tally) -> None:
    player.inherited, player.streak = counts(tally), 0


@rule
def switch_teams(match: OneMatch) -> None:
    """Swap a person who has asked to switch with a bot of the other team, at a dead ball."""
    for who, (player,) in enumerate(match.query(Player)):
        if player.switch_wait > 1:
            player.switch_wait -= 1
        elif player.switch_wait == 1 and _is_dead_ball(match) and not _could_win_by_it(match, who):
            player.switch_wait = 0
            if player.occupant >= PERSON:
                _swap_with_a_bot(match, who, RIVALS[who])


@rule
def take_the_court(match: OneMatch) -> None:
    """At a dead ball, a benched person swaps with a bot who plays: their own team's if possible."""
    for who, (player,) in enumerate(match.query(Player)):
        if player.benched and player.occupant >= PERSON and _is_dead_ball(match):
            _swap_with_a_bot(match, who, (MATE[who], RIVALS[who][0]))


def _is_dead_ball(match: OneMatch) -> bool:
    """Tell whether play is stopped, or the ball lies untouched at centre."""
    ball, at = match.single(Ball, Position)
    untouched = ball.state == LOOSE and at.xyz[0] == COURT.centre and at.xyz[1] == 0
    return untouched or match.single(Scoreboard).phase in (PAUSE, COUNTDOWN)


def _could_win_by_it(match: OneMatch, who: int) -> bool:
    """Tell whether the other team has won, or leads and needs only one more basket."""
    terms, board = match.single(Terms, Scoreboard)
    ours, theirs = board.score[TEAM[who]], board.score[OTHER_TEAM[TEAM[who]]]
    return board.phase == OVER or (theirs > ours and theirs + MOST_POINTS >= terms.winning_score)


def _swap_with_a_bot(match: OneMatch, who: int, candidates: tuple[int, int]) -> None:
    """Have a player's seat and character change places with the first bot that is on the court."""
    player, tally = match.player(who, Player, Tally)
    for each in candidates:
        other, others_tally = match.player(each, Player, Tally)
        if other.occupant < PERSON and not other.benched:
            player.seat, other.seat = other.seat, player.seat
            player.occupant, other.occupant = other.occupant, player.occupant
            player.last_person, other.last_person = other.last_person, player.last_person
            character = player.character
            become(match, player, other.character)
            become(match, other, character)
            _start_afresh(player, tally)
            _start_afresh(other, others_tally)
            return
