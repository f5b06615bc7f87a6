from render import Cue
from render.audio.cues import CueDeduplicator

BOUNCE, BASKET = Cue("bounce"), Cue("basket", 1, certain=True)


def play(gate, first, last, cues, confirmed):
    for tick in range(first, last + 1):
        gate.note(tick, cues.get(tick, []))
    return gate.due(last, confirmed)


def test_a_cue_plays_once_however_often_its_tick_is_resimulated():
    gate = CueDeduplicator()
    heard = [play(gate, max(now - 7, 1), now, {10: [BOUNCE]}, now - 8) for now in range(1, 40)]
    assert [now for now, cues in enumerate(heard, 1) if cues] == [10]


def test_a_cue_that_a_rollback_moves_is_not_played_again():
    gate = CueDeduplicator()
    assert play(gate, 1, 10, {10: [BOUNCE]}, 2) == [BOUNCE]
    assert play(gate, 3, 11, {}, 3) == []
    assert play(gate, 4, 16, {15: [Cue("bounce", amount=2)]}, 8) == []
    assert play(gate, 17, 40, {}, 32) == []


def test_two_like_cues_close_together_both_play():
    gate, cues = CueDeduplicator(), {10: [BOUNCE], 12: [BOUNCE], 15: [BOUNCE]}
    heard = [play(gate, max(now - 2, 1), now, cues, now - 3) for now in range(1, 30)]
    assert [now for now, cues in enumerate(heard, 1) if cues] == [10, 12, 15]


def test_a_basket_waits_for_its_tick_to_be_confirmed():
    gate = CueDeduplicator()
    assert play(gate, 1, 12, {10: [BASKET]}, 9) == []
    assert gate.due(13, 10) == [BASKET]
    assert gate.due(14, 11) == []


def test_a_basket_that_was_only_predicted_is_never_celebrated():
    gate = CueDeduplicator()
    play(gate, 1, 12, {10: [BASKET]}, 5)
    assert play(gate, 6, 13, {}, 13) == []


def test_catching_up_after_a_stall_plays_no_old_cues():
    assert play(CueDeduplicator(), 1, 200, {5: [BOUNCE], 195: [BASKET]}, 198) == [BASKET]
