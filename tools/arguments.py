"""The kinds of argument in the routine list, and what each becomes in every interface."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

from formula import Scope

OPTION_LETTERS = {"Uplo": "UL", "Op": "NTC", "Diag": "NU", "Side": "LR", "Norm": "1OI"}


class Types(NamedTuple):
    """What an interface calls each kind of number."""

    scalar: str
    real: str
    integer: str


GENERIC = Types("T", "Real<T>", "Index")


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
    def parameters(self, types: Types) -> list[Parameter]:
        """In the C interface. LAPACK's symbols take the same, but all by address."""

    def fields(self) -> list[Parameter]:
        """In the struct that carries a call."""
        return self.parameters(GENERIC)

    def checks(self, code: Scope) -> list[Check]:
        return []

    def description(self, code: Scope, position: int) -> str | None:
        """The api::Array that the dispatcher sees."""
        return None

    def operand(self, code: Scope) -> str | None:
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
    """`least` and `most` are formulas. In C++ a size is a matrix's extent, or the `length_of` a vector."""

    least: str | None = None
    most: str | None = None
    length_of: str | None = None

    def parameters(self, types: Types) -> list[Parameter]:
        return [Parameter(types.integer, self.name)]

    def checks(self, code: Scope) -> list[Check]:
        name = self.name
        checks = [Check(name, f"{name} < 0", f"{name} is negative")]
        if self.least:
            checks.append(Check(name, f"{name} < {code(self.least)}", f"{name} is less than {self.least}"))
        if self.most:
            checks.append(Check(name, f"{name} > {code(self.most)}", f"{name} is greater than {self.most}"))
        return checks


@dataclass(frozen=True)
class Option(Argument):
    """A character in C and Fortran, and the enum `type` in C++. `letters` narrows the type's own."""

    type: str
    letters: str | None = None

    def parameters(self, types: Types) -> list[Parameter]:
        return [Parameter("char", self.name)]

    def check(self, letters: str, when: str = "") -> Check:
        message = f"{self.name} is not {', '.join(letters[:-1])} or {letters[-1]}"
        return Check(self.name, f'{when}!is_one_of({self.name}, "{letters}")', message)

    def checks(self, code: Scope) -> list[Check]:
        return [self.check(self.letters or OPTION_LETTERS[self.type])]

    def operand(self, code: Scope) -> str:
        return f"to_option<{self.type}>(call.{self.name})"

    def cpp_parameter(self) -> Parameter:
        return Parameter(self.type, self.name)

    def cpp_to_c(self) -> list[str]:
        return [f"static_cast<char>({self.name})"]


@dataclass(frozen=True)
class Adjoint(Option):
    """An Op that is none or the adjoint, whose letter is T for real scalars and C for complex ones."""

    type: str = "Op"

    def checks(self, code: Scope) -> list[Check]:
        return [self.check("NT", "!is_complex<T> && "), self.check("NC", "is_complex<T> && ")]

    def cpp_to_c(self) -> list[str]:
        return [f"detail::letter_for<T>({self.name})"]


@dataclass(frozen=True)
class Magnitude(Argument):
    """A real number that is not negative."""

    def parameters(self, types: Types) -> list[Parameter]:
        return [Parameter(types.real, self.name)]

    def checks(self, code: Scope) -> list[Check]:
        return [Check(self.name, f"{self.name} < 0", f"{self.name} is negative")]

    def operand(self, code: Scope) -> str:
        return f"call.{self.name}"

    def cpp_parameter(self) -> Parameter:
        return Parameter("std::type_identity_t<Real<T>>", self.name)


@dataclass(frozen=True)
class Result(Argument):
    """A real number that the call writes to host memory. A quick return writes `if_empty`."""

    if_empty: int

    def parameters(self, types: Types) -> list[Parameter]:
        return [Parameter(f"{types.real}*", self.name)]

    def description(self, code: Scope, position: int) -> str:
        return f'Array::result("{self.name}", {position}, {self.name})'

    def operand(self, code: Scope) -> str:
        return f"*call.{self.name}"

    def cpp_parameter(self) -> Parameter:
        return Parameter("std::type_identity_t<Real<T>>&", self.name)

    def cpp_to_c(self) -> list[str]:
        return [f"&{self.name}"]


@dataclass(frozen=True, kw_only=True)
class Array(Argument):
    written: bool = False

    @property
    def const(self) -> str:
        return "" if self.written else "const "


@dataclass(frozen=True)
class Matrix(Array):
    """`rows` and `cols` are formulas."""

    rows: str
    cols: str

    @property
    def ld(self) -> str:
        return f"ld{self.name}"

    def parameters(self, types: Types) -> list[Parameter]:
        return [Parameter(f"{self.const}{types.scalar}*", self.name), Parameter(types.integer, self.ld)]

    def checks(self, code: Scope) -> list[Check]:
        least = self.rows.replace("(", "(1, ", 1) if self.rows.startswith("max(") else f"max(1, {self.rows})"
        return [
            Check(self.ld, f"{self.ld} < {code(f'max(1, {self.rows})')}", f"{self.ld} is less than {least}")
        ]

    def description(self, code: Scope, position: int) -> str:
        return f'Array::matrix("{self.name}", {position}, {self.name}, {code(self.rows)}, {code(self.cols)})'

    def operand(self, code: Scope) -> str:
        return f"{{call.{self.name}, {code(self.rows)}, {code(self.cols)}, call.{self.ld}}}"

    def cpp_parameter(self) -> Parameter:
        if self.written:
            return Parameter(f"View<T, Space{self.name.upper()}>", self.name)
        return Parameter("std::type_identity_t<MatrixView<const T>>", self.name)

    def cpp_to_c(self) -> list[str]:
        return [f"{self.name}.data()", f"{self.name}.ld()"]


@dataclass(frozen=True)
class Vector(Array):
    """`length` is a formula, and `of` is scalar or real. The algorithms get a column."""

    length: str
    of: str = "scalar"

    def element(self, types: Types) -> str:
        return f"{self.const}{types._asdict()[self.of]}"

    def parameters(self, types: Types) -> list[Parameter]:
        return [Parameter(f"{self.element(types)}*", self.name)]

    def description(self, code: Scope, position: int) -> str:
        return f'Array::matrix("{self.name}", {position}, {self.name}, {code(self.length)}, 1)'

    def operand(self, code: Scope) -> str:
        return f"{{call.{self.name}, {code(self.length)}, 1}}"

    def cpp_parameter(self) -> Parameter:
        return Parameter(f"std::type_identity_t<std::span<{self.element(GENERIC)}>>", self.name)

    def cpp_to_c(self) -> list[str]:
        return [f"{self.name}.data()"]


@dataclass(frozen=True)
class Pivots(Vector):
    """Pivots that are only read must lie in 1, ..., length."""

    of: str = "integer"

    def fields(self) -> list[Parameter]:
        return [Parameter(f"Pivots<{self.element(GENERIC)}>", self.name)]

    def description(self, code: Scope, position: int) -> str:
        return f'Array::pivots("{self.name}", {position}, {self.name}, {code(self.length)})'

    def operand(self, code: Scope) -> str:
        return f"WidePivots(call.{self.name}, {code(self.length)}).view()"

    def cpp_parameter(self) -> Parameter:
        return Parameter(f"std::span<{self.element(GENERIC)}>", self.name)


@dataclass(frozen=True)
class Workspace(Argument):
    """Only LAPACK's symbols have it, and with `only` just the real or the complex ones.

    `of` is scalar, real or integer. With `least`, a formula for the shortest that LAPACK accepts, its length
    is the next argument. `best` is about what LAPACK answers to a query, where that is more.
    """

    of: str = "scalar"
    only: str | None = None
    least: str | None = None
    best: str | None = None

    @property
    def length(self) -> str:
        return f"l{self.name}"

    def parameters(self, types: Types) -> list[Parameter]:
        array = Parameter(f"{types._asdict()[self.of]}*", self.name)
        return [array, Parameter(types.integer, self.length)] if self.least else [array]


KINDS: dict[str, type[Argument]] = {
    kind.__name__.lower(): kind
    for kind in (Size, Option, Adjoint, Magnitude, Result, Matrix, Vector, Pivots, Workspace)
}
