"""What each kind of argument becomes in tandem._core, whose functions call those of the C++ interface."""

from dataclasses import dataclass, field
from typing import NamedTuple

from arguments.arrays import Array, Eigenvalues, Matrix, Remarks, Vector
from arguments.base import GENERIC, Argument, Types
from arguments.options import Active, Bounds, Option, Pencil, Subset
from arguments.sorting import Select, Sort
from arguments.values import Balanced, Count, Factor, Number, Result, Size, Tolerance


class Value(NamedTuple):
    name: str
    cpp_type: str
    python_type: str


@dataclass
class Binding:
    """What the function takes, what it declares and passes to C++, and what it returns after `info`."""

    taken: list[Value] = field(default_factory=list)
    passed: list[str] = field(default_factory=list)
    local: str = ""
    returned: list[Value] = field(default_factory=list)


def _arrays(array: Array, names: list[str], passed: list[str]) -> Binding:
    strides = [f"{array.name}.stride()" for _ in array.strides()]
    return Binding([Value(name, "In", "_In") for name in names], passed + strides)


def bind(argument: Argument, types: Types) -> Binding:
    name = argument.name
    match argument:
        case Size(explicit=False) | Bounds() | Sort() | Tolerance() | Remarks():
            return Binding()
        case Select():
            return Binding(passed=["{}"])
        case Size():
            return Binding([Value(name, "Index", "int")], [name])
        case Subset():
            return Binding([Value("subset", "Bounds", "tuple[str, float, float]")], ["subset_of(subset)"])
        case Option():
            return Binding([Value(name, "char", "str")], [f"{argument.type}{{{name}}}"])
        case Pencil():
            return Binding([Value(name, "int", "int")], [f"static_cast<Pencil>({name})"])
        case Active():
            return Binding(
                [Value(name, "Ends", "tuple[int, int]")], [f"Range{{{name}.first, {name}.second}}"]
            )
        case Factor(of="scalar"):
            return Binding([Value(name, "std::complex<double>", "complex")], [f"scalar_of<T>({name})"])
        case Number():
            return Binding([Value(name, "double", "float")], [f"static_cast<Real<T>>({name})"])
        case Balanced():
            ends = [Value(f"{name}.{end}", "Index", "int") for end in ("begin", "end")]
            return Binding([], [name], f"Range {name};", ends)
        case Count():
            return Binding([], [name], f"Index {name} = 0;", [Value(name, "Index", "int")])
        case Result():
            return Binding([], [name], f"Real<T> {name} = 0;", [Value(name, "double", "float")])
        case Matrix():
            return _arrays(argument, [name], [f"{name}.matrix<T>()"])
        case Eigenvalues():
            both = [name, f"{name}i"]
            return _arrays(
                argument, both, [f"{part}.vector<T>()" for part in both[: len(argument.names(types))]]
            )
        case Vector():
            return _arrays(argument, [name], [f"{name}.vector<{GENERIC._asdict()[argument.of]}>()"])
    raise SystemExit(f"Python has nothing for {name}, of kind {type(argument).__name__}")


def gathered(arguments: list[Argument], part: str, types: Types = GENERIC) -> list[object]:
    """That list of all the bindings."""
    return [item for argument in arguments for item in getattr(bind(argument, types), part)]


def locals_of(arguments: list[Argument]) -> list[str]:
    return [local for argument in arguments if (local := bind(argument, GENERIC).local)]
