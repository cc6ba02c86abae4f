"""Turns the formulas of the routine list into Fortran."""

import ast

from formula import OPERATORS, parse

SPELLINGS = OPERATORS | {ast.NotEq: "/=", ast.And: ".and.", ast.Or: ".or."}


def translate(formula: str, let: dict[str, str]) -> str:
    """Every integer in the result has the kind i8."""

    def code(node: ast.expr) -> str:
        match node:
            case ast.Name("range" | "il" | "iu" as name):
                return f"bounds%{name}"
            case ast.Name(name):
                return translate(let[name], let) if name in let else name
            case ast.Constant(value):
                return f"{value}_i8" if isinstance(value, int) else repr(value)
            case ast.Compare(option, [ast.In()], [letters]):
                return f"(index({code(letters)}, {code(option)}) > 0)"
            case ast.BinOp(left, operator, right) | ast.Compare(left, [operator], [right]):
                return f"({code(left)} {SPELLINGS[type(operator)]} {code(right)})"
            case ast.BoolOp(logical, operands):
                return "(" + f" {SPELLINGS[type(logical)]} ".join(map(code, operands)) + ")"
            case ast.IfExp(condition, yes, no):
                return f"merge({code(yes)}, {code(no)}, {code(condition)})"
            case ast.Call(ast.Name("min" | "max" as function), operands):
                return f"{function}({', '.join(map(code, operands))})"
        raise ValueError(f"'{ast.unparse(node)}' is not a formula for a shape")

    return code(parse(formula))
