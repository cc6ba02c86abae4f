"""What each kind of argument becomes in the Fortran module.

A routine has a small specific procedure for each variant. They all call one body, whose arrays have no type.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from arguments.arrays import Matrix, Remarks, Strided, Vector
from arguments.base import Argument
from arguments.options import Active, Adjoint, Bounds, Option, Pencil, Subset
from arguments.sorting import Select, Sort
from arguments.values import Count, Cutoff, Factor, Magnitude, Result, Size, Solver, Tolerance
from routine_list import Precision

TYPES = {
    "s": "real(c_float)",
    "d": "real(c_double)",
    "c": "complex(c_float)",
    "z": "complex(c_double)",
    "i32": "integer(c_int32_t)",
    "i64": "integer(c_int64_t)",
}


class Form(NamedTuple):
    """An array's type, as a key of TYPES, and its rank. It prints as the function that describes one."""

    element: str
    rank: int
    batched: bool = False
    """With a further dimension, over the members of a batch."""

    def __str__(self) -> str:
        return f"{self.element}_{'vector' if self.rank == 1 else 'matrix'}{'_batch' * self.batched}"

    @property
    def colons(self) -> str:
        return ", ".join(":" * (self.rank + self.batched))

    @property
    def type(self) -> str:
        return TYPES[self.element]

    @property
    def bits(self) -> int:
        return {"s": 32, "d": 64, "c": 64, "z": 128, "i32": 32, "i64": 64}[self.element]


class Variant(NamedTuple):
    precision: Precision
    sides_rank: int = 2
    pivots: str = "i64"

    @property
    def real(self) -> str:
        return "s" if self.precision.real_type == "float" else "d"


class Dummy(NamedTuple):
    name: str
    attributes: str
    shape: str = ""

    def __str__(self) -> str:
        return f"{self.attributes} :: {self.name}{self.shape}"


@dataclass
class Binding:
    """`public` are the specific's dummies, `passed` what it gives the body, and `inner` the body's dummies.

    `to_c` has a value for each of C's parameters, where {0} and so on stand for the operands of `public`.
    """

    public: list[Dummy] = field(default_factory=list)
    passed: list[str] = field(default_factory=list)
    inner: list[Dummy] = field(default_factory=list)
    to_c: list[str] = field(default_factory=list)
    form: Form | None = None


def holds_sides(argument: Argument) -> bool:
    """Whether it has right-hand sides or the like, and so may be a vector."""
    return isinstance(argument, Matrix) and (argument.cols == "nrhs" or argument.name == "c")


def _converted(value: str, element: str) -> str:
    function, kind = TYPES[element].rstrip(")").split("(")
    return f"{function.replace('complex', 'cmplx')}({value}, kind={kind})"


def _value(name: str, public: str, passed: str, inner: str, to_c: str) -> Binding:
    dummies = [Dummy(name, f"{type}, intent(in)") for type in (public, inner)]
    return Binding(dummies[:1], [passed], dummies[1:], [to_c])


def _arrays(names: list[str], form: Form, written: bool, optional: bool, after: list[str]) -> Binding:
    attributes = f"{TYPES[form.element]}, intent({'inout' if written else 'in'}), target"
    return Binding(
        [Dummy(name, attributes + ", optional" * optional, f"({form.colons})") for name in names],
        [f"{form}({name})" for name in names],
        [Dummy(name, "type(array), intent(in)") for name in names],
        [f"{{{i}}}%at" for i in range(len(names))] + after + [f"{names[0]}%stride"] * form.batched,
        form,
    )


def bind(argument: Argument, variant: Variant, gives_type: bool = False) -> Binding:
    """With `gives_type`, nothing else tells this variant from another, so the argument cannot be optional."""
    name, scalar, real = argument.name, variant.precision.letter, variant.real
    names = [parameter.name for parameter in argument.parameters(variant.precision.in_c)]
    match argument:
        case Size(explicit=False):
            return Binding(to_c=[name])
        case Size() | Pencil() | Active():
            return Binding(
                [Dummy(name, "integer, intent(in)") for name in names],
                [f"int({name}, i8)" for name in names],
                [Dummy(name, "integer(i8), intent(in)") for name in names],
                names,
            )
        case Subset():
            return Binding(to_c=["byte(bounds%range)"])
        case Bounds():
            types = [TYPES[real], TYPES[real], "integer", "integer"]
            return Binding(
                [
                    Dummy(name, f"{type}, intent(in), optional")
                    for name, type in zip(names, types, strict=True)
                ],
                [f"{real}_subset({', '.join(names)})"],
                [Dummy("bounds", "type(subset), intent(in)")],
                [_converted("bounds%vl", real), _converted("bounds%vu", real), "bounds%il", "bounds%iu"],
            )
        case Sort():
            return Binding(to_c=["byte(merge('S', 'N', select%given))"])
        case Select():
            return Binding(
                [Dummy(name, f"procedure({scalar}_select), optional")],
                [f"{scalar}_selection({name})"],
                [Dummy(name, "type(selection), intent(in)")],
                [f"c_funloc({scalar}_selected)"],
            )
        case Option():
            read = "real_adjoint" if isinstance(argument, Adjoint) and scalar == real else "letter"
            return _value(name, "character(*)", f"{read}({name})", "character(kind=c_char)", f"byte({name})")
        case Tolerance():
            return Binding(to_c=[_converted("0", real)])
        case Factor(of="scalar"):
            return _value(name, TYPES[scalar], _converted(name, "z"), TYPES["z"], _converted(name, scalar))
        case Factor() | Cutoff() | Magnitude():
            return _value(name, TYPES[real], _converted(name, "d"), TYPES["d"], _converted(name, real))
        case Count():
            counts = [Dummy(name, "integer, intent(out)") for name in names]
            return Binding(counts, names, counts, [f"c_loc(wide_{name})" for name in names])
        case Result():
            result = Dummy(name, f"{TYPES[real]}, intent(out), target")
            return Binding([result], [f"c_loc({name})"], [Dummy(name, "type(c_ptr), intent(in)")], [name])
        case Solver(made=made):
            solver = [Dummy(name, f"type(tandem_solver), intent({'out' if made else 'in'}), target")]
            return Binding(solver, [name], solver, [f"c_loc({name}%handle)" if made else f"{name}%handle"])
        case Matrix():
            form = Form(scalar, variant.sides_rank if holds_sides(argument) else 2, argument.batched)
            return _arrays([name], form, argument.written, bool(argument.when) and not gives_type, ["{0}%ld"])
        case Remarks():
            return Binding(to_c=["{0}%at"])
        case Vector():
            element = {"integer": variant.pivots, "real": real, "scalar": scalar}[argument.of]
            optional = argument.length.endswith(" else 0")
            increment = ["1_i8"] if isinstance(argument, Strided) else []
            arrays = argument.names(variant.precision.in_c)
            return _arrays(arrays, Form(element, 1, argument.batched), argument.written, optional, increment)
    raise SystemExit(f"Fortran has nothing for {name}, of kind {type(argument).__name__}")
