"""Many episodes that are stepped together, by one call into C, on one thread or several."""

from itertools import pairwise
from threading import Thread
from typing import Any, NamedTuple
from weakref import finalize

import numpy as np

from ecs.errors import EcsError
from ecs.extension import ffi, lib
from ecs.game.shard import Setting, Shard
from ecs.schema.fields import Array
from ecs.state import state_of
from ecs.storage.guards import new_guards
from ecs.world import World

NEXT_SEED, PLAY_ON = lib.SHARD_NEXT_SEED, lib.SHARD_PLAY_ON
"""What `Batch.reset` takes in place of a seed: the one after a slot's last, or no restart."""
_ARRAY_TYPES = [
    ffi.typeof(f"{member.type.item.cname}[]") for _, member in ffi.typeof("shard_arrays").fields
]


class Step(NamedTuple):
    """New arrays, in the order of `shard_arrays`. The first two have a row for each learner of each
    slot, and the others one for each slot."""

    observations: Array
    rewards: Array
    terminated: Array
    truncated: Array
    seeds: Array
    winners: Array
    scores: Array
    last_observations: Array | None = None


class Batch:
    """Its `count` slots are shared evenly among `threads` worlds.

    An episode that ends is followed by the next in the following step, or `at_once`. After an
    error from the game there is no episode, since some have played half a step.
    """

    def __init__(self, setting: Setting, count: int, threads: int, *, at_once: bool) -> None:
        self._arrays, self._count = ffi.new("shard_arrays *"), count
        threads = min(threads, count)
        bounds = pairwise(count * each // threads for each in range(threads + 1))
        self._shards = [Shard(setting, range(*each), self._arrays) for each in bounds]
        first, learners = self._shards[0], count * len(setting.learners)
        seen = (learners, setting.observation_width), np.dtype(np.float32)
        scores = (count, setting.sides), np.dtype(np.float64 if first.c.real_scores else np.int64)
        flags, words = (count, np.dtype(np.bool_)), (count, np.dtype(np.int64))
        rewards = learners, np.dtype(np.float64)
        self._shapes, self._dtypes = zip(
            seen, rewards, flags, flags, words, words, scores, *[seen] * at_once, strict=True
        )
        self._busy, self._holding = new_guards().sealed, state_of(first.world).storage.holding
        self._own, self._workers = first.c, [_hire(each) for each in self._shards[1:]]
        self._hired = ffi.new("shard_worker *[]", self._workers)
        self._dismiss = finalize(self, _dismiss, self._workers)
        self.started = False
        self.ended_count = 0
        """How many episodes ended in the last step, less those that `reset` has begun anew."""

    @property
    def seeds(self) -> Array:
        return np.concatenate([each.seeds for each in self._shards])

    @property
    def ended(self) -> Array:
        """Whether each slot's episode has ended, and the next is yet to begin."""
        return np.concatenate([each.ended for each in self._shards])

    def matches(self) -> list[tuple[World, int]]:
        """Return the world and the id of each slot's match."""
        self._check_started()
        for shard in self._shards:
            state_of(shard.world).storage.sync()
        worlds = [each.world for each in self._shards]
        return [(world, match) for world in worlds for match in world.matches.ids.tolist()]

    def reset(self, seeds: Array) -> Array:
        """Begin episodes, given a seed, NEXT_SEED or PLAY_ON by slot. Return all observations."""
        seeds = np.ascontiguousarray(seeds, np.int64)
        assert seeds.shape == (self._count,)
        assert self.started or (seeds >= 0).all()
        seen = np.empty(self._shapes[0], np.float32)
        with self._busy, self._holding:
            self._arrays.observations = ffi.from_buffer("float[]", seen)
            try:
                for shard in self._shards:
                    lib.shard_reset(shard.c, ffi.from_buffer("int64_t[]", seeds[shard.c.first :]))
                    if shard.c.fault:
                        raise self._error()
            except BaseException:
                self._drop_episodes()
                raise
        self.started, self.ended_count = True, sum(each.c.ended_count for each in self._shards)
        return seen

    def step(self, actions: Array) -> Step | None:
        """Play an action for each learner, as contiguous doubles. If one is bad, return None."""
        if not self.started:
            self._check_started()
        made = [*map(np.empty, self._shapes, self._dtypes)]
        with self._busy, self._holding:
            self._arrays[0] = [*map(ffi.from_buffer, _ARRAY_TYPES, (actions, *made))]
            try:
                ended = lib.shard_step_all(self._own, self._hired, len(self._workers), self._count)
                if ended == lib.SHARD_FAILED:
                    raise self._error()
            except BaseException:  # Ctrl-C, too, loses a step.
                self._drop_episodes()
                raise
        if ended == lib.SHARD_BAD_ACTION:
            return None
        self.ended_count = ended
        return Step(*made)

    def _check_started(self) -> None:
        if not self.started:
            raise EcsError("no episode has begun; call reset() first")

    def _error(self) -> BaseException:
        """Return the first shard's error; or else Ctrl-C's, if one of the shards has met that."""
        errors = [error for each in self._shards if (error := each.error())]
        return min(errors, key=lambda error: isinstance(error, Exception))

    def _drop_episodes(self) -> None:
        self.started, self.ended_count = False, 0
        for shard in self._shards:
            shard.drop_episodes()

    def close(self) -> None:
        """End the threads. Any later step is played on the caller's alone."""
        with self._busy:
            self._dismiss()
            for shard in self._shards:
                shard.close()


def _hire(shard: Shard) -> Any:
    worker = lib.shard_new_worker(shard.c)
    if not worker:
        raise MemoryError
    worker = ffi.gc(worker, lib.shard_free_worker)
    Thread(target=lib.shard_serve, args=[worker], name="backcourt shard", daemon=True).start()
    return worker


def _dismiss(workers: list[Any]) -> None:
    for worker in workers:
        lib.shard_dismiss(worker)
