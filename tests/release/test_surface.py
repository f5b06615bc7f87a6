"""Every name and flag of the release's manual is still there, and takes every call that it took.

One may break only if the changelog's upgrade steps name it in full, as in `ecs.World.spawn`.
"""

import ast

import pytest

import ecs
from tests.release.installs import ROOT, SAMPLES
from tests.release.surface import surface

LINES = (SAMPLES / "manual" / "surface.txt").read_text("utf-8").splitlines()
RELEASED = dict(line.partition(": ")[::2] for line in LINES)
STEPS = (ROOT / "CHANGELOG.md").read_text("utf-8").split("### Upgrade steps")[1].split("\n## ")[0]


def breaks(today):
    """Say what a program that was written for the release could no longer do."""
    found = []
    for name, before in RELEASED.items():
        if f"`{name}`" in STEPS:
            continue
        if name not in today:
            found.append(f"{name} is gone")
        elif before and not (today[name] and takes_every_call(before, today[name])):
            found.append(f"{name} took {before}, and now takes {today[name] or 'no call'}")
    return found


def takes_every_call(before, after):
    old, new = (ast.parse(f"def f{each}: ...").body[0].args for each in (before, after))
    old_places, new_places = places(old), places(new)
    return (
        len(old_places) <= len(new_places)
        and all(was in (None, now) for was, now in zip(old_places, new_places, strict=False))
        and keywords(old) <= keywords(new)
        and required(new) <= required(old)
        and (not old.vararg or (new.vararg and len(old_places) == len(new_places)))
        and (not old.kwarg or new.kwarg)
    )


def places(arguments):
    """Return the name at each position, or None where a caller cannot use the name."""
    return [None] * len(arguments.posonlyargs) + [each.arg for each in arguments.args]


def keywords(arguments):
    return {each.arg for each in arguments.args + arguments.kwonlyargs}


def required(arguments):
    """Return the positions and the keywords that a call must give."""
    named = zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
    positions = range(len(places(arguments)) - len(arguments.defaults))
    return {*positions, *(each.arg for each, default in named if default is None)}


def test_nothing_that_was_released_is_gone_or_needs_more():
    assert breaks(surface()) == []


def test_a_lost_name_and_a_new_required_parameter_are_noticed(monkeypatch):
    monkeypatch.setattr(ecs, "__all__", [name for name in ecs.__all__ if name != "roll"])
    monkeypatch.setattr(type(ecs.World().matches), "find", lambda self, rows, serials, tick: 0)
    assert breaks(surface()) == [
        "ecs.World.matches.find took (rows, serials), and now takes (rows, serials, tick)",
        "ecs.roll is gone",
    ]


@pytest.mark.parametrize(
    ("before", "after", "kept"),
    [
        ("(a, b=...)", "(a, b=..., c=..., *, d=...)", True),
        ("(a, /)", "(renamed)", True),
        ("(a, *, b)", "(a=..., b=...)", True),
        ("(a, b)", "(b, a)", False),
        ("(a, b)", "(a, renamed)", False),
        ("(a, b=...)", "(a, b)", False),
        ("(a, b=...)", "(a, *, b=...)", False),
        ("(a)", "(a, /)", False),
        ("(a)", "(a, *, b)", False),
        ("(*, json=...)", "()", False),
        ("(*kinds)", "(first=..., *kinds)", False),
        ("(*kinds)", "()", False),
        ("(**fields)", "()", False),
    ],
)
def test_which_changes_of_parameters_keep_the_promise(before, after, kept):
    assert bool(takes_every_call(before, after)) == kept
