"""The arguments with which gees sorts. The algorithms see none of them: api/sorting.hpp does the work."""

from dataclasses import dataclass

from formula import Scope

from arguments.base import Argument, Check, Parameter, Steps, Types
from arguments.options import Option
from arguments.values import Count

C_SELECTORS = {
    "float": "tandem_sselect",
    "double": "tandem_dselect",
    "tandem_complex_float": "tandem_cselect",
    "tandem_complex_double": "tandem_zselect",
}


@dataclass(frozen=True)
class Sort(Option):
    """LAPACK's `sort`. C++ and Fortran tell it from whether there is a `select`."""

    type: str = "Sort"
    letters: str = "NS"

    def steps(self, code: Scope, on_device: bool) -> Steps:
        return Steps()

    def cpp_parameters(self, types: Types) -> list[Parameter]:
        return []

    def cpp_to_c(self, types: Types) -> list[str]:
        return ["select ? 'S' : 'N'"]


@dataclass(frozen=True)
class Select(Argument):
    """The program's function of an eigenvalue. LAPACK's symbols get it as one more address."""

    def parameters(self, types: Types) -> list[Parameter]:
        return [
            Parameter(f"{C_SELECTORS[types.scalar] if types.integer == 'int64_t' else 'void'}*", self.name)
        ]

    def fields(self) -> list[Parameter]:
        return [Parameter("Selector<T>*", self.name)]

    def from_lapack(self, types: Types) -> list[str]:
        return [f"reinterpret_cast<Selector<T>*>({self.name})"]

    def checks(self, code: Scope) -> list[Check]:
        sorts = code("sort == 'S'")
        return [Check(self.name, f"{sorts} && {self.name} == nullptr", f"{self.name} is null")]

    def algorithm_parameters(self, view: str) -> list[Parameter]:
        return []

    def cpp_parameters(self, types: Types) -> list[Parameter]:
        return [Parameter("const std::type_identity_t<Selection<T>>&", self.name)]

    def cpp_local(self, code: Scope) -> str:
        return f"const detail::LentSelection<T> lent({self.name});"

    def cpp_to_c(self, types: Types) -> list[str]:
        return ["lent.function()"]


@dataclass(frozen=True)
class Selected(Count):
    """`sdim`, which is 0 until the eigenvalues are sorted."""

    def steps(self, code: Scope, on_device: bool) -> Steps:
        return Steps(after=f"call.{self.quick_return()}")

    def algorithm_parameters(self, view: str) -> list[Parameter]:
        return []
