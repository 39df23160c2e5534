"""The small language in which a lesson says what it expects of a picture.

It is Python's expressions, less whatever could act: it reads items and our own objects' public
attributes, compares, does arithmetic, builds lists, and calls only the functions in `FUNCTIONS`.
"""

import ast
import inspect
import math
import operator
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

from nlplab.engine.errors import InputError
from nlplab.engine.messages import _

Names = Mapping[str, Any]
PICTURE = ("found", "view", "moment", "text")  # the names that every expression may start from
OF_OTHERS = ("name", "value", "shape", "size", "flat", "T")  # an enum's and an array's attributes


class ClaimError(InputError):
    """An expression is outside the language, or asks for what the picture does not have."""


class MisuseError(ClaimError):
    """It could not be right of any picture, so it must not pass for a claim that is false."""


def _truth(value: Any) -> bool:
    """Only a comparison's result will do: a method or a list would pass for true."""
    if isinstance(value, bool) or (getattr(value, "shape", None) == () and value.dtype == bool):
        return bool(value)
    raise MisuseError(_("compare one value at a time, to get true or false"))


def _truths(items: Iterable[Any]) -> list[bool]:
    """Of no items, `all` and `not any` would hold whatever they said."""
    if truths := [_truth(item) for item in items]:
        return truths
    raise ValueError(_("the list is empty"))


def _times(left: Any, right: Any) -> Any:
    if isinstance(left, Sequence) or isinstance(right, Sequence):  # a repeat could fill the memory
        raise MisuseError(_("only numbers can be multiplied"))
    return left * right


FUNCTIONS: dict[str, Callable[..., Any]] = {
    each.__name__: each for each in (abs, float, len, max, min, round, sorted, sum)
}
FUNCTIONS |= {"exp": math.exp, "log": math.log}
FUNCTIONS["all"] = lambda items: all(_truths(items))
FUNCTIONS["any"] = lambda items: any(_truths(items))
FUNCTIONS["join"] = lambda items, between=" ": between.join(map(str, items))
FUNCTIONS["argmax"] = lambda items: max(range(len(items)), key=items.__getitem__)
OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: _times,
    ast.Div: operator.truediv,
    ast.USub: operator.neg,
    ast.Not: lambda value: not _truth(value),
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda item, items: item in items,
    ast.NotIn: lambda item, items: item not in items,
}


def check(expression: str, names: Collection[str]) -> None:
    """What can be told with no picture: that it parses, and that its names are known."""
    try:
        used = [node for node in ast.walk(_parsed(expression)) if isinstance(node, ast.Name)]
    except (SyntaxError, RecursionError, MemoryError) as error:
        raise MisuseError(_failure(expression, error)) from None
    known = {*names, *FUNCTIONS, *(node.id for node in used if isinstance(node.ctx, ast.Store))}
    for node in used:
        if node.id not in known:
            why = _("nothing is called {name}", name=node.id)
            raise MisuseError(_failure(expression, why))


def evaluate(expression: str, names: Names, as_claim: bool = False) -> Any:
    try:
        value = _value(_parsed(expression), names)
        return _truth(value) if as_claim else value
    except (MisuseError, SyntaxError, RecursionError) as error:
        raise MisuseError(_failure(expression, error)) from None
    except (LookupError, AttributeError, TypeError, ValueError, ArithmeticError) as error:
        raise ClaimError(_failure(expression, repr(error))) from None


def evaluate_all(expressions: Mapping[str, str], names: Names) -> dict[str, Any]:
    """Each may use those before it."""
    values: dict[str, Any] = {}
    for name, expression in expressions.items():
        values[name] = evaluate(expression, {**names, **values})
    return values


def holds(claim: str, names: Names) -> bool:
    """A claim about something that this picture lacks, such as a sixth word, does not hold."""
    try:
        return bool(evaluate(claim, names, as_claim=True))
    except MisuseError:
        raise
    except ClaimError:
        return False


def _parsed(expression: str) -> ast.expr:
    return ast.parse(f"({expression})", mode="eval").body


def _failure(expression: str, why: object) -> str:
    return _("{expression} cannot be worked out: {why}", expression=expression, why=why)


def _attribute(owner: object, name: str) -> Any:
    """Never Textual's or Python's, which would lead from a view to the app and the process."""
    if owner is None:  # a part that the picture does not have yet
        raise AttributeError(name)
    classes = [kind for kind in type(owner).__mro__ if name in vars(kind)] or [type(owner)]
    allowed = classes[0].__module__.startswith("nlplab.") or name in OF_OTHERS
    if name.startswith("_") or not allowed or inspect.getattr_static(owner, name, ...) is ...:
        message = _("a {kind} offers no {name}")
        raise MisuseError(message.format(kind=type(owner).__name__, name=name))
    return getattr(owner, name)


def _value(node: ast.AST | None, names: Names) -> Any:
    def of(inner: ast.AST | None) -> Any:
        return _value(inner, names)

    match node:
        case None:  # the open end of a slice
            return None
        case ast.Constant(value):
            return value
        case ast.Name(name):
            return names[name]
        case ast.Attribute(owner, name):
            return _attribute(of(owner), name)
        case ast.Subscript(owner, index):
            return of(owner)[of(index)]
        case ast.Slice(start, stop, step):
            return slice(of(start), of(stop), of(step))
        case ast.List(items):
            return [of(item) for item in items]
        case ast.Tuple(items):
            return tuple(of(item) for item in items)
        case ast.UnaryOp(sign, operand) if type(sign) in OPERATORS:
            return OPERATORS[type(sign)](of(operand))
        case ast.BinOp(left, sign, right) if type(sign) in OPERATORS:
            return OPERATORS[type(sign)](of(left), of(right))
        case ast.BoolOp(sign, parts):
            return (all if isinstance(sign, ast.And) else any)(map(_truth, map(of, parts)))
        case ast.Compare(first, signs, others) if all(type(s) in OPERATORS for s in signs):
            pairs = zip(signs, pairwise(map(of, [first, *others])), strict=True)
            return all(_truth(OPERATORS[type(sign)](*pair)) for sign, pair in pairs)
        case ast.Call(ast.Name(name), arguments, []) if name in FUNCTIONS:
            return FUNCTIONS[name](*map(of, arguments))
        case ast.ListComp(item, [ast.comprehension(ast.Name(name), source, tests)]):
            scopes = ({**names, name: each} for each in of(source))
            return [_value(item, s) for s in scopes if all(_value(test, s) for test in tests)]
    raise MisuseError(_("{code} is not in the language", code=ast.unparse(node)))
