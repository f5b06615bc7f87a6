"""Storage, `move` and `collide` give the released ids, events and checksums."""

from tests.release import churn


def test_seeded_changes_give_the_released_checksums(released, today):
    then, now = (each.python(churn.__file__, 6).splitlines() for each in (released, today))
    assert len(now) == 6
    assert now == then
