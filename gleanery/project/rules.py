"""Conditions across a record's attributes, such as `inner <= outer`. They are parsed, and never run as Python."""

import ast
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from gleanery.messages import Message

MAX_RULE_LENGTH = 300
GRAMMAR = Message("domain_file.grammar")

Values = Mapping[str, Any]
Term = Callable[[Values], Any]
"""Gives None when a value that it needs is missing."""

_ARITHMETIC: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: lambda left, right: Decimal(left) / right if right else None,
}
_COMPARISONS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.GtE: operator.ge,
    ast.Gt: operator.gt,
}


@dataclass(frozen=True)
class Rule:
    text: str
    attributes: tuple[str, ...]
    """In the order written. The first one is rejected when the rule is broken."""
    condition: Term

    def is_broken(self, values: Values) -> bool:
        """A comparison with a missing value may hold, so it breaks nothing, and nor does an `or` that it is part of."""
        return self.condition(values) is False


def parse_rule(text: str) -> Rule:
    """Raise ValueError for anything outside the grammar."""
    if len(text) > MAX_RULE_LENGTH:
        raise ValueError(Message("domain_file.long_rule", max_rule_length=MAX_RULE_LENGTH))
    try:
        tree = ast.parse(text.strip(), mode="eval").body
    except (SyntaxError, ValueError):
        raise ValueError(Message("domain_file.bad_rule", text=text, grammar=GRAMMAR)) from None
    names: list[str] = []
    condition = _condition(tree, names)
    if not names:
        raise ValueError(Message("domain_file.rule_without_attribute", text=text))
    return Rule(text, tuple(dict.fromkeys(names)), condition)


def _condition(node: ast.expr, names: list[str]) -> Term:
    match node:
        case ast.BoolOp(op, parts):
            return _joined([_condition(part, names) for part in parts], decisive=isinstance(op, ast.Or))
        case ast.Compare(first, ops, others) if all(type(op) in _COMPARISONS for op in ops):
            terms = [_amount(part, names) for part in (first, *others)]
            steps = [_applied(_COMPARISONS[type(op)], *terms[i : i + 2]) for i, op in enumerate(ops)]
            return _joined(steps, decisive=False)
        case ast.Call(ast.Name("close"), [left, right, ast.Constant(int() | float() as share)], []):
            margin = Decimal(str(share))
            return _applied(lambda a, b: abs(a - b) <= margin * abs(b), _amount(left, names), _amount(right, names))
    raise ValueError(Message("domain_file.not_a_condition", text=ast.unparse(node), grammar=GRAMMAR))


def _amount(node: ast.expr, names: list[str]) -> Term:
    match node:
        case ast.Name(name):
            names.append(name)
            return lambda values: values.get(name)
        case ast.Constant(int() | float() as number) if not isinstance(number, bool):
            constant = Decimal(str(number))
            return lambda values: constant
        case ast.UnaryOp(ast.USub(), operand):
            return _applied(operator.sub, lambda values: 0, _amount(operand, names))
        case ast.BinOp(left, op, right) if type(op) in _ARITHMETIC:
            return _applied(_ARITHMETIC[type(op)], _amount(left, names), _amount(right, names))
    raise ValueError(Message("domain_file.not_allowed", text=ast.unparse(node), grammar=GRAMMAR))


def _applied(function: Callable[[Any, Any], Any], left: Term, right: Term) -> Term:
    return lambda values: None if (a := left(values)) is None or (b := right(values)) is None else function(a, b)


def _joined(parts: list[Term], decisive: bool) -> Term:
    """`and` or `or`: one part that gives `decisive` settles it."""

    def joined(values: Values) -> bool | None:
        answers = [part(values) for part in parts]
        return decisive if decisive in answers else None if None in answers else not decisive

    return parts[0] if len(parts) == 1 else joined
