"""What a player of Hoops sees and hears: the characters, the court, the cues and the crowd."""

from itertools import combinations

import numpy as np
import pytest

from games.hoops import HOOPS
from games.hoops.bots.ladder import LADDER
from games.hoops.characters import CHARACTERS, NUMBERS
from games.hoops.constants import COURT
from systems.basketball.components import MAKE, MISS, Player
from tests.games.app.test_modes import path  # noqa: F401
from tests.games.hoops.conftest import HOOP, sprint_to

pytestmark = pytest.mark.usefixtures("display")


@pytest.mark.usefixtures("path")
def test_a_character_is_picked_by_keys_or_a_click_for_a_match_of_one_against_one(desk, window):
    from games.app.local.together import DropInMatch
    from games.hoops.view.line_ups import CARD_HEIGHT, CARD_WIDTH, CARDS

    match = DropInMatch(window, HOOPS, {0: None}, 1)
    match.open()
    desk.tap("Left")
    assert window.screens[-1].items()[0].value == "Nova"
    left, top = CARDS[NUMBERS["Tank"]]
    desk.point(left / 2 + 40, top / 2 + 40)
    desk.click()
    picture = desk.picture().astype(int)
    figures = [
        picture[y // 2 + 4 : (y + CARD_HEIGHT // 2) // 2, x // 2 + 4 : (x + CARD_WIDTH) // 2 - 4]
        for x, y in CARDS
    ]
    assert min((abs(a - b).max(axis=2) > 60).sum() for a, b in combinations(figures, 2)) > 200
    desk.tap("Up", "Right", "Down", "Return")
    (player,) = match.world.grid(Player)
    assert CHARACTERS[player.character[0, 0]].name == "Tank"
    assert match.presenter.view.sides(match.world) == [[0], [2]]
    assert len(match.presenter.summary(match.world, match.names).rows) == 2


def test_each_team_of_the_ladder_has_colours_a_floor_and_a_crest_of_its_own():
    from games.hoops.view.teams import LADDER_TEAMS, TIDES
    from games.hoops.view.venue.crests import CRESTS

    teams = [*LADDER_TEAMS, TIDES]
    assert [team.name for team in LADDER_TEAMS] == [rung.team for rung in LADDER]
    assert len({t.color for t in teams}) == len({t.floor for t in teams}) == len(teams)
    assert CRESTS.keys() == {team.name for team in teams}


def test_the_painted_baseline_is_where_play_ends_behind_the_backboard():
    from games.hoops.view.venue.arena import baseline

    for y in (-100, 0, 100):
        end = COURT.centre + baseline(y)
        assert (COURT.on_floor(end - 0.1, y), COURT.on_floor(end + 0.1, y)) == (True, False)
        assert end > HOOP + COURT.board_setback + COURT.board_thickness


def cues_of(g, ticks, **first):
    view, names = HOOPS.view(), []
    for tick in range(ticks):
        g.step(**({} if tick else first))
        names += [cue.name for cue in view.cues(g.world) if cue.name != "bounce"]
    return names


@pytest.mark.parametrize(
    ("luck", "spins", "last"), [(0, 0, "floored"), (0.999, 0, "stood firm"), (0, 1, "slip")]
)
def test_each_outcome_of_a_shove_has_its_cue(court, luck, spins, last):
    g = court()
    g.place(2, g.feet[0, 0, 0] + 12, 0)
    assert cues_of(g, 1, seat=2, turbo=1, shoot=1) == ["lunge"]
    g.player.luck[0, 2] = luck
    assert last in cues_of(g, 12, turbo=spins, fake=spins)


def test_a_failed_dunk_is_neither_a_slam_nor_a_plain_miss(court):
    g = court()
    g.place(2, HOOP - 4, 6)
    sprint_to(g, HOOP - 60)
    g.step(move_x=8, turbo=1, jump=1)
    g.player.luck[0, 0] = 0.999
    names = cues_of(g, 30)
    assert {"failed dunk", "slam", "miss", "swish"} & {*names} == {"failed dunk"}


def test_the_crowd_rises_with_the_play_and_gives_no_shot_away(court):
    from games.hoops.view.venue import crowd_sounds, music

    view, far, g = HOOPS.view(), court(x=150), court()

    def roar(gym):
        return view.ambience(gym.world)[crowd_sounds.roar]

    held, in_flight = roar(g), set()
    for g.ball.state[0] in (MAKE, MISS):
        in_flight.add(roar(g))
    assert len(in_flight) == 1
    assert roar(far) < held < in_flight.pop()
    for score, tune, claps in ((7, music.groove, False), (8, music.match_point, True)):
        far.board.score[0, 1] = score
        assert view.soundtrack(far.world) is tune
        assert view.ambience(far.world)[crowd_sounds.clapping] == claps


def test_the_loops_leave_room_for_the_play_and_join_without_a_click():
    from games.hoops.view.venue import crowd_sounds, music

    for loop in (music.groove, music.match_point, crowd_sounds.murmur, crowd_sounds.roar):
        samples = loop()
        assert 0.1 < abs(samples).max() <= 0.51
        assert abs(samples[0] - samples[-1]).max() < abs(np.diff(samples, axis=0)).max() / 2
