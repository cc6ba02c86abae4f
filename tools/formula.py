"""The formulas of the routine list: Python expressions in a routine's sizes and options."""

import ast
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.And: "&&",
    ast.Or: "||",
}
CONSTANTS = {"complex": "is_complex<T>", "zero": "T{0}", "one": "T{1}"}


@cache
def parse(formula: str) -> ast.expr:
    return ast.parse(formula, mode="eval").body


def names_in(formula: str) -> list[str]:
    return [node.id for node in ast.walk(parse(formula)) if isinstance(node, ast.Name)]


def is_choice(formula: str) -> bool:
    """Whether it has a condition, and so is not fit for a message."""
    return any(isinstance(node, ast.IfExp) for node in ast.walk(parse(formula)))


@dataclass(frozen=True)
class Scope:
    """Turns formulas into C++. `spell` gives the code for a name, and `number` the type of the arithmetic."""

    spell: Callable[[str], str]
    number: str = "Index"

    def __call__(self, formula: str) -> str:
        return self._code(parse(formula))

    def branches(self, formula: str) -> list[tuple[str, str]]:
        """Its alternatives, each after code to put before a test that applies only to that one."""
        node = parse(formula)
        if not isinstance(node, ast.IfExp):
            return [("", formula)]
        condition = self._code(node.test)
        return [
            (f"{negation}{condition} && {guard}", branch)
            for negation, side in (("", node.body), ("!", node.orelse))
            for guard, branch in self.branches(ast.unparse(side))
        ]

    def _code(self, node: ast.expr) -> str:
        match node:
            case ast.Name(name):
                return CONSTANTS.get(name) or self.spell(name)
            case ast.Constant(value):
                return repr(value)
            case ast.Compare(option, [ast.In()], [ast.Constant(str(letters))]):
                return "(" + " || ".join(f"{self._code(option)} == '{letter}'" for letter in letters) + ")"
            case ast.BinOp(left, operator, right) | ast.Compare(left, [operator], [right]):
                return f"({self._code(left)} {OPERATORS[type(operator)]} {self._code(right)})"
            case ast.BoolOp(logical, operands):
                return "(" + f" {OPERATORS[type(logical)]} ".join(map(self._code, operands)) + ")"
            case ast.IfExp(condition, yes, no):
                return f"({self._code(condition)} ? {self._code(yes)} : {self._code(no)})"
            case ast.Call(ast.Name("lg"), [only]):
                return f"ceil_log2({self._code(only)})"
            case ast.Call(ast.Name("min" | "max"), [only]):
                return self._code(only)
            case ast.Call(ast.Name("min" | "max" as function) as name, [first, *rest]):
                others = self._code(ast.Call(name, rest, []))
                return f"std::{function}<{self.number}>({self._code(first)}, {others})"
        raise ValueError(f"'{ast.unparse(node)}' is not a formula")
