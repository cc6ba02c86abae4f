"""What every kind of argument says about itself to the templates."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

from formula import Scope


class Types(NamedTuple):
    """What an interface calls each kind of number."""

    scalar: str
    real: str
    integer: str
    domain: str | None = None
    """Real or complex, if the scalar is known to be."""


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


class Steps(NamedTuple):
    """What an argument adds to the call of an algorithm: a statement before, an operand, one after."""

    before: str | None = None
    operand: str | None = None
    after: str | None = None


@dataclass(frozen=True)
class Argument(ABC):
    name: str

    @abstractmethod
    def parameters(self, types: Types) -> list[Parameter]:
        """In the C interface. LAPACK's symbols take the same, but all by address."""

    def fields(self) -> list[Parameter]:
        """In the struct that carries a call."""
        return self.parameters(GENERIC)

    def from_c(self, types: Types) -> list[str]:
        """The values of those fields, in the C interface."""
        return [p.name for p in self.parameters(types)]

    def from_lapack(self, types: Types) -> list[str]:
        """Likewise, in one of LAPACK's symbols."""
        return [p.name if p.type.endswith("*") else f"*{p.name}" for p in self.parameters(types)]

    def checks(self, code: Scope) -> list[Check]:
        return []

    def description(self, code: Scope, position: str) -> str | None:
        """The api::Array that the dispatcher sees."""
        return None

    def operand(self, code: Scope) -> str | None:
        """What the algorithms get, from the struct `call`."""
        return None

    def steps(self, code: Scope, on_device: bool) -> Steps:
        return Steps(operand=self.operand(code))

    def algorithm_parameters(self, view: str) -> list[Parameter]:
        """What they declare for that operand. `view` is HostView in `cpu::`, and MatrixView in `hybrid::`."""
        return self.cpp_parameters(GENERIC)

    def to_lapacke(self, code: Scope) -> list[str]:
        """What a plain `cpu::` function passes to LAPACKE."""
        raise SystemExit(f"{self.name}, of the kind {type(self).__name__}, needs a cpu:: function by hand")

    def cpp_parameters(self, types: Types) -> list[Parameter]:
        """In the C++ interface."""
        return []

    def cpp_local(self, code: Scope) -> str | None:
        """A declaration in the C++ interface, once its shapes agree."""
        return None

    def cpp_after(self) -> str | None:
        """A statement in the C++ interface, after a call that did not throw."""
        return None

    def cpp_to_c(self, types: Types) -> list[str]:
        """What the C++ interface passes to the C interface."""
        return [p.name for p in self.parameters(types)]
