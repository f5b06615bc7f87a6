"""Operators and functions on numbers. `c/arithmetic.h` and `c/library/big.h` have their C."""

import ast
import math
import operator
from collections.abc import Callable
from typing import Any

from ecs.extension import lib
from ecs.rules import maths
from ecs.rules.compiler.library.table import (
    BUILT_INS,
    METHODS,
    Overloads,
    Primitive,
    built_in,
    fails,
    infix,
    pure,
)
from ecs.rules.faults import Fault
from ecs.rules.types.definitions import BIG, BOOL, FLOAT, INT, MIXED, Type

__tracebackhide__ = True
BITS = {INT: 64, BIG: 192}


def fits(value: int, type_: Type) -> bool:
    return (value if value >= 0 else ~value).bit_length() < BITS[type_]  # type: ignore[index]


def _checked(
    name: str, takes: tuple[Type, ...], gives: Type, python: Callable[..., Any], fault: int = 0
) -> Primitive:
    """Return a call of `rule_NAME`. Where Python raises `ValueError`, the C returns `fault`."""

    def run(*operands: Any) -> Any:
        try:
            value = python(*operands)
        except ValueError:
            raise Fault(fault) from None
        if gives in BITS and not fits(value, gives):
            raise Fault(lib.RULE_OVERFLOW)
        return value

    operands = "".join(f"{{{n}}}, " for n in range(len(takes)))
    return fails(takes, gives, f"rule_{name}({operands}{{out}})", run)


def _plain(name: str, takes: tuple[Type, ...], gives: Type, python: Any) -> Primitive:
    operands = ", ".join(f"{{{n}}}" for n in range(len(takes)))
    return pure(takes, gives, f"{name}({operands})", python)


def _between(symbol: str, type_: Type, python: Any, gives: Type | None = None) -> Primitive:
    return infix((type_, type_), gives or type_, f"{{0}} {symbol} {{1}}", python)


def _on_integers(
    name: str, python: Any, fault: int = 0, *, count: bool = False
) -> tuple[Primitive, ...]:
    return tuple(
        _checked(prefix + name, (type_, INT if count else type_), type_, python, fault)
        for prefix, type_ in (("", INT), ("big_", BIG))
    )


def _same(type_: Type) -> Primitive:
    return infix((type_,), type_, "{0}", lambda value: value)


def _exponent(exponent: int) -> int:
    if exponent < 0:
        raise Fault(lib.RULE_NEGATIVE_POWER)
    return exponent


def _power(base: int, exponent: int) -> int:
    """Whatever overflows with a large exponent does so with 256 or 257, which fills no memory."""
    return int(base ** min(_exponent(exponent), 256 + exponent % 2))


def _shift_left(value: int, by: int) -> int:
    return value << min(by, 256)


def _wrapped(value: int) -> int:
    return (value + 2**63) % 2**64 - 2**63


def _whole(value: float) -> int:
    if not isinstance(value, int):
        raise Fault(lib.RULE_NOT_WHOLE)
    return value


def _square(value: float) -> float:
    if math.isinf(value * value) and math.isfinite(value):
        raise Fault(lib.RULE_FLOAT_OVERFLOW)
    return value * value


def _round_to(value: float, digits: int) -> float:
    if not 0 <= digits <= 22:
        raise Fault(lib.RULE_DIGITS)
    return round(value, digits)


REALS, WHOLES = (FLOAT, FLOAT), (INT, INT)
CONVERSIONS: dict[tuple[Type, Type], Primitive] = {
    (BOOL, INT): infix((BOOL,), INT, "(int64_t){0}", int),
    (INT, BIG): _plain("rule_big_of", (INT,), BIG, int),
    (INT, FLOAT): infix((INT,), FLOAT, "(double){0}", float),
    (INT, MIXED): _plain("rule_mixed_of", (INT,), MIXED, int),
    (BIG, INT): _checked("big_narrow", (BIG,), INT, int),
    (BIG, FLOAT): _plain("rule_big_real", (BIG,), FLOAT, float),
    (FLOAT, MIXED): _plain("rule_mixed_of_real", (FLOAT,), MIXED, float),
    (MIXED, INT): _checked("mixed_whole", (MIXED,), INT, _whole),
    (MIXED, FLOAT): pure((MIXED,), FLOAT, "{0}.real", float),
}
"""Any other goes by way of INT."""
IS_WHOLE = pure((MIXED,), BOOL, "{0}.is_whole", lambda value: isinstance(value, int))
WHOLE_PART = pure((MIXED,), INT, "{0}.whole", int)
IS_TRUE = (
    infix((INT,), BOOL, "{0} != 0", bool),
    _plain("rule_big_true", (BIG,), BOOL, bool),
    infix((FLOAT,), BOOL, "{0} != 0", bool),
)
NOT = infix((BOOL,), BOOL, "!{0}", operator.not_)
DIVIDE_BY_CONSTANT = _between("/", FLOAT, operator.truediv)
NEXT = infix((INT,), INT, "{0} + 1", lambda count: count + 1)
PREVIOUS = infix((INT,), INT, "{0} - 1", lambda count: count - 1)
"""NEXT and PREVIOUS are for counters that cannot overflow."""

_ARITHMETIC: dict[type, tuple[str, str]] = {
    ast.Add: ("add", "+"),
    ast.Sub: ("subtract", "-"),
    ast.Mult: ("multiply", "*"),
}
_BITWISE = {ast.BitAnd: ("and", "&"), ast.BitOr: ("or", "|"), ast.BitXor: ("xor", "^")}
PYTHON_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod, ast.Pow: _power,
    ast.BitAnd: operator.and_, ast.BitOr: operator.or_, ast.BitXor: operator.xor,
    ast.LShift: _shift_left, ast.RShift: operator.rshift, ast.MatMult: operator.matmul,
}  # fmt: skip
_ORDERS: dict[type, tuple[str, Any]] = {
    ast.Lt: ("<", operator.lt), ast.LtE: ("<=", operator.le), ast.Eq: ("==", operator.eq),
    ast.Gt: (">", operator.gt), ast.GtE: (">=", operator.ge),
}  # fmt: skip

# What `masks` uses in place of an operator: for the low 64 bits, and for a remainder.
WRAPPING: dict[type, Primitive] = {
    ast.LShift: _checked(
        "wrapped_shift", WHOLES, INT, lambda a, by: _wrapped(_shift_left(a, by)),
        lib.RULE_NEGATIVE_SHIFT,
    ),
    ast.Pow: _checked(
        "wrapped_power", WHOLES, INT, lambda a, b: _wrapped(pow(a, _exponent(b), 2**64))
    ),
}  # fmt: skip
LOW_WORD = infix((BIG,), INT, "(int64_t){0}.limb[0]", _wrapped)
UNSIGNED = pure((INT,), BIG, "rule_big_of_word((uint64_t){0})", lambda word: word % 2**64)
RESIDUE = _plain("rule_residue", (BIG, INT), INT, lambda a, modulus: a % (modulus or 1))
RESIDUES: dict[type, Primitive] = {
    ast.Pow: _checked(
        "residue_power", (INT,) * 3, INT, lambda a, b, m: pow(a, _exponent(b), m or 1)
    )
}
BOOL_OPERATORS: dict[type, Primitive] = {}


def _add_arithmetic(node: type, name: str, symbol: str) -> None:
    run = PYTHON_OPERATORS[node]
    BUILT_INS[node] = (*_on_integers(name, run), _between(symbol, FLOAT, run))
    wrapping = f"(int64_t)((uint64_t){{0}} {symbol} (uint64_t){{1}})"
    WRAPPING[node] = infix(WHOLES, INT, wrapping, lambda a, b: _wrapped(run(a, b)))
    RESIDUES[node] = _plain(
        f"rule_residue_{name}", (INT,) * 3, INT, lambda a, b, modulus: run(a, b) % (modulus or 1)
    )


for _node, _words in _ARITHMETIC.items():
    _add_arithmetic(_node, *_words)
for _node, (_name, _symbol) in _BITWISE.items():
    _run = PYTHON_OPERATORS[_node]
    WRAPPING[_node], BOOL_OPERATORS[_node] = (_between(_symbol, t, _run) for t in (INT, BOOL))
    BUILT_INS[_node] = WRAPPING[_node], _plain(f"rule_big_{_name}", (BIG, BIG), BIG, _run)
for _node, _name in ((ast.FloorDiv, "floor_divide"), (ast.Mod, "modulo")):
    _run = PYTHON_OPERATORS[_node]
    BUILT_INS[_node] = (*_on_integers(_name, _run), _checked(f"real_{_name}", REALS, FLOAT, _run))
for _node, (_symbol, _run) in _ORDERS.items():
    _of_bigs = infix((BIG, BIG), BOOL, f"rule_big_order({{0}}, {{1}}) {_symbol} 0", _run)
    BUILT_INS[_node] = (
        _between(_symbol, INT, _run, BOOL),
        _of_bigs,
        _between(_symbol, FLOAT, _run, BOOL),
    )
for _function, _name in (
    (int, "trunc"), (math.trunc, "trunc"), (math.floor, "floor"), (math.ceil, "ceil"),
    (round, "round"),
):  # fmt: skip
    _of_real = _checked(_name, (FLOAT,), INT, _function, lib.RULE_NOT_A_NUMBER)
    BUILT_INS[_function] = _same(INT), _same(BIG), _of_real
ROUND: Any = Overloads(BUILT_INS[round])
ROUND_TO = _checked("round_to", (FLOAT, INT), FLOAT, _round_to)
SQUARE = _checked("square", (FLOAT,), FLOAT, _square)
MIXED_ORDER = _plain("rule_mixed_order", (MIXED, MIXED), INT, lambda a, b: (a > b) - (a < b))
GCD = _checked("gcd", WHOLES, INT, math.gcd)
POWERS = _on_integers("power", _power, count=True)
LESSER, GREATER = (
    tuple(
        _plain(f"rule_{real}{each.__name__}", (t, t), t, each)
        for real, t in (("", INT), ("real_", FLOAT))
    )
    for each in (min, max)
)

# fmt: off
BUILT_INS.update({
    ast.Div: (
        _checked("divide", WHOLES, FLOAT, operator.truediv),
        _checked("big_divide", (BIG, BIG), FLOAT, operator.truediv),
        _checked("real_divide", REALS, FLOAT, operator.truediv),
    ),
    ast.LShift: _on_integers("shift_left", _shift_left, lib.RULE_NEGATIVE_SHIFT, count=True),
    ast.RShift: _on_integers("shift_right", operator.rshift, lib.RULE_NEGATIVE_SHIFT, count=True),
    ast.UAdd: (_same(INT), _same(BIG), _same(FLOAT)),
    ast.USub: (
        _checked("negate", (INT,), INT, operator.neg),
        _checked("big_negate", (BIG,), BIG, operator.neg),
        infix((FLOAT,), FLOAT, "-{0}", operator.neg),
    ),
    ast.Invert: (
        infix((INT,), INT, "~(int64_t){0}", operator.invert),
        _plain("rule_big_invert", (BIG,), BIG, operator.invert),
    ),
    abs: (
        _checked("abs", (INT,), INT, abs),
        _checked("big_abs", (BIG,), BIG, abs),
        _plain("fabs", (FLOAT,), FLOAT, abs),
    ),
    float: (_same(FLOAT),),
    math.fabs: (_plain("fabs", (FLOAT,), FLOAT, abs),),
    math.sqrt: (_checked("sqrt", (FLOAT,), FLOAT, math.sqrt, lib.RULE_NEGATIVE_ROOT),),
    math.isqrt: (_checked("isqrt", (INT,), INT, math.isqrt, lib.RULE_NEGATIVE_ROOT),),
    math.fmod: (_checked("fmod", REALS, FLOAT, math.fmod, lib.RULE_DOMAIN),),
    math.remainder: (_checked("remainder", REALS, FLOAT, math.remainder, lib.RULE_DOMAIN),),
    math.copysign: (
        _plain("rule_copysign", REALS, FLOAT, lambda a, b: math.copysign(a, b if b == b else 1)),
    ),
    math.isnan: (_plain("rule_isnan", (FLOAT,), BOOL, math.isnan),),
    math.isinf: (_plain("rule_isinf", (FLOAT,), BOOL, math.isinf),),
    math.isfinite: (_plain("rule_isfinite", (FLOAT,), BOOL, math.isfinite),),
    math.radians: (infix((FLOAT,), FLOAT, f"{{0}} * {math.pi / 180}", math.radians),),
    math.degrees: (infix((FLOAT,), FLOAT, f"{{0}} * {180 / math.pi}", math.degrees),),
})
for _name in "sin cos tan asin acos atan atan2 tanh exp log2 log10 pow".split():  # noqa: SIM905
    BUILT_INS[getattr(math, _name)] = getattr(maths, _name)
# fmt: on


@built_in(round)
def _round(number: Any, ndigits: Any = None) -> Any:
    if ndigits is None:
        return ROUND(number)
    if isinstance(number, float):
        return ROUND_TO(number, ndigits)
    if ndigits >= 0:
        return number
    unit = int(10**-ndigits)
    whole, rest = divmod(number, unit)
    return (whole + (2 * rest + whole % 2 > unit)) * unit


@built_in(divmod)
def _divmod(a: Any, b: Any) -> Any:
    return a // b, a % b


@built_in(pow)
def _pow(base: Any, exp: Any, mod: Any = None) -> Any:
    if mod is None:
        return base**exp
    if isinstance(base, float) or isinstance(exp, float) or isinstance(mod, float):
        raise TypeError("with a modulus, pow takes only integers")
    if mod == 0:
        raise ValueError("the modulus of pow is zero")
    return (base if exp >= 0 else _inverse(base, abs(mod))) ** abs(exp) % mod


def _inverse(value: Any, modulus: Any) -> Any:
    """Euclid's algorithm, which keeps `factor * value` congruent to `rest`."""
    rest, other_rest, factor, other_factor = modulus, value % modulus, 0, 1
    while other_rest:
        factor, other_factor = other_factor, factor - rest // other_rest * other_factor
        rest, other_rest = other_rest, rest % other_rest
    if rest != 1:
        raise ValueError("the base has no inverse for this modulus")
    return factor


@built_in(math.log)
def _log(x: Any, base: Any = None) -> float:
    return maths.log(x) if base is None else maths.log(x) / maths.log(base)


@built_in(math.hypot)
def _hypot(x: Any, y: Any = 0.0, z: Any = None) -> float:
    return maths.hypot(x, y) if z is None else maths.hypot3(x, y, z)


@built_in(math.dist)
def _dist(p: Any, q: Any) -> float:
    if len(p) != len(q) or not 2 <= len(p) <= 3:
        raise ValueError("dist takes two points, both with two coordinates or both with three")
    z = None if len(p) == 2 else float(p[2]) - float(q[2])
    return _hypot(float(p[0]) - float(q[0]), float(p[1]) - float(q[1]), z)


@built_in(math.isclose)
def _isclose(a: Any, b: Any, *, rel_tol: float = 1e-9, abs_tol: float = 0.0) -> bool:
    if rel_tol < 0 or abs_tol < 0:
        raise ValueError("a tolerance is negative")
    a, b = float(a), float(b)
    if a == b or math.isinf(a) or math.isinf(b):
        return bool(a == b)
    gap = abs(a - b)
    return bool(gap <= abs(rel_tol * a) or gap <= abs(rel_tol * b) or gap <= abs_tol)


@built_in(math.gcd)
def _gcd(*integers: int) -> int:
    divisor = 0
    for each in integers:
        divisor = GCD(divisor, each)
    return divisor


@built_in(math.lcm)
def _lcm(*integers: int) -> int:
    multiple = 1
    for each in integers:
        multiple = abs(multiple // GCD(multiple, each) * each) if each else 0
    return multiple


@built_in(math.factorial)
def _factorial(n: int) -> int:
    if n < 0:
        raise ValueError("a negative number has no factorial")
    return math.prod(range(2, n + 1))


@built_in(math.comb)
def _comb(n: int, k: int) -> int:
    if n < 0 or k < 0:
        raise ValueError("comb takes no negative number")
    ways = int(k <= n)
    for taken in range(1, min(k, n - k) + 1):
        common = GCD(ways, taken)
        ways = ways // common * ((n - taken + 1) // (taken // common))
    return ways


@built_in(math.perm)
def _perm(n: int, k: Any = None) -> int:
    return _factorial(n) if k is None else _comb(n, k) and _comb(n, k) * _factorial(k)


@built_in(math.modf)
def _modf(x: float) -> Any:
    part = math.copysign(0, x) if math.isinf(x) else math.fmod(x, 1)
    return part, math.copysign(x - part, x)


def _bit_length(self: Any) -> int:
    size, length = abs(self), 0
    while size >> length:
        length += 1
    return length


def _bit_count(self: Any) -> int:
    size, count = abs(self), 0
    while size:
        size, count = size & (size - 1), count + 1
    return count


def _is_integer(self: Any) -> bool:
    return bool(math.isfinite(self) and math.fmod(self, 1) == 0)


def natural(count: int) -> int:
    if count < 0:
        raise ValueError("a length is negative")
    return count


def most_items(maxlen: int | None) -> int:
    return 2**31 - 1 if maxlen is None else natural(maxlen)


def as_flags(bits: int, every_bit: Any, named_bits: Any) -> int:
    """Return what an `IntFlag` makes of an integer that may be negative."""
    if bits >= 0:
        return bits
    if every_bit is None:
        raise ValueError("a negative result differs for an int and an IntFlag; call int() first")
    if bits >= ~every_bit and not bits & (every_bit ^ named_bits):
        return int(bits + every_bit + 1)
    return int(bits + max(every_bit + 1, 1 << _bit_length(bits)))


METHODS[int].update(bit_length=_bit_length, bit_count=_bit_count, is_integer=_is_integer)
METHODS[float].update(is_integer=_is_integer)
