"""The short cuts, for one entity and for consecutive ones, leave what the general path does."""

import random

import numpy as np
import pytest

from ecs import EcsError, Entity, Member, World
from ecs.internal import fields_of
from tests.ecs.tiny import Frozen, Health, Padded, Position, Target

KINDS = (Frozen, Health, Padded, Position, Target)


def value(kind, number):
    fields = {name: np.full(each.shape, number) for name, each in fields_of(kind).items()}
    return kind(**fields)


def outcome(action, *arguments):
    try:
        found = action(*arguments)
    except EcsError as error:
        return type(error), str(error)
    return found and {name: np.ravel(column).tolist() for name, column in vars(found).items()}


@pytest.mark.parametrize("seed", range(4))
def test_one_id_and_an_array_of_one_id_do_the_same(seed):
    luck, one, many = random.Random(seed), World(), World()
    for world in (one, many):
        ids = [0, -1, 10**9, *world.matches.add_scenery(1, Health()).tolist()]
        ids.append(world.spawn(Health(), match=world.matches.open(0)))
    for number in range(1500):
        verb = luck.choice(["spawn", "spawn", "add", "add", "remove", "set", "get", "despawn"])
        kinds = luck.choices([*KINDS * 5, Member], k=1 if verb == "get" else luck.randrange(3))
        given = kinds if verb in ("remove", "get") else [value(k, number % 200) for k in kinds]
        if verb == "spawn":
            if len(set(kinds) - {Member}) == len(kinds):
                ids.append(one.spawn(*given))
                assert many.spawn_batch(1, *given).tolist() == ids[-1:]
            continue
        entity = luck.choice(ids[:5] + ids[-20:])
        given = [] if verb == "despawn" else given
        short = outcome(getattr(one, verb), luck.choice([int, np.int64])(entity), *given)
        assert short == outcome(getattr(many, verb), [entity], *given)
        if number % 20 == 0:
            one.validate()
            assert one.checksum() == many.checksum()


def test_what_one_id_gets_is_a_read_only_copy():
    world = World()
    entity = world.spawn(Position(xyz=(1, 2, 3)), Health(points=4))
    at, health = world.get(entity, Position), world.get(entity, Health)
    world.set(entity, Position(), Health())
    assert (at.xyz.tolist(), health.points, type(health.points)) == ([1, 2, 3], 4, np.float32)
    with pytest.raises(ValueError, match="read-only"):
        at.xyz[0] = 0


@pytest.mark.parametrize(
    "chosen",
    [range(1500), range(700), range(300, 1100), range(900, 1500), [0, 2, 1, *range(3, 700)]],
    ids=["all", "first", "middle", "last", "almost consecutive"],
)
def test_long_runs_of_ids_keep_their_values(chosen):
    world, numbers = World(), np.arange(1500)
    ids = world.spawn_batch(1500, Health(points=numbers), Position(xyz=(1, 2, 3)))
    world.add(ids[chosen], Padded(small=7, large=numbers[chosen]), Target(entity=5))
    world.validate()
    assert world.get(ids[chosen], Padded).large.tolist() == list(chosen)
    assert (world.get(ids[chosen], Target).entity == 5).all()
    world.remove(ids[chosen], Padded)
    assert np.array_equal(world.get(ids, Health).points, numbers)
    assert (world.get(ids, Position).xyz == (1, 2, 3)).all()
    world.despawn(ids[chosen])
    world.validate()
    assert world.query(Entity).count() == 1500 - len(chosen)
    with pytest.raises(EcsError, match="despawned"):
        world.get(ids, Health)
    with pytest.raises(EcsError, match="never given out"):
        world.get(ids + 1500, Health)
