"""The arguments that are one value, going in or coming out."""

from dataclasses import dataclass, field

from formula import Scope

from arguments.base import GENERIC, Argument, Check, Parameter, Steps, Types


@dataclass(frozen=True)
class Size(Argument):
    """`least` and `most` are formulas. In C++ a size is a matrix's extent, or the `length_of` a vector.

    One that no array tells is `explicit`: C++ and the algorithms take it too. The inner dimension of a
    product is the `depth_of` a matrix under an option: the columns of op(A).
    """

    least: str | None = None
    most: str | None = None
    length_of: str | None = None
    explicit: bool = False
    depth_of: list[str] = field(default_factory=list, compare=False)

    def parameters(self, types: Types) -> list[Parameter]:
        return [Parameter(types.integer, self.name)]

    def checks(self, code: Scope) -> list[Check]:
        name = self.name
        checks = [Check(name, f"{name} < 0", f"{name} is negative")]
        for formula, sign, word in ((self.least, "<", "less"), (self.most, ">", "greater")):
            checks += [
                Check(name, f"{guard}{name} {sign} {code(bound)}", f"{name} is {word} than {bound}")
                for guard, bound in (code.branches(formula) if formula else [])
            ]
        return checks

    def operand(self, code: Scope) -> str | None:
        return f"call.{self.name}" if self.explicit else None

    def to_lapacke(self, code: Scope) -> list[str]:
        return [f"narrow({self.name})"]

    def cpp_parameters(self, types: Types) -> list[Parameter]:
        return self.parameters(types) if self.explicit else []


@dataclass(frozen=True)
class Number(Argument):
    """A real number, by value."""

    def parameters(self, types: Types) -> list[Parameter]:
        return [Parameter(types.real, self.name)]

    def operand(self, code: Scope) -> str:
        return f"call.{self.name}"

    def algorithm_parameters(self, view: str) -> list[Parameter]:
        return self.parameters(GENERIC)

    def to_lapacke(self, code: Scope) -> list[str]:
        return [self.name]

    def cpp_parameters(self, types: Types) -> list[Parameter]:
        return [Parameter(f"std::type_identity_t<{type}>", name) for type, name in self.parameters(types)]


@dataclass(frozen=True)
class Factor(Number):
    """A scalar, such as `alpha`. `of` is scalar or real."""

    of: str = "scalar"

    def parameters(self, types: Types) -> list[Parameter]:
        return [Parameter(types.real if self.of == "real" else types.scalar, self.name)]


@dataclass(frozen=True)
class Cutoff(Number):
    """A real number of either sign."""

    def from_lapack(self, types: Types) -> list[str]:
        return [f"{self.name} != nullptr ? *{self.name} : 0"]  # a query does not read it


@dataclass(frozen=True)
class Tolerance(Cutoff):
    """One that only the CPU has a use for. C++ passes 0, which asks for LAPACK's default."""

    def steps(self, code: Scope, on_device: bool) -> Steps:
        return Steps() if on_device else super().steps(code, on_device)

    def algorithm_parameters(self, view: str) -> list[Parameter]:
        return super().algorithm_parameters(view) if view == "HostView" else []

    def cpp_parameters(self, types: Types) -> list[Parameter]:
        return []

    def cpp_to_c(self, types: Types) -> list[str]:
        return ["0"]


@dataclass(frozen=True)
class Magnitude(Number):
    """A real number that is not negative."""

    def checks(self, code: Scope) -> list[Check]:
        return [Check(self.name, f"{self.name} < 0", f"{self.name} is negative")]


@dataclass(frozen=True)
class Result(Argument):
    """A real number that the call writes to host memory. A quick return writes `if_empty`."""

    if_empty: int

    def quick_return(self) -> str:
        return f"*{self.name} = {self.if_empty};"

    def parameters(self, types: Types) -> list[Parameter]:
        return [Parameter(f"{types.real}*", self.name)]

    def description(self, code: Scope, position: str) -> str:
        return f'Array::result("{self.name}", {position}, {self.name})'

    def operand(self, code: Scope) -> str:
        return f"*call.{self.name}"

    def algorithm_parameters(self, view: str) -> list[Parameter]:
        return [Parameter(type.replace("*", "&"), name) for type, name in self.parameters(GENERIC)]

    def cpp_parameters(self, types: Types) -> list[Parameter]:
        return [Parameter("std::type_identity_t<Real<T>>&", self.name)]

    def cpp_to_c(self, types: Types) -> list[str]:
        return [f"&{self.name}"]


@dataclass(frozen=True)
class Count(Result):
    """A result that is an integer. A call that fails with an error leaves it alone."""

    if_empty: int = 0

    def quick_return(self) -> str:
        return f"{self.name}.set(0, {self.if_empty});"

    def parameters(self, types: Types) -> list[Parameter]:
        return [Parameter(f"{types.integer}*", self.name)]

    def fields(self) -> list[Parameter]:
        return [Parameter("Integers<Index>", self.name)]

    def description(self, code: Scope, position: str) -> str:
        return f'Array::result("{self.name}", {position}, {self.name}.address())'

    def steps(self, code: Scope, on_device: bool) -> Steps:
        name = self.name
        return Steps(f"Index {name} = {self.if_empty};", name, f"call.{name}.set(0, {name});")

    def cpp_parameters(self, types: Types) -> list[Parameter]:
        return [Parameter("Index&", self.name)]


@dataclass(frozen=True)
class Balanced(Count):
    """The counts `ilo` and `ihi`. C++ gets one Range, such as gehrd takes."""

    ENDS = (Count("ilo", if_empty=1), Count("ihi"))

    def quick_return(self) -> str:
        return " ".join(end.quick_return() for end in self.ENDS)

    def parameters(self, types: Types) -> list[Parameter]:
        return [parameter for end in self.ENDS for parameter in end.parameters(types)]

    def fields(self) -> list[Parameter]:
        return [field for end in self.ENDS for field in end.fields()]

    def description(self, code: Scope, position: str) -> str:
        return ", ".join(end.description(code, f"{position} + {i}") for i, end in enumerate(self.ENDS))

    def steps(self, code: Scope, on_device: bool) -> Steps:
        low, high = (end.steps(code, on_device) for end in self.ENDS)
        return Steps(
            f"{low.before} {high.before}", f"{low.operand}, {high.operand}", f"{low.after} {high.after}"
        )

    def cpp_parameters(self, types: Types) -> list[Parameter]:
        return [Parameter("Range&", self.name)]

    def cpp_local(self, code: Scope) -> str:
        return "Index ilo = 1, ihi = 0;"

    def cpp_to_c(self, types: Types) -> list[str]:
        return ["&ilo", "&ihi"]

    def cpp_after(self) -> str:
        return f"{self.name} = {{ilo - 1, ihi}};"


@dataclass(frozen=True)
class Solver(Argument):
    """A solver object, or with `made` the place for a new one."""

    made: bool = False

    def parameters(self, types: Types) -> list[Parameter]:
        return [Parameter("tandem_solver**" if self.made else "tandem_solver*", self.name)]

    def checks(self, code: Scope) -> list[Check]:
        return [Check(self.name, f"{self.name} == nullptr", f"{self.name} is null")]
