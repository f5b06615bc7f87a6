"""Writes the loop in which a step calls its entry's function, for each match or entity."""

from ecs.rules.compiler.c_functions import Unit
from ecs.rules.compiler.entries import Checked
from ecs.rules.types.definitions import FLOAT, MIXED, Copy, Row, Tuple, Type


def loop(unit: Unit, name: str, entry: Checked) -> list[str]:
    """Return the C lines that call the function of that name."""
    if entry.by_table:
        return _each_row(unit, name, entry)
    body = [f"    {line}" for line in _in_a_match(unit, name, entry)]
    return ["for (run->match = -1; rule_next_match(run);) {", *body, "}"]


def _in_a_match(unit: Unit, name: str, entry: Checked) -> list[str]:
    if entry.role == "condition":
        return [f"CHECK(-1, NULL, {name}(run, run->mask + run->match));"]
    if entry.role == "observation":
        assert isinstance(entry.function.result, Copy)
        seen = _record(unit.types.name(Row(entry.function.result.kind)))
        return [f"CHECK(-1, NULL, {name}(run, run->seat, {seen}));"]
    if entry.role == "unmirror":
        action = _record(unit.types.name(Row(entry.kinds[0])))
        return [f"CHECK(-1, NULL, {name}(run, {action}, run->seat));"]
    if entry.role == "reward":
        return [
            f"{unit.types.name(entry.function.result)} earned;",
            f"CHECK(-1, NULL, {name}(run, run->seat, &earned));",
            f"*({_record('double *')}) = {_real('earned', entry.function.result)};",
        ]
    if entry.role == "results":
        return _results(unit, name, entry)
    if entry.role == "bot":
        assert isinstance(entry.function.result, Copy)
        given = [f"({unit.types.name(Row(kind))})(void *)run->memory + at" for kind in entry.kinds]
        given += [f"({unit.types.name(Row(entry.function.result.kind))})(void *)run->inputs + at"]
        return [  # A seat whose input has an occupant already is a learner's.
            "for (int64_t seat = 0; seat < run->seats; seat++) {",
            "    int64_t at = (int64_t)run->match * run->seats + seat;",
            f"    if (({given[-1]})->occupant) continue;",
            *["    run->seat = (int32_t)seat;"] * ("orders" in entry.function.traits),
            f"    CHECK(-1, NULL, {name}(run, seat, {', '.join(given)}));",
            "}",
        ]
    if not entry.kinds:
        return [f"CHECK(-1, NULL, {name}(run));"]
    row = Tuple(tuple(map(Row, entry.kinds)))
    given = [f"row[i].{unit.types.member(row, n)}" for n in range(len(entry.kinds))]
    return [
        f"rule_list rows = rule_entities(run, {unit.link((entry.query,))});",
        "for (int64_t i = 0; i < rows.count; i++) {",
        f"    const {unit.types.name(row)} *row = rows.items;",
        f"    CHECK(-1, NULL, {name}(run, {', '.join(given)}));",
        "}",
    ]


def _record(pointer_type: str) -> str:
    """Return where the present match's record lies, for a step that works for one seat."""
    return f"({pointer_type})(void *)run->inputs + (int64_t)run->match * run->seats"


def _real(code: str, type_: Type) -> str:
    return code if type_ is FLOAT else f"{code}.real" if type_ is MIXED else f"(double){code}"


def _results(unit: Unit, name: str, entry: Checked) -> list[str]:
    """Write the words that `ResultsLayout` describes."""
    result, real = entry.function.result, entry.results.real
    assert isinstance(result, Tuple)
    score, over, winner, stats = result.items
    numbers = [("results.over", over), ("results.winner", winner)]
    for part, type_ in (("score", score), ("stats", stats)):
        assert isinstance(type_, Tuple)
        for place, item in enumerate(type_.items):
            numbers.append((f"results.{part}.{unit.types.member(type_, place)}", item))
    return [
        f"{unit.types.name(result)} results;",
        f"CHECK(-1, NULL, {name}(run, &results));",
        f"rule_word *words = (rule_word *)(void *)run->inputs + (int64_t)run->match * {len(real)};",
        *(
            f"words[{n}].real = {_real(code, type_)};"
            if real[n]
            else f"words[{n}].integer = {code};"
            for n, (code, type_) in enumerate(numbers)
        ),
    ]


def _each_row(unit: Unit, name: str, entry: Checked) -> list[str]:
    """Go straight down each table's columns, in a loop that the C compiler can vectorise."""
    columns, given = [], []
    for n, kind in enumerate(entry.kinds):
        type_ = unit.types.name(Row(kind))
        columns.append(f"    {type_}column{n} = ({type_})(void *)part->columns[{n}];")
        # A tag has no column. It is handed its entity's id, which tells who failed.
        given.append(f"column{n} + {'i' if kind.dtype.itemsize else '8 * i'}")
    return [
        f"rule_query *query = LINK({unit.place((entry.query,))})->pointer;",
        "CHECK(-1, NULL, run->index_parts(run, query));",
        "for (int32_t table = 0; table < query->part_count; table++) {",
        "    const rule_part *part = query->parts + table;",
        *columns,
        "    run->members = part->members;",
        "    for (int64_t first, end = 0; rule_next_stretch(run->mask, part, &first, &end);)",
        "        for (int64_t i = first; i < end; i++) {",
        "            run->row = i;",
        f"            CHECK(-1, NULL, {name}(run, {', '.join(given)}));",
        "        }",
        "}",
    ]
