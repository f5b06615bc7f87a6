"""The steps on values that all parts of the checker share."""

import ast
from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import partial, reduce, wraps
from typing import Any, NamedTuple, NoReturn, TypeVar, cast

from ecs.errors import RuleError
from ecs.extension import lib
from ecs.rules.compiler import ir
from ecs.rules.compiler.check.flow import FIELD, Flow, UnreachableError, holds, retyped
from ecs.rules.compiler.constants import Constants
from ecs.rules.compiler.hints import describe, fits_hint, incomparable, method_of
from ecs.rules.compiler.library import arrays, numbers
from ecs.rules.compiler.library import primitives as p
from ecs.rules.compiler.library.table import ANY, ITEM, KEY, Primitive
from ecs.rules.compiler.source import Source
from ecs.rules.faults import Fault
from ecs.rules.native import Links
from ecs.rules.types.definitions import (
    BIG,
    BOOL,
    FLOAT,
    INT,
    MIXED,
    NEVER,
    NONE,
    STR,
    Among,
    Array,
    Closure,
    Either,
    Generator,
    Message,
    Optional,
    Span,
    Static,
    Struct,
    Tuple,
    Type,
    Vector,
)
from ecs.rules.types.traits import choices_of, is_number
from ecs.rules.types.unification import Collection, Inference
from ecs.rules.values import contents, convert


class Loop(NamedTuple):
    """The paths that leave a turn of a loop."""

    breaks: list[Any]
    continues: list[Any]


class Scope(Flow):
    def __init__(self, function: ir.Function, constants: Constants, inference: Inference) -> None:
        super().__init__(function, constants)
        self.inference = inference
        self.node: ast.AST | None = None
        """The innermost expression or statement that is being checked."""
        self.dropped: ast.expr | None = None
        """The last expression that was a whole statement, so that its value is not used."""
        self.renamed: dict[str, str] = {}
        """The variables of the comprehensions around this point, by their names in the source."""
        self.loops: list[Loop] = []
        self.free_loops = 0
        """How many loops that burn no fuel have been met, in callees too, outside any that does."""
        self.exits: list[tuple[Any, ir.Jump]] = []
        """The path of each `return`, or of each `yield`, and its statement."""
        self.views: dict[str, ir.Expr] = {}
        """For each temporary that is a copy of a small array, that array."""
        self.borrowed: set[object] = set()
        """The fields of which a variable holds a view in place of a copy."""
        self.starts: dict[str, ir.Start] = {}
        """What has made the generator in each temporary."""

    @abstractmethod
    def expression(self, node: ast.expr, *, view: bool = False) -> ir.Expr:
        """Check an expression. With `view`, a field or an item of an array is not read yet."""

    @abstractmethod
    def call(self, callee: object, /, *args: ir.Expr, **named: ir.Expr) -> ir.Expr:
        """Call a function, a class or a row of the library, or an expression that gives one."""

    @abstractmethod
    def source_of(self, function: Any, captured: Sequence[str] = ()) -> Source:
        """Return the source of a function, or of the syntax of one inside this one."""

    @abstractmethod
    def specialise(self, source: Source, types: dict[str, Type]) -> tuple[ir.Function, bool]:
        """Check a callee. Return it, and whether this call is a recursion."""

    def cannot(self, value: ir.Expr, what: str) -> NoReturn:
        if any(isinstance(each, list | dict | tuple) for each in choices_of(value.type)):
            self.refuse(
                f"the items of this {value.type} differ in type, so only a constant can pick one"
            )
        self.refuse(f"a rule cannot {what} this {value.type}")

    def method(self, name: str, receiver: ir.Expr, *args: ir.Expr) -> ir.Expr | None:
        """Call a method that the library or the value's own class has, if either does."""
        found = method_of(receiver.type, name)
        return self.call(found, receiver, *args) if found else None

    def apply(
        self, primitive: Primitive, *given: ir.Expr, gives: Type | None = None, links: Links = ()
    ) -> ir.Expr:
        first: Any = given[0].type if given else None
        pairs = list(zip(given, primitive.takes, strict=True))
        if primitive is p.SORT and (part := incomparable(first.item, ordering=True)):
            self.refuse(f"a rule cannot sort by {part}; give key=")
        if primitive.changes:
            self._check_changeable(given[0])
        args = [self._operand(first, *each) for each in pairs]
        for each in primitive.more(first) if primitive.more else ():
            args.append(self.constant(each) if isinstance(each, int) else self.note(each))
        rule = gives or primitive.gives
        type_ = getattr(first, str(rule)) if rule in (KEY, ITEM) else rule
        type_ = type_ if isinstance(type_, Type) else type_(first)
        if type_ is NEVER:
            raise UnreachableError
        if not links and (folded := self._folded(primitive, args, type_)):
            return folded
        value = ir.Apply(type_, primitive, args, links)
        self.function.traits.update(["memory"] * (primitive in p.TAKE_MEMORY))
        return self.known(self.let(value) if primitive.kind in ("effect", "fails") else value)

    def note(self, value: object) -> ir.Expr:
        """Return an operand that tells a primitive something, and is no value of the rule's."""
        return ir.Constant(Static(value), value)

    def _check_changeable(self, collection: ir.Expr) -> None:
        assert isinstance(collection.type, Collection)
        if isinstance(collection, ir.Constant):
            self.refuse(f"this {collection.type} is a constant; change a copy of it")
        if collection.type.may_be_constant:
            self.apply(p.CHANGEABLE, collection)

    def _operand(self, first: Any, value: ir.Expr, wanted: Type) -> ir.Expr:
        if wanted not in (KEY, ITEM):
            return value if wanted is ANY else self.convert(value, wanted)
        if holds(value.type, Closure, Generator, Message):
            cure = "; define it outside the rule" * isinstance(value.type, Closure)
            self.refuse(f"a collection cannot hold a {value.type}{cure}")
        if wanted is KEY and (part := incomparable(value.type, hashing=True)):
            self.refuse(f"{part} cannot be in a set or be a dict's key")
        value = self.detached(value)
        self.give_away(value)
        if not first.widen(str(wanted), value.type):
            cause = f"the {wanted}s of a {first} must have one type, and this is {value.type}"
            self.refuse(f"{cause}; a tuple or a NamedTuple can hold any mixture")
        return self.convert(value, getattr(first, str(wanted)))

    def _folded(self, primitive: Primitive, args: list[ir.Expr], type_: Type) -> ir.Expr | None:
        """Work out an operation on constants. One that fails is left to fail as the rule runs."""
        fixed = [each for each in args if isinstance(each, ir.Constant)]
        plain = all(is_number(c.type) or c.type is STR or isinstance(c.type, Static) for c in fixed)
        if not (args and plain and len(fixed) == len(args) and (is_number(type_) or type_ is NONE)):
            return None
        try:
            return ir.Constant(type_, primitive.python(*(convert(c.value, c.type) for c in fixed)))
        except (Fault, ArithmeticError):
            return None

    def compute(self, rows: Sequence[Primitive], *given: ir.Expr) -> ir.Expr:
        """Apply whichever of some primitives is for the operands' kind of number."""
        args = [self.number(each) for each in given]
        types, by_type = {each.type for each in args}, {row.takes[0]: row for row in rows}
        if len(args) != len(rows[0].takes):
            self.refuse(f"in a rule, this takes exactly {len(rows[0].takes)} of its arguments")
        if FLOAT in by_type and (FLOAT in types or INT not in by_type):
            return self.apply(by_type[FLOAT], *args)
        if FLOAT in by_type and MIXED in types:
            return self.if_whole(
                args,
                lambda *whole: self.compute(rows, *whole),
                lambda: self.apply(by_type[FLOAT], *args),
            )
        return self.apply(by_type[BIG if BIG in types and BIG in by_type else INT], *args)

    def if_whole(
        self, args: Sequence[ir.Expr], yes: Callable[..., ir.Expr], no: Callable[[], ir.Expr]
    ) -> ir.Expr:
        """Branch on whether each number that may be a float is an int, and give `yes` the ints."""
        tests = [self.apply(numbers.IS_WHOLE, each) for each in args if each.type is MIXED]
        whole = [self.apply(numbers.WHOLE_PART, a) if a.type is MIXED else a for a in args]
        test = reduce(lambda one, other: ir.Choice(BOOL, one, other, self.constant(False)), tests)
        return self.branch(test, lambda: yes(*whole), no)

    def require(self, holds_: ir.Expr, fault: int) -> None:
        self.apply(p.REQUIRE, holds_, self.constant(fault))
        if isinstance(holds_, ir.Constant) and not holds_.value:
            raise UnreachableError

    def negated(self, test: ir.Expr) -> ir.Expr:
        return self.apply(numbers.NOT, test)

    def is_some(self, value: ir.Expr) -> ir.Expr:
        if isinstance(value.type, Optional) and not isinstance(value, ir.Constant):
            return self.apply(p.IS_SOME, value)
        none = value.value is None if isinstance(value, ir.Constant) else value.type is NONE
        return self.constant(not none)

    def some(self, value: ir.Expr) -> ir.Expr:
        """Return a value that is known not to be None."""
        if isinstance(value, ir.Constant):
            return self.constant(value.value) if isinstance(value.type, Optional) else value
        return self.apply(p.VALUE, value) if isinstance(value.type, Optional) else value

    def required(self, value: ir.Expr) -> ir.Expr:
        """Return a value that fails if it is None."""
        if value.type is NONE or isinstance(value.type, Optional):
            self.require(self.is_some(value), lib.RULE_NONE)
        return self.some(value)

    def each_way(self, value: ir.Expr, check: Callable[[ir.Expr], ir.Expr | None]) -> ir.Expr:
        """Check something for each type that an `Either` can have. One that is refused fails as the
        rule runs, unless all are."""
        refusals: list[RuleError] = []

        def one(item: ir.Expr) -> ir.Expr | None:
            variables, length = self.variables, len(self.block)
            try:
                return check(self.known(self.some(item)))
            except RuleError as refusal:
                refusals.append(refusal)
            self.variables, self.reached, self.block[length:] = variables, True, []
            self.require(self.constant(False), lib.RULE_WRONG_TYPE)
            return None

        def chain(first: ir.Expr, *rest: ir.Expr) -> ir.Expr:
            test = self.is_some(first) if rest else self.constant(True)
            return self.branch(test, lambda: one(first), lambda: chain(*rest))

        items = self.items(value)
        try:
            return chain(*items)
        finally:
            if len(refusals) == len(items):
                raise refusals[0]

    def present(self, node: ast.expr) -> ir.Expr:
        return self.required(self.expression(node))

    def number(self, value: ir.Expr) -> ir.Expr:
        value = self.required(value)
        if isinstance(value.type, Either):
            return self.each_way(value, self.number)
        if isinstance(value, ir.Constant) and value.type is MIXED:
            return self.constant(value.value)
        if isinstance(value.type, Static) and isinstance(value.type.value, int):
            self.refuse(f"this integer does not fit {numbers.BITS[BIG]} bits")
        if not is_number(value.type):
            self.refuse(f"a number is needed here, not {value.type}")
        return value

    def conformed(self, value: ir.Expr, hint: Any, name: str) -> ir.Expr:
        """Hold a value to an annotation, which does not change it."""
        if isinstance(value.type, Optional) and not fits_hint(NONE, hint):
            value = self.required(value)
        if not fits_hint(value.type, hint):
            cure = "; use int() or round()" if value.type is FLOAT and hint is int else ""
            self.refuse(f"{name} is declared as {describe(hint)}, but gets {value.type}{cure}")
        return value

    def pack(self, items: Sequence[ir.Expr], cls: type | None = None) -> ir.Expr:
        fixed = [each.value for each in items if isinstance(each, ir.Constant)]
        if cls is None and len(fixed) == len(items):
            return self.constant(tuple(fixed))
        origins = [origin for each in items for origin in self.origins(each) - {FIELD}]
        for each in items if len(set(origins)) < len(origins) else ():  # One vector is in it twice.
            self.give_away(each)
        return ir.Pack(Tuple(tuple(each.type for each in items), cls), items)

    def item(self, whole: ir.Expr, index: int) -> ir.Expr:
        """Return an item of a struct or a vector."""
        if isinstance(whole, ir.Constant):
            return self.constant(contents(whole.value)[index])
        if isinstance(whole.type, Vector):
            return self.apply(p.VECTOR_AT, whole, self.constant(index))
        assert isinstance(whole.type, Struct)
        if isinstance(whole, ir.Pack):
            return whole.args[index]
        return self.known(ir.Item(whole.type.items[index], whole, index))

    def items(self, whole: ir.Expr) -> list[ir.Expr]:
        """Return all the items of a struct, a vector, or a constant span."""
        if isinstance(whole, ir.Constant):
            return [self.constant(each) for each in contents(whole.value)]
        whole = self.let(whole) if isinstance(whole, ir.Choice | ir.Apply) else whole
        assert isinstance(whole.type, Struct | Vector)
        count = whole.type.length if isinstance(whole.type, Vector) else len(whole.type.items)
        return [self.item(whole, index) for index in range(count)]

    def table(self, values: Sequence[object]) -> ir.Constant:
        """Return constants as a span, for a variable to index."""
        return ir.Constant(
            Span(self.constants.common_type(values) if values else NEVER), (*values,)
        )

    def project(self, value: ir.Expr, function: Callable[[Any], object]) -> ir.Expr:
        """Work something out when compiling, for each constant that a value can be."""
        values = [value.value] if isinstance(value, ir.Constant) else choices_of(value.type)
        try:
            results = [function(each) for each in values]
        except KeyError as error:
            self.refuse(f"there is no key {error}")
        except (AttributeError, LookupError, TypeError, ValueError, ArithmeticError) as error:
            self.refuse(str(error))
        if not isinstance(value.type, Among) or len(results) == 1:
            return self.constant(results[0])
        return self.apply(p.SPAN_AT, self.table(results), self.apply(p.PLACE_AMONG, value))

    def new(self, cls: type, most: ir.Expr | None = None, factory: Type | None = None) -> ir.Expr:
        """Make an empty collection. Its type is the one that it came to have in the last round."""
        key = self.node, cls, factory
        type_ = self.function.collections.setdefault(key, Collection(cls, self.inference, factory))
        self.inference.looks += 1
        if type_.hashed:
            return self.apply(p.NEW_DICT, gives=type_)
        return self.apply(p.NEW_SEQUENCE, most or self.constant(2**31 - 1), gives=type_)

    def detached(self, value: ir.Expr) -> ir.Expr:
        """Copy a large field that is only viewed so far, since a field reads as a copy."""
        type_ = value.type
        if not (isinstance(type_, Array) and type_.holders and not type_.writable):
            return value
        return retyped(self.call(arrays.copy, value), Array(type_.dtype, type_.shape, False))

    def use_up(self, value: ir.Expr) -> None:
        """Note that a generator that has just been made is not used after this statement."""
        if isinstance(value, ir.Local) and (start := self.starts.get(value.name)):
            start.lasting = False
            for each in start.args if not holds(start.function.result, Generator) else ():
                self.use_up(each)
        for each in value.args if isinstance(value, ir.Pack) else ():
            self.use_up(each)


CheckT = TypeVar("CheckT", bound=Callable[..., ir.Expr | None])


def _is_either(value: object) -> bool:
    type_ = value.type if isinstance(value, ir.Expr) else None
    return isinstance(type_.value if isinstance(type_, Optional) else type_, Either)


def for_each_type(check: CheckT) -> CheckT:
    """Make a check of values work on an `Either` too, by checking each of its types in turn."""

    @wraps(check)
    def split(scope: Scope, /, *args: Any, **named: Any) -> ir.Expr | None:
        place = next((n for n, each in enumerate(args) if _is_either(each)), None)
        if place is None:
            return check(scope, *args, **named)
        each = args[place]

        def again(value: ir.Expr) -> ir.Expr | None:
            return split(scope, *args[:place], value, *args[place + 1 :], **named)

        some = partial(scope.each_way, scope.some(each), again)
        return scope.branch(scope.is_some(each), some, partial(again, scope.constant(None)))

    return cast("CheckT", split)
