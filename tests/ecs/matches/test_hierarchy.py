"""Parents and children, and prefabs."""

import numpy as np
import pytest

from ecs import (
    ChildOf,
    EcsError,
    Entity,
    EntityError,
    FieldError,
    Member,
    OneMatch,
    Prefab,
    Schedule,
    World,
    rule,
    system,
)
from tests.ecs.tiny import Frozen, Health, Position, Target

LEAF = Prefab(Health(points=1))
TREE = Prefab(Position(), children=[LEAF.but(children=[LEAF.but(Health(points=3))]), LEAF])


def test_a_variant_replaces_and_adds_components_and_leaves_its_base_alone():
    world = World()
    ids = LEAF.but(Health(points=[5, 6]), Frozen()).spawn(world, 2)
    plain = world.spawn(*LEAF)
    assert world.get([*ids, plain], Health).points.tolist() == [5, 6, 1]
    assert world.has([*ids, plain], Frozen).tolist() == [True, True, False]


@pytest.mark.parametrize("in_matches", [False, True])
def test_a_queued_prefab_comes_out_as_a_spawned_one_does(in_matches):
    spawned, queued = World(), World()
    homes = [each.matches.open([1, 2])[[1, 0, 1]] for each in (spawned, queued)]
    match = homes[0] if in_matches else None
    for _ in range(2):
        roots = TREE.spawn(spawned, 3, match=match)
        TREE.queue(queued, 3, match=match)
    queued.restore(queued.snapshot())
    queued.flush()
    assert queued.checksum() == spawned.checksum()
    for root in roots:
        assert queued.get(queued.hierarchy.descendants(root), Health).points.tolist() == [1, 1, 3]


@pytest.mark.parametrize("closed", [1, 2])
def test_a_queued_prefab_passes_over_a_match_that_has_closed(closed):
    world = World()
    matches = world.matches.open([1, 2])
    TREE.queue(world, 2, match=matches)
    world.matches.close(matches[:closed])
    world.flush()
    world.validate()
    assert len(world) == 5 * (2 - closed)


@pytest.mark.parametrize("verb", ["spawn", "queue"])
@pytest.mark.parametrize("child", [Health(points=[1, 2, 3]), Target()])
def test_a_fault_in_a_child_leaves_no_parent_behind(verb, child):
    world = World()
    match, before = world.matches.open(1), world.checksum()
    with pytest.raises(EcsError):
        getattr(TREE.but(children=[Prefab(child)]), verb)(world, 2, match=match)
    assert world.checksum() == before


def test_no_prefabs_are_none():
    world = World()
    TREE.queue(world, 0)
    assert len(TREE.spawn(world, 0)) == len(world.commands) == len(world) == 0


@pytest.mark.parametrize(
    "make",
    [
        lambda: Prefab(Health),
        lambda: Prefab(Health(), Health()),
        lambda: Prefab(children=[Health()]),
        lambda: Prefab(children=[Prefab(ChildOf())]),
    ],
)
def test_a_malformed_prefab_is_refused_at_once(make):
    with pytest.raises(EcsError):
        make()


def test_links_that_a_rule_rewrites_are_followed():
    world = World()
    first, second, child = world.spawn_batch(3)
    world.hierarchy.attach(child, first)
    assert world.hierarchy.parents(child) == first
    for (link,) in world.query(ChildOf):
        link.parent = second
    assert world.hierarchy.children(second).tolist() == [child]
    world.despawn(first)
    assert world.alive(child)


def test_a_written_cycle_has_no_level_and_is_despawned_whole():
    world = World()
    ids = world.spawn_batch(4)
    world.add(ids, ChildOf(parent=ids[[1, 2, 0, 0]]))
    assert world.hierarchy.levels() == []
    world.despawn(ids[1])
    world.validate()
    assert len(world) == 0


def test_a_written_link_never_reaches_into_another_match():
    world = World()
    matches = world.matches.open([1, 2])
    strays = [
        world.spawn(ChildOf(parent=2**32), match=matches[0]),
        world.spawn(ChildOf(parent=-(2**32)), match=matches[1]),
        world.spawn(ChildOf(parent=matches[0])),
        world.spawn(ChildOf()),
    ]
    assert world.hierarchy.parents(strays).tolist() == [0, 0, 0, 0]


def test_scenery_can_be_a_parent_in_every_match():
    world = World()
    (post,) = world.matches.add_scenery(1, Position())
    matches = world.matches.open([1, 2])
    children = [*world.spawn_batch(2, match=matches), world.spawn()]
    world.hierarchy.attach(children, post)
    assert world.hierarchy.parents(children).tolist() == [post] * 3
    world.matches.close(matches[0])
    assert world.alive(children).tolist() == [False, True, True]


def test_a_long_chain_is_attached_in_one_call_and_cannot_be_closed_into_a_ring():
    world = World()
    ids = world.spawn_batch(300)
    world.hierarchy.attach(ids[1:], ids[:-1])
    with pytest.raises(EntityError, match="cycle"):
        world.hierarchy.attach(ids[0], ids[-1])
    assert world.hierarchy.descendants([ids[0], ids[0]]).tolist() == ids[1:].tolist()


def test_attaching_is_checked():
    world = World()
    match = world.matches.open(1)
    ids, before = world.spawn_batch(3, match=match), world.checksum()
    for children, parents in [(match, ids[0]), (ids[0], ids[1:]), (ids[0], 99), (ids[0], ids[0])]:
        with pytest.raises(EntityError):
            world.hierarchy.attach(children, parents)
    assert world.checksum() == before
    with pytest.raises(EcsError, match="writes ChildOf"):
        Schedule(system()(lambda world: world.hierarchy.attach(ids[0], ids[1]))).run(world)


def test_the_components_of_an_entity_are_read_only_copies():
    world = World()
    entity = world.spawn(Position(xyz=(1, 2, 3)), Frozen())
    own, frozen, at = world.components(entity)
    assert (type(own), own.id, type(frozen), at.xyz.tolist()) == (Entity, entity, Frozen, [1, 2, 3])
    with pytest.raises(FieldError):
        at.xyz = (0, 0, 0)
    with pytest.raises(EcsError, match="one id"):
        world.components([entity])


@rule
def bear_in_a_rule(match: OneMatch) -> None:
    match.spawn(Frozen(), ChildOf(parent=1))


@pytest.mark.parametrize("order", [1, -1], ids=["parent goes first", "child comes first"])
@pytest.mark.parametrize("how", ["spawn", "add", "in a rule"])
def test_a_child_queued_for_a_parent_that_goes_in_that_tick_goes_too(how, order):
    world = World()
    match = world.matches.open(0)
    parent = world.spawn(Health(), match=match)
    loner = world.spawn(Position(), match=match)
    link = ChildOf(parent=world.get(parent, Member).serial)
    assert link.parent == 1

    @system()
    def despawn(world):
        world.commands.despawn(parent)

    @system(writes=[ChildOf])
    def bear(world):
        if how == "spawn":
            world.commands.spawn(Frozen(), link, match=match)
        else:
            world.commands.add(loner, link)

    Schedule(*[despawn, bear_in_a_rule if how == "in a rule" else bear][::order]).run(world)
    assert len(world) == (1 if how == "add" else 2)
    assert not list(world.query(ChildOf))
    world.validate()


@pytest.mark.parametrize("in_matches", [False, True])
@pytest.mark.parametrize("doomed", [1, 3, 400])
def test_a_despawn_finds_the_same_descendants_by_scanning_as_by_hashing(in_matches, doomed):
    """A few despawns among many children scan for theirs, and many despawns build a hash."""
    world = World()
    homes = world.matches.open(np.arange(8)).repeat(250) if in_matches else None
    family = Prefab(children=[Prefab(children=[Prefab()])])
    roots = family.spawn(world, 2000, match=homes)
    chosen, before = np.random.default_rng(0).permutation(2000)[:doomed], len(world)
    below = world.hierarchy.descendants(roots[chosen])
    for each in chosen:  # Its new child lies beyond the table's sorted rows when it is despawned.
        root, match = roots[each], homes[each] if in_matches else None
        name = world.get(root, Member).serial if in_matches else root
        world.commands.spawn(ChildOf(parent=name), match=match)
        world.commands.despawn(root)
    world.flush()
    world.validate()
    assert not world.alive(below).any()
    assert len(world) == before - 3 * doomed


def test_the_index_of_families_outlasts_a_change_to_other_tables_but_not_to_its_own():
    world = World()
    match = world.matches.open(1)
    (root,) = Prefab(Position(), children=[LEAF]).spawn(world, match=match)
    ((children, _),) = world.hierarchy.levels()
    world.despawn(world.spawn(Frozen(), match=match))
    world.restore(world.snapshot())
    assert world.hierarchy.levels()[0][0] is children

    coming = world.get(root, Member).serial + 4
    early = world.spawn(ChildOf(parent=coming), match=match)
    assert world.hierarchy.parents(early) == 0
    saved, late = world.snapshot(), world.spawn(Frozen(), match=match)
    assert world.hierarchy.parents(early) == late
    world.restore(saved)
    assert world.hierarchy.parents(early) == 0


@pytest.mark.parametrize("length", [1, 2, 3, 4, 7, 8, 9, 64, 65])
def test_a_chain_of_any_length_may_be_attached_at_once_but_not_closed(length):
    world = World()
    ids = world.spawn_batch(length + 1)
    world.hierarchy.attach(ids[1:], ids[:-1])
    with pytest.raises(EntityError, match="cycle"):
        world.hierarchy.attach(ids[0], ids[-1])
