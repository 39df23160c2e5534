"""The small language in which a lesson says what it expects of a picture.

It is Python's expressions, less whatever could act: it reads public attributes and items,
compares, does arithmetic, builds lists, and calls only the functions in `FUNCTIONS`.
"""

import ast
import math
import operator
from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import Any

from nlplab.engine.errors import InputError
from nlplab.engine.messages import _

Names = Mapping[str, Any]
FUNCTIONS: dict[str, Callable[..., Any]] = {
    each.__name__: each for each in (abs, all, any, len, max, min, round, sorted, sum)
}
FUNCTIONS |= {"exp": math.exp, "log": math.log, "float": float}
FUNCTIONS["join"] = lambda items, between=" ": between.join(map(str, items))
FUNCTIONS["argmax"] = lambda items: max(range(len(items)), key=items.__getitem__)
OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.USub: operator.neg,
    ast.Not: operator.not_,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda item, items: item in items,
    ast.NotIn: lambda item, items: item not in items,
}


class ClaimError(InputError):
    """An expression is outside the language, or asks for what the picture does not have."""


def evaluate(expression: str, names: Names) -> Any:
    try:
        return _value(ast.parse(f"({expression})", mode="eval").body, names)
    except (SyntaxError, LookupError, AttributeError, TypeError, ValueError, ArithmeticError) as e:
        message = _("{expression} cannot be worked out: {why}", expression=expression, why=repr(e))
        raise ClaimError(message) from None


def evaluate_all(expressions: Mapping[str, str], names: Names) -> dict[str, Any]:
    """Each may use those before it."""
    values: dict[str, Any] = {}
    for name, expression in expressions.items():
        values[name] = evaluate(expression, {**names, **values})
    return values


def holds(claim: str, names: Names) -> bool:
    """A claim that cannot be worked out does not hold."""
    try:
        return bool(evaluate(claim, names))
    except (ClaimError, ValueError):  # an array is neither true nor false
        return False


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
        case ast.Attribute(owner, name) if not name.startswith("_"):
            return getattr(of(owner), name)
        case ast.Subscript(owner, index):
            return of(owner)[of(index)]
        case ast.Slice(start, stop, step):
            return slice(of(start), of(stop), of(step))
        case ast.List(items):
            return [of(item) for item in items]
        case ast.Tuple(items):
            return tuple(of(item) for item in items)
        case ast.UnaryOp(sign, operand):
            return OPERATORS[type(sign)](of(operand))
        case ast.BinOp(left, sign, right):
            return OPERATORS[type(sign)](of(left), of(right))
        case ast.BoolOp(sign, parts):
            return (all if isinstance(sign, ast.And) else any)(of(part) for part in parts)
        case ast.Compare(first, signs, others):
            pairs = zip(signs, pairwise(map(of, [first, *others])), strict=True)
            return all(OPERATORS[type(sign)](*pair) for sign, pair in pairs)
        case ast.Call(ast.Name(name), arguments, []) if name in FUNCTIONS:
            return FUNCTIONS[name](*map(of, arguments))
        case ast.ListComp(item, [ast.comprehension(ast.Name(name), source, tests)]):
            scopes = ({**names, name: each} for each in of(source))
            return [_value(item, s) for s in scopes if all(_value(test, s) for test in tests)]
    raise SyntaxError(ast.unparse(node))
