"""The arguments that choose what a routine does, and on which part."""

from dataclasses import dataclass

from formula import Scope

from arguments.base import Argument, Check, Parameter, Types

OPTION_VALUES = {
    "Uplo": {"U": "upper", "L": "lower"},
    "Op": {"N": "none", "T": "transpose", "C": "adjoint"},
    "Diag": {"N": "non_unit", "U": "unit"},
    "Side": {"L": "left", "R": "right"},
    "Norm": {"1": "one", "O": "one", "I": "infinity"},
    "Job": {"N": "values", "V": "vectors"},
    "SchurJob": {"E": "values", "S": "form"},
    "Basis": {"N": "none", "V": "given", "I": "identity"},
    "Balance": {"N": "none", "P": "permute", "S": "scale", "B": "both"},
    "Sense": {"N": "none", "E": "values", "V": "vectors", "B": "both"},
    "SingularVectors": {"A": "all", "S": "thin", "O": "overwrite", "N": "none"},
    "BidiagonalFactor": {"Q": "q", "P": "p"},
}
"""Each type's letters, and their names in C++."""


@dataclass(frozen=True)
class Option(Argument):
    """A character in C and Fortran, and the enum `type` in C++. `letters` narrows the type's own.

    It is also bad if the formula `clash` holds, for the reason `why`.
    """

    type: str
    letters: str | None = None
    clash: str | None = None
    why: str = ""

    def parameters(self, types: Types) -> list[Parameter]:
        return [Parameter("char", self.name)]

    @property
    def accepted(self) -> str:
        return self.letters or "".join(OPTION_VALUES[self.type])

    def check(self, letters: str, when: str = "") -> Check:
        message = f"{self.name} is not {', '.join(letters[:-1])} or {letters[-1]}"
        return Check(self.name, f'{when}!is_one_of({self.name}, "{letters}")', message)

    def checks(self, code: Scope) -> list[Check]:
        clashes = [Check(self.name, code(self.clash), self.why)] if self.clash else []
        return [self.check(self.accepted), *clashes]

    def operand(self, code: Scope) -> str:
        return f"to_option<{self.type}>(call.{self.name})"

    def to_lapacke(self, code: Scope) -> list[str]:
        return [f"static_cast<char>({self.name})"]

    def cpp_parameters(self, types: Types) -> list[Parameter]:
        return [Parameter(self.type, self.name)]

    def cpp_to_c(self, types: Types) -> list[str]:
        return [f"static_cast<char>({self.name})"]


@dataclass(frozen=True)
class Adjoint(Option):
    """An Op that is none or the adjoint, whose letter is T for real scalars and C for complex ones."""

    type: str = "Op"

    def checks(self, code: Scope) -> list[Check]:
        return [self.check("NT", "!is_complex<T> && "), self.check("NC", "is_complex<T> && ")]

    def to_lapacke(self, code: Scope) -> list[str]:
        return [f"{self.name} == Op::none ? 'N' : is_complex<T> ? 'C' : 'T'"]

    def cpp_to_c(self, types: Types) -> list[str]:
        return [f"detail::letter_for<T>({self.name})"]


@dataclass(frozen=True, kw_only=True)
class Extended(Option):
    """An option of which LAPACK, and so its symbol here, takes only the one letter `in_lapack`."""

    in_lapack: str

    def fields(self) -> list[Parameter]:
        return [*super().fields(), Parameter("bool", f"strict_{self.name}")]

    def from_c(self, types: Types) -> list[str]:
        return [*super().from_c(types), "false"]

    def from_lapack(self, types: Types) -> list[str]:
        return [*super().from_lapack(types), "true"]

    def checks(self, code: Scope) -> list[Check]:
        refused = f"strict_{self.name} && {code(f'{self.name} != {self.in_lapack!r}')}"
        return [Check(self.name, refused, f"{self.name} is not {self.in_lapack}"), *super().checks(code)]


@dataclass(frozen=True)
class Subset(Option):
    """LAPACK's `range`. With the `bounds` that come later in the list, it makes a tandem::Subset."""

    type: str = "Subset"
    letters: str = "AVI"

    def operand(self, code: Scope) -> str:
        return f"to_subset(call.{self.name}, call.vl, call.vu, call.il, call.iu)"

    def cpp_parameters(self, types: Types) -> list[Parameter]:
        return [Parameter("const Subset&", "subset")]

    def cpp_to_c(self, types: Types) -> list[str]:
        return [self.name]


@dataclass(frozen=True)
class Bounds(Argument):
    """`vl`, `vu`, `il` and `iu`, for a spectrum of `n` values. Only the pair that `range` names is read."""

    def parameters(self, types: Types) -> list[Parameter]:
        names = {types.real: ("vl", "vu"), types.integer: ("il", "iu")}
        return [Parameter(type, name) for type, pair in names.items() for name in pair]

    def from_lapack(self, types: Types) -> list[str]:
        used = {"vl": "V", "vu": "V", "il": "I", "iu": "I"}
        return [f"upper_case(*range) == '{letter}' ? *{name} : 0" for name, letter in used.items()]

    def checks(self, code: Scope) -> list[Check]:
        by_value, by_place = code("range == 'V'"), code("range == 'I'")
        return [
            Check("vu", f"{by_value} && n > 0 && !(vl < vu)", "vu is not greater than vl"),
            Check("il", f"{by_place} && il < 1", "il is less than 1"),
            Check("il", f"{by_place} && il > {code('max(1, n)')}", "il is greater than max(1, n)"),
            Check("iu", f"{by_place} && iu < {code('min(n, il)')}", "iu is less than min(n, il)"),
            Check("iu", f"{by_place} && iu > n", "iu is greater than n"),
        ]


@dataclass(frozen=True)
class Active(Argument):
    """`ilo` and `ihi`, in a matrix whose `order` is a formula. C++ and the algorithms have a Range."""

    order: str

    def parameters(self, types: Types) -> list[Parameter]:
        return [Parameter(types.integer, "ilo"), Parameter(types.integer, "ihi")]

    def checks(self, code: Scope) -> list[Check]:
        highest, lowest = f"max(1, {self.order})", f"min(ilo, {self.order})"
        return [
            Check("ilo", "ilo < 1", "ilo is less than 1"),
            Check("ilo", f"ilo > {code(highest)}", f"ilo is greater than {highest}"),
            Check("ihi", f"ihi < {code(lowest)}", f"ihi is less than {lowest}"),
            Check("ihi", f"ihi > {code(self.order)}", f"ihi is greater than {self.order}"),
        ]

    def operand(self, code: Scope) -> str:
        return "Range{call.ilo - 1, call.ihi}"

    def to_lapacke(self, code: Scope) -> list[str]:
        return ["narrow(ilo)", "narrow(ihi)"]

    def cpp_parameters(self, types: Types) -> list[Parameter]:
        return [Parameter("Range", self.name)]

    def cpp_to_c(self, types: Types) -> list[str]:
        return [f"{self.name}.begin + 1", f"{self.name}.end"]


@dataclass(frozen=True)
class Pencil(Argument):
    """LAPACK's `itype`."""

    def parameters(self, types: Types) -> list[Parameter]:
        return [Parameter(types.integer, self.name)]

    def checks(self, code: Scope) -> list[Check]:
        return [Check(self.name, f"{self.name} < 1 || {self.name} > 3", f"{self.name} is not 1, 2 or 3")]

    def operand(self, code: Scope) -> str:
        return f"static_cast<Pencil>(call.{self.name})"

    def to_lapacke(self, code: Scope) -> list[str]:
        return [f"static_cast<Int>({self.name})"]

    def cpp_parameters(self, types: Types) -> list[Parameter]:
        return [Parameter("Pencil", self.name)]

    def cpp_to_c(self, types: Types) -> list[str]:
        return [f"static_cast<Index>({self.name})"]
