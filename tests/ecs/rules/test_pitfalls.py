"""Programs that a compiler easily gets wrong. Each gives Python's result, or else is refused."""

from collections import deque
from functools import reduce

import numpy as np
import pytest

from tests.ecs.rules import three_ways
from tests.ecs.rules.three_ways import say


def show(match, numbers):
    for each in numbers:
        say(match, each)


def a_list_widens_after_a_generator_over_it_was_summed(match, me, other):
    items = [me.u8]
    for _ in range(2):
        say(match, sum(each for each in items))
        items.append(0.5)


def comprehensions_are_inside_others(match, me, other):
    n = me.u8
    # fmt: off
    show(match, [sum(
                [n for n in range(n + 2)]) + n for n in range(3)])  # noqa: C416
    # fmt: on
    say(match, sum(sum(m * n for m in range(k)) for k in range(4)))


def reversed_takes_the_length_at_once(match, me, other):
    items = [me.u8, 2]
    backwards, cut_short = reversed(items), reversed(items)
    items.append(3)
    show(match, backwards)
    del items[1:]
    show(match, cut_short)


def arguments_are_empty_or_none(match, me, other):
    show(match, deque(range(4), me.u8 if me.on else None))
    say(match, len(list(zip(strict=True))))
    say(match, reduce(max, range(other.u8)))


def a_range_fits_a_pattern(match, me, other):
    match range(me.u8 % 3):
        case [first, *rest]:
            say(match, first + len(rest))
        case []:
            say(match, -1)


def a_deque_turns_under_its_loop(match, me, other):
    queue = deque([1, 2, me.u8])
    for each in queue:
        queue.append(say(match, each) + queue.popleft())


def from_(start):
    yield from range(start, start + 9)


def one_generator_is_under_two_loops(match, me, other):
    numbers = from_(me.u8)
    for _ in range(3):
        for n in numbers:
            if say(match, n) % 2:
                break


def wrapped(item):
    yield item


def unwrapped(start):
    for numbers in wrapped(from_(start)):
        return numbers
    raise ValueError


def a_generator_outlasts_the_one_that_yielded_it(match, me, other):
    first, _ = unwrapped(me.u8), unwrapped(77)
    show(match, first)


def two_names_share_a_new_vector(match, me, other):
    one = same = np.zeros(3, np.float32)
    one[0] = 1
    show(match, same)


def test_each_gives_what_python_gives():
    programs = [
        a_list_widens_after_a_generator_over_it_was_summed,
        comprehensions_are_inside_others,
        reversed_takes_the_length_at_once,
        arguments_are_empty_or_none,
        a_range_fits_a_pattern,
        a_deque_turns_under_its_loop,
        one_generator_is_under_two_loops,
        a_generator_outlasts_the_one_that_yielded_it,
        two_names_share_a_new_vector,
    ]
    assert three_ways.compare(programs).keys() <= {"finished", "TypeError", "RuntimeError"}


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("v = w = -me.v; v += 1; me.v = w", "w holds the vector that line"),
        ("v = -me.v; u, w = v, v; u += 1", "u is also"),
        ("u, w = twice(-me.v); u += 1", "u is also"),
        ("v = -me.v\n for x in v: v += x", "the head of this loop holds the vector"),
        ("v = -me.v\n for w in reversed((v, me.v)): v += w", "the head of this loop holds"),
        ("u, w = (-me.v,) * 2; u += 1", "u is also"),
        ("np.asarray(me.counts)[0] = 1", "read-only"),
        ("v = me.v if me.on else other.v; v[0] = 1", "a vector that something else holds"),
        ("for v in (me.v, other.v): v[0] = 1", "a vector that something else holds"),
        ("v, w = me.corners; v[0] = 1", "a vector that something else holds"),
        ("v = speed(me); v[0] = 1", "a vector that something else holds"),
        ("x = 1; f = lambda: x; del x; f()", "x changes after a lambda"),
        ("next((lambda: n) for n in range(3))", "what is yielded has captured n"),
        ("isinstance(True if me.on else 0.5, bool)", "which subclass of int"),
        ("for each in frozenset_of_kinds: pass", "cannot loop over this frozenset"),
    ],
)
def test_what_would_differ_from_python_is_refused(tmp_path, body, words):
    text = (
        "import numpy as np\n"
        "frozenset_of_kinds = frozenset({1, 'a'})\n"
        "def speed(thing): return thing.v\n"
        "def twice(v): w = -v; return w, w\n"
        f"def program(match, me, other):\n {body}\n"
    )
    program = three_ways.imported(tmp_path / "pitfall.py", text).program
    assert words in three_ways.refusal_of(program).cause
