"""A rule has the same limits and the same errors, compiled and interpreted."""

import itertools
from collections import deque
from functools import cache

import numpy as np
import pytest

from ecs import F64, I64, Component, OneMatch, RuleError, Schedule, World, rule
from ecs.internal import set_budget


class Job(Component):
    number: I64
    size: I64
    share: F64
    reached: I64


class Other(Component):
    value: I64


def counted(job):
    yield job.size


def fills_the_arena(job, other):
    np.zeros((128 << 20) - job.size, np.uint8)
    items, table, queue = [], {}, deque()
    while True:
        job.reached += 1
        items.append((job.reached, 0.5))
        table[job.reached] = tuple(items[-2:])
        waiting = counted(job)
        queue.appendleft(next(waiting))


def down(job, left):
    job.reached += 1
    return down(job, left - 1) + 1 if left else 0


def recurses(job, other):
    down(job, job.size)


def search(job, seen, left):
    """Each level has some generators, collections and large integers on the stack."""
    job.reached += 1
    steps = [(dx, dy) for dx, dy in ((0, 1), (1, 0)) if (left + dx, dy) not in seen]
    seen[left, 2] = sorted(steps, key=lambda step: step[0] * job.share)[0][0] * 2**64 % 7
    return left and max(map(abs, (search(job, seen, left - n) for n, _ in enumerate(steps[:1], 1))))


def recurses_through_generators(job, other):
    search(job, {}, job.size)


def spins_in_a_generator(job, other):
    job.reached = next(n for n in itertools.count() if n < job.size)


def branch_out(left):
    return left and branch_out(left - 1) + branch_out(left - 1)


def spins_in_a_recursion(job, other):
    job.reached = branch_out(job.size)


class LostError(LookupError):
    pass


def raises(job, other):
    if job.size == 0:
        raise LostError
    if job.size == 1:
        raise LostError("100% {lost} é")
    assert job.size > 2, f"only {job.size}"
    raise LostError(f"{job.size:03} is {{past}} {job.share:.2f}, at {(job.size, -job.share)}")


def fails_on_one_line(job, other):
    if job.size == 0: other.value //= job.size  # noqa: E701 # fmt: skip


def fails_in_the_head_of_a_loop(job, other):
    while job is not None and 1 // job.size:
        job.size -= 1
        job = job if job.size >= 0 else None


JOBS = [
    fills_the_arena, recurses, recurses_through_generators, spins_in_a_generator,
    spins_in_a_recursion, raises, fails_on_one_line, fails_in_the_head_of_a_loop,
]  # fmt: skip


@rule
def work(match: OneMatch) -> None:
    job = match.single(Job)
    JOBS[job.number](job, match.single(Other))


@cache
def schedule(mode):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BACKCOURT_RULES", mode)
        made = Schedule(work.using())
        assert ("(compiled)" in str(made)) == (mode == "c")
    return made


def outcome(function, size, mode, budget=np.inf):
    world, error = World(), None
    match = world.matches.open(0)
    job = world.spawn(Job(number=JOBS.index(function), size=size, share=0.125), match=match)
    world.spawn(Other(), match=match)
    set_budget(world, budget)
    try:
        schedule(mode).run(world)
    except RuleError as raised:
        error = raised
    return int(world.get(job, Job).reached), error


def in_both_modes(function, size):
    (reached, error), (again, other) = (outcome(function, size, mode) for mode in ("c", "python"))
    assert (reached, type(error), str(error)) == (again, type(other), str(other))
    return reached, error


def test_the_arena_runs_out_at_one_point():
    endings = [in_both_modes(fills_the_arena, spare) for spare in (-1, 0, 1000, 5000, 100_000)]
    assert all(isinstance(error, MemoryError) and "128 MiB" in str(error) for _, error in endings)
    first, second, *others = (reached for reached, _ in endings)
    assert first == second == 0 < others[0] < others[1] < others[2]


@pytest.mark.parametrize("function", [recurses, recurses_through_generators])
def test_a_recursion_may_be_a_thousand_calls_deep(function):
    assert in_both_modes(function, 1000) == (1001, None)
    reached, error = in_both_modes(function, 1001)
    assert reached == 1001
    assert isinstance(error, RecursionError)


@pytest.mark.parametrize(
    ("function", "size"), [(spins_in_a_generator, 0), (spins_in_a_recursion, 200)]
)
def test_the_budget_ends_what_would_never_end(rules_mode, function, size):
    _, error = outcome(function, size, rules_mode, budget=0.01)
    assert isinstance(error, RuntimeError)
    assert "has used its 10 ms" in error.cause


@pytest.mark.parametrize(
    ("size", "text"),
    [(0, "LostError"), (1, "100% {lost} é"), (7, "007 is {past} 0.12, at (7, -0.125)")],
)
def test_a_raise_keeps_its_class_and_its_text(size, text):
    _, error = in_both_modes(raises, size)
    assert isinstance(error, LostError)
    assert error.cause == text


def test_an_assertion_keeps_its_text():
    _, error = in_both_modes(raises, 2)
    assert isinstance(error, AssertionError)
    assert error.cause == "only 2"


def test_an_error_is_about_one_entity_in_both_modes():
    assert in_both_modes(fails_on_one_line, 0)[1].entity == 2
    assert isinstance(in_both_modes(fails_in_the_head_of_a_loop, 1)[1], ZeroDivisionError)
