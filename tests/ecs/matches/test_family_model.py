"""Random families, edits, ticks and restores, against a model of dictionaries."""

from copy import deepcopy

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from ecs import (
    ChildOf,
    Entity,
    EntityError,
    Member,
    Prefab,
    Schedule,
    World,
    added,
    changed,
    system,
)
from tests.ecs.tiny import Frozen, Health

picks = st.integers(0, 40)
homes = st.integers(-1, 1)
points = st.integers(0, 2)
populated = precondition(lambda self: self.model.home)


class Model:
    def __init__(self):
        self.home, self.parent, self.points, self.serial = {}, {}, {}, {}
        self.seen = {}  # What the watcher last saw: (match row, serial, points), by id.

    def line(self, entity):
        return [entity, *self.line(self.parent[entity])] if entity else []


class Families(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.world, self.model, self.saved = World(), Model(), []
        self.matches = self.world.matches.open([0, 1]).tolist()

    def choose(self, pick):
        return list(self.model.home)[pick % len(self.model.home)]

    @initialize()
    def start(self):
        for home in (-1, 0, 1):
            self.spawn(home, 1)

    @rule(home=homes, value=points)
    def spawn(self, home, value):
        one, model = Prefab(Health(points=value)), self.model
        prefab = one.but(children=[one.but(children=[one])])
        (root,) = prefab.spawn(self.world, match=self.matches[home] if home >= 0 else None)
        line = [int(root), *self.world.hierarchy.descendants(root).tolist()]
        for entity, parent in zip(line, [0, *line[:2]], strict=True):
            model.home[entity], model.parent[entity], model.points[entity] = home, parent, value
            model.serial[entity] = self.world.get(entity, Member).serial if home >= 0 else entity

    @populated
    @rule(child=picks, parent=picks)
    def attach(self, child, parent):
        child, parent, model = self.choose(child), self.choose(parent), self.model
        if model.home[child] == model.home[parent] and child not in model.line(parent):
            self.world.hierarchy.attach(child, parent)
            model.parent[child] = parent
        else:
            with pytest.raises(EntityError, match=r"same match|cycle"):
                self.world.hierarchy.attach(child, parent)

    @populated
    @rule(pick=picks)
    def detach(self, pick):
        self.world.commands.remove(self.choose(pick), ChildOf)
        self.world.flush()
        self.model.parent[self.choose(pick)] = 0

    @populated
    @rule(chosen=st.lists(picks, max_size=3), queued=st.booleans())
    def despawn(self, chosen, queued):
        ids, model = set(map(self.choose, chosen)), self.model
        (self.world.commands if queued else self.world).despawn(list(ids))
        self.world.flush()
        for entity in [each for each in model.home if ids.intersection(model.line(each))]:
            del model.home[entity], model.parent[entity]
            model.points.pop(entity, None)

    @populated
    @rule(pick=picks, value=st.none() | points, freeze=st.booleans())
    def edit(self, pick, value, freeze):
        entity = self.choose(pick)
        if value is not None:
            self.world.add(entity, Health(points=value), *[Frozen()] * freeze)
            self.model.points[entity] = value
        elif self.model.points.pop(entity, None) is not None:
            self.world.remove(entity, Health)

    @rule(on=st.none() | st.tuples(st.booleans(), st.booleans()))
    def tick(self, on):
        model, told = self.model, {"added": set(), "changed": set(), "removed": set()}

        @system(watches=[Health])
        def watch(world):
            for entity, new, different in world.query(Entity, added(Health), changed(Health)):
                told["added"].update(entity.id[new].tolist())
                told["changed"].update(entity.id[different].tolist())
            lost = world.removed(Health)
            told["removed"].update(zip(lost.match, lost.serial, lost.last.points, strict=True))

        Schedule(watch.when(lambda world: on) if on else watch).run(self.world)
        now = {id_: (model.home[id_], model.serial[id_], p) for id_, p in model.points.items()}
        if on != (False, False):
            assert told["added"] == now.keys() - model.seen.keys()
            assert told["changed"] == {id_ for id_ in now if now[id_] != model.seen.get(id_)}
            assert told["removed"] == {was for id_, was in model.seen.items() if id_ not in now}
        ran = [*on, False] if on else [True] * 3
        model.seen = {id_: was for id_, was in model.seen.items() if not ran[was[0]]}
        model.seen |= {id_: state for id_, state in now.items() if ran[state[0]]}

    @rule()
    def snapshot(self):
        self.saved.append((self.world.snapshot(), deepcopy(self.model)))

    @precondition(lambda self: self.saved)
    @rule(pick=picks)
    def restore(self, pick):
        snapshot, model = self.saved[pick % len(self.saved)]
        self.world.restore(snapshot)
        self.model = deepcopy(model)

    @invariant()
    def the_families_agree(self):
        self.world.validate()
        model, hierarchy = self.model, self.world.hierarchy
        assert len(self.world) == len(model.home) + len(self.matches)
        assert hierarchy.parents(list(model.parent)).tolist() == list(model.parent.values())
        depths = {id_: n for n, (ids, _) in enumerate(hierarchy.levels(), 2) for id_ in ids}
        assert depths == {id_: len(model.line(id_)) for id_ in model.home if model.parent[id_]}
        for entity in list(model.home)[:3]:
            children = [id_ for id_, parent in model.parent.items() if parent == entity]
            assert hierarchy.children(entity).tolist() == sorted(children, key=model.serial.get)


TestFamilies = Families.TestCase
TestFamilies.settings = settings(
    max_examples=60, stateful_step_count=30, derandomize=True, database=None, deadline=None
)
