"""Random operations, snapshots and restores, with esper as the model of what should happen."""

import esper
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from ecs import Entity, EntityError, World, optional
from tests.ecs.tiny import Frozen, Health, Padded, Position

FIELDS = {Health: "points", Padded: "small", Position: "xyz", Frozen: None}
MODELS = {kind: type(kind.__name__, (int,), {}) for kind in FIELDS}
QUERIES = [((Health,), ()), ((Health, Position), (Frozen,)), ((Frozen, Padded), ())]

kind_lists = st.lists(st.sampled_from(list(FIELDS)), unique=True, max_size=3)
picks = st.lists(st.integers(0, 40), min_size=1, max_size=6)
verbs = st.sampled_from(["add", "add", "set", "remove", "despawn"])
numbers = st.integers(0, 200)


def value(kind, rows):
    """Make a component that holds one number for each row."""
    if kind is Position:
        return Position(xyz=[(n, n, n) for n in rows])
    return kind(**{FIELDS[kind]: rows}) if FIELDS[kind] else kind()


def model(kind, number):
    return MODELS[kind](number if FIELDS[kind] else 0)


def numbers_in(view, count):
    name = FIELDS[type(view)]
    return getattr(view, name).reshape(count, -1)[:, -1].tolist() if name else [0] * count


class AgainstEsper(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        esper.clear_database()
        self.world = World()
        self.queries = [self.world.query(Entity, *each, without=but) for each, but in QUERIES]
        self.twins = {}  # Every id given out, dead or alive, and its entity in esper.
        self.queued = []
        self.saved = []

    def living(self):
        return [ours for ours, twin in self.twins.items() if esper.entity_exists(twin)]

    def choose(self, picks, among):
        return list(dict.fromkeys(among[pick % len(among)] for pick in picks))

    def on_model(self, verb, ids, kinds, first):
        for number, twin in enumerate(map(self.twins.get, ids), first):
            if not esper.entity_exists(twin):
                continue
            if verb == "despawn":
                esper.delete_entity(twin, immediate=True)
                continue
            for kind in kinds:
                has = esper.has_component(twin, MODELS[kind])
                if verb == "remove" and has:
                    esper.remove_component(twin, MODELS[kind])
                elif verb == "add" or (verb == "set" and has):
                    esper.add_component(twin, model(kind, number))

    def on_ours(self, actor, verb, ids, kinds, first):
        values = [value(kind, range(first, first + len(ids))) for kind in kinds]
        arguments = {"despawn": [], "remove": kinds}.get(verb, values)
        getattr(actor, verb)(ids[0] if len(ids) == 1 else ids, *arguments)

    @rule(count=st.integers(1, 12), kinds=kind_lists, first=numbers)
    def spawn(self, count, kinds, first):
        rows = range(first, first + count)
        ids = self.world.spawn_batch(count, *(value(kind, rows) for kind in kinds))
        for ours, number in zip(ids.tolist(), rows, strict=True):
            assert ours > max(self.twins, default=0)
            self.twins[ours] = esper.create_entity(*(model(kind, number) for kind in kinds))

    @precondition(lambda self: self.twins)
    @rule(verb=verbs, picks=picks, kinds=kind_lists, first=numbers, careless=st.booleans())
    def change(self, verb, picks, kinds, first, careless):
        living = self.living()
        ids = self.choose(picks, living if living and not careless else list(self.twins))
        needed = [MODELS[kind] for kind in kinds] if verb in ("set", "remove") else []
        if all(ours in living and esper.has_components(self.twins[ours], *needed) for ours in ids):
            self.on_ours(self.world, verb, ids, kinds, first)
            self.on_model(verb, ids, kinds, first)
        else:
            before = self.world.checksum()
            with pytest.raises(EntityError):
                self.on_ours(self.world, verb, ids, kinds, first)
            assert self.world.checksum() == before

    @precondition(lambda self: self.twins)
    @rule(verb=verbs, picks=picks, kinds=kind_lists, first=numbers)
    def queue(self, verb, picks, kinds, first):
        command = (verb, self.choose(picks, list(self.twins)), kinds, first)
        self.on_ours(self.world.commands, *command)
        self.queued.append(command)

    @precondition(lambda self: self.queued)
    @rule()
    def flush(self):
        self.world.flush()
        while self.queued:
            self.on_model(*self.queued.pop(0))

    @rule()
    def write_through_a_query(self):
        for health, _ in self.world.query(Health, Position):
            health.points += 1
        for twin, (health, _) in esper.get_components(MODELS[Health], MODELS[Position]):
            esper.add_component(twin, model(Health, health + 1))

    @rule(reuse=st.booleans())
    def snapshot(self, reuse):
        old = self.saved.pop(0)[0] if reuse and self.saved else None
        held = {ours: esper.components_for_entity(self.twins[ours]) for ours in self.living()}
        state = (self.world.checksum(), list(self.twins), held, list(self.queued))
        self.saved.append((self.world.snapshot(old), *state))

    @precondition(lambda self: self.saved)
    @rule(pick=numbers)
    def restore(self, pick):
        snapshot, checksum, given, held, queued = self.saved[pick % len(self.saved)]
        self.world.restore(snapshot)
        assert self.world.checksum() == checksum
        assert not self.world.alive([ours for ours in self.twins if ours not in given]).any()
        esper.clear_database()
        self.twins = {o: esper.create_entity(*held[o]) if o in held else None for o in given}
        self.queued = list(queued)

    @invariant()
    def both_hold_the_same(self):
        world, living = self.world, self.living()
        world.validate()
        assert len(world) == len(living)
        assert world.alive(list(self.twins)).tolist() == [ours in living for ours in self.twins]
        for kind, theirs in MODELS.items():
            ids = [ours for ours in living if esper.has_component(self.twins[ours], theirs)]
            assert world.has(living, kind).tolist() == [ours in ids for ours in living]
            if ids:
                expected = [esper.component_for_entity(self.twins[ours], theirs) for ours in ids]
                assert numbers_in(world.get(ids, kind), len(ids)) == expected

    @invariant()
    def queries_agree(self):
        for query, (kinds, without) in zip(self.queries, QUERIES, strict=True):
            ours = [
                (self.twins[entity], row)
                for each, *views in query
                for entity, *row in zip(
                    each.id.tolist(), *(numbers_in(v, len(each.id)) for v in views), strict=True
                )
            ]
            theirs = [
                (twin, list(row))
                for twin, row in esper.get_components(*map(MODELS.get, kinds))
                if not any(esper.has_component(twin, MODELS[kind]) for kind in without)
            ]
            assert sorted(ours) == sorted(theirs)

    @invariant()
    def optional_and_any_of_terms_agree(self):
        query = self.world.query(Entity, optional(Health), any_of=[Health, Frozen])
        ours = {
            self.twins[entity]: points
            for each, health in query
            for entity, points in zip(
                each.id.tolist(), health.points if health else [None] * len(each.id), strict=True
            )
        }
        frozen = {twin: None for twin, _ in esper.get_component(MODELS[Frozen])}
        assert ours == frozen | dict(esper.get_component(MODELS[Health]))


TestAgainstEsper = AgainstEsper.TestCase
TestAgainstEsper.settings = settings(
    max_examples=100, stateful_step_count=40, derandomize=True, database=None, deadline=None
)
