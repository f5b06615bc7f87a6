"""Each function of `ordinary.py` gives, as part of a rule, what it gives as plain Python."""

from functools import cache

import numpy as np
import pytest

from ecs import F64, I64, Bool, Component, Event, OneMatch, RuleError, Schedule, World, rule
from tests.ecs.rules.ordinary import SAMPLES

CASES = [(7, 2, 2.5), (-7, 2, -2.5), (7, -2, 3.5), (-1, -3, -0.5), (0, 3, 0.0), (5, 1, 1e9 + 0.5)]


class Given(Component):
    sample: I64
    a: I64
    b: I64
    x: F64


class Said(Event):
    is_whole: Bool
    whole: I64
    real: F64


def rule_for(number, function):
    @rule(name=function.__name__)
    def work(match: OneMatch, given: Given) -> None:
        if given.sample == number:
            for value in function(given.a, given.b, given.x):
                if isinstance(value, int):
                    match.emit(Said(is_whole=True, whole=value))
                else:
                    match.emit(Said(real=value))

    return work


@cache
def schedule(_mode):
    return Schedule(*map(rule_for, range(len(SAMPLES)), SAMPLES))


def plainly(function, case):
    """Results are compared as text, which tells 1 from 1.0 and 0.0 from -0.0."""
    found = []
    try:
        for value in function(*case):
            whole = isinstance(value, int | np.integer | np.bool_)
            found.append(repr(int(value) if whole else float(value)))
    except Exception as error:
        return found, type(error)
    return found, None


@pytest.mark.parametrize("function", SAMPLES)
def test_a_function_gives_what_python_gives(function, rules_mode):
    for a, b, x in CASES:
        (wanted, error), world = plainly(function, (a, b, x)), World()
        given = Given(sample=SAMPLES.index(function), a=a, b=b, x=x)
        world.spawn(given, match=world.matches.open(0))
        if error:
            with pytest.raises(error) as caught:
                schedule(rules_mode).run(world)
            assert isinstance(caught.value, RuleError)
            assert caught.value.file == function.__code__.co_filename
        else:
            schedule(rules_mode).run(world)
        said = world.events(Said)
        rows = zip(said.is_whole, said.whole.tolist(), said.real.tolist(), strict=True)
        assert [repr(whole if is_whole else real) for is_whole, whole, real in rows] == wanted
        assert ("(compiled)" in str(schedule(rules_mode))) == (rules_mode == "c")
