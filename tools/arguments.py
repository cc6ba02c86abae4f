"""The kinds of argument in the routine list, and what each becomes in every interface."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

OPTION_LETTERS = {"Uplo": "UL", "Op": "NTC", "Diag": "NU", "Side": "LR"}


def cpp_expression(formula: str, scalar: str = "Index") -> str:
    """A formula from the list as C++."""
    return re.sub(r"\b(min|max)\(", rf"std::\1<{scalar}>(", formula)


class Parameter(NamedTuple):
    type: str
    name: str

    def __str__(self) -> str:
        return f"{self.type} {self.name}"


class Check(NamedTuple):
    """One of LAPACK's tests. The position of `parameter` is the error code."""

    parameter: str
    fails_if: str
    message: str


@dataclass(frozen=True)
class Argument(ABC):
    name: str

    @abstractmethod
    def parameters(self, scalar: str, integer: str) -> list[Parameter]:
        """In the C interface. LAPACK's symbols take the same, but all by address."""

    def fields(self) -> list[Parameter]:
        """In the struct that carries a call."""
        return self.parameters("T", "Index")

    def checks(self) -> list[Check]:
        return []

    def operand(self) -> str | None:
        """What the algorithms get, from the struct `call`."""
        return None

    def cpp_parameter(self) -> Parameter | None:
        """In the C++ interface."""
        return None

    def cpp_to_c(self) -> list[str]:
        """What the C++ interface passes to the C interface."""
        return [self.name]


@dataclass(frozen=True)
class Size(Argument):
    def parameters(self, scalar: str, integer: str) -> list[Parameter]:
        return [Parameter(integer, self.name)]

    def checks(self) -> list[Check]:
        return [Check(self.name, f"{self.name} < 0", f"{self.name} is negative")]


@dataclass(frozen=True)
class Option(Argument):
    """A character in C and Fortran, and the enum `type` in C++."""

    type: str

    def parameters(self, scalar: str, integer: str) -> list[Parameter]:
        return [Parameter("char", self.name)]

    def checks(self) -> list[Check]:
        letters = OPTION_LETTERS[self.type]
        message = f"{self.name} is not {', '.join(letters[:-1])} or {letters[-1]}"
        return [Check(self.name, f'!is_one_of({self.name}, "{letters}")', message)]

    def operand(self) -> str:
        return f"{self.type}{{upper_case(call.{self.name})}}"

    def cpp_parameter(self) -> Parameter:
        return Parameter(self.type, self.name)

    def cpp_to_c(self) -> list[str]:
        return [f"static_cast<char>({self.name})"]


@dataclass(frozen=True, kw_only=True)
class Array(Argument):
    written: bool = False

    @property
    def const(self) -> str:
        return "" if self.written else "const "

    @abstractmethod
    def description(self, position: int) -> str:
        """The api::Array that the dispatcher sees."""


@dataclass(frozen=True)
class Matrix(Array):
    """`rows` and `cols` name sizes."""

    rows: str
    cols: str

    @property
    def ld(self) -> str:
        return f"ld{self.name}"

    def parameters(self, scalar: str, integer: str) -> list[Parameter]:
        return [Parameter(f"{self.const}{scalar}*", self.name), Parameter(integer, self.ld)]

    def checks(self) -> list[Check]:
        least = f"max(1, {self.rows})"
        return [Check(self.ld, f"{self.ld} < {cpp_expression(least)}", f"{self.ld} is less than {least}")]

    def description(self, position: int) -> str:
        return f'Array::matrix("{self.name}", {position}, {self.name}, {self.rows}, {self.cols})'

    def operand(self) -> str:
        return f"{{call.{self.name}, call.{self.rows}, call.{self.cols}, call.{self.ld}}}"

    def cpp_parameter(self) -> Parameter:
        if self.written:
            return Parameter(f"View<T, Space{self.name.upper()}>", self.name)
        return Parameter("std::type_identity_t<MatrixView<const T>>", self.name)

    def cpp_to_c(self) -> list[str]:
        return [f"{self.name}.data()", f"{self.name}.ld()"]


@dataclass(frozen=True)
class Pivots(Array):
    """`length` is a formula. Pivots that are only read must lie in 1, ..., length."""

    length: str

    def parameters(self, scalar: str, integer: str) -> list[Parameter]:
        return [Parameter(f"{self.const}{integer}*", self.name)]

    def fields(self) -> list[Parameter]:
        return [Parameter(f"Pivots<{self.const}Index>", self.name)]

    def description(self, position: int) -> str:
        return f'Array::pivots("{self.name}", {position}, {self.name}, {cpp_expression(self.length)})'

    def operand(self) -> str:
        length = re.sub(r"\b([a-z]+)\b(?!\()", r"call.\1", self.length)
        return f"WidePivots(call.{self.name}, {cpp_expression(length)}).view()"

    def cpp_parameter(self) -> Parameter:
        return Parameter(f"std::span<{self.const}Index>", self.name)

    def cpp_to_c(self) -> list[str]:
        return [f"{self.name}.data()"]


KINDS: dict[str, type[Argument]] = {"size": Size, "option": Option, "matrix": Matrix, "pivots": Pivots}
