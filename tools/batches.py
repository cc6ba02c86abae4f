"""What the templates need for a batched routine. Its arrays are numbered in order."""

from collections.abc import Iterator

from arguments.arrays import Array, Infos, Matrix, Pivots, Vector
from arguments.base import GENERIC, Argument, Parameter, Types
from arguments.values import Size
from formula import Scope
from routine_list import Routine


def _element(array: Array) -> str:
    return array.element(GENERIC) if isinstance(array, Vector) else f"{array.const}T"


def _triangle(matrix: Matrix, code: Scope) -> str:
    """The only one that may be written."""
    if not matrix.triangle or matrix.filled is True:
        return "std::nullopt"
    uplo = "std::optional(to_option<Uplo>(call.uplo))"
    return f"{code(matrix.filled)} ? std::nullopt : {uplo}" if isinstance(matrix.filled, str) else uplo


def arrays(routine: Routine, code: Scope) -> Iterator[str]:
    """Its BatchArrays, from the struct `call`."""
    for array in routine.arrays:
        data = f"call.{array.name}{'.wide' if isinstance(array, Pivots) else ''}"
        match array:
            case Infos():
                yield f"BatchArray::vectors({data}, 1, 1)"
            case Vector():
                yield f"BatchArray::vectors({data}, {code(array.length)}, call.{array.stride})"
            case Matrix():
                shape = f"{', '.join(array.shape(code))}, call.{array.ld}, call.{array.stride}"
                yield f"BatchArray::matrices({data}, {shape}, {_triangle(array, code)})"


def member_fields(routine: Routine) -> Iterator[str]:
    """Those of the single routine's struct, from `call` and the addresses `at`."""
    assert routine.single
    places = {
        array.name: f"static_cast<{_element(array)}*>(at[{i}])" for i, array in enumerate(routine.arrays)
    }
    for argument in routine.single.arguments:
        yield from (places.get(name, f"call.{name}") for _, name in argument.fields())


def operands(routine: Routine, code: Scope) -> Iterator[str]:
    """What the algorithm gets, from `call`, and `count` members of the arrays `x`."""
    numbers = {array.name: i for i, array in enumerate(routine.arrays)}
    for argument in routine.arguments:
        match argument:
            case Infos():
                yield f"x[{numbers[argument.name]}].column<Index>(count)"
            case Array():
                yield f"x[{numbers[argument.name]}].view<{_element(argument)}>(count)"
            case Size():
                pass
            case _:
                yield str(argument.operand(code))


def fields_by_pointers(routine: Routine, types: Types) -> Iterator[str]:
    """Those of its own struct, in the C function that takes arrays of pointers."""
    values: dict[str, str] = {}
    for array in routine.arrays:
        if array.batched:
            values |= {array.name: f"as_member({array.name})", array.stride: "no_stride"}
    return (values.get(name, name) for argument in routine.arguments for name in argument.from_c(types))


def _as_in_c(argument: Argument) -> list[Parameter] | None:
    """Without views, C++ takes the sizes and the arrays of pointers as C does."""
    if isinstance(argument, Size | Infos):
        return argument.parameters(GENERIC)
    if not isinstance(argument, Array):
        return None
    pointers = f"{_element(argument)}* const*"
    deduces = isinstance(argument, Matrix) and argument.gives_type
    array = Parameter(pointers if deduces else f"std::type_identity_t<{pointers}>", argument.name)
    return [array, Parameter("Index", argument.ld)] if isinstance(argument, Matrix) else [array]


def cpp_by_pointers(routine: Routine) -> list[Parameter]:
    return [p for each in routine.arguments for p in _as_in_c(each) or each.cpp_parameters(GENERIC)]


def cpp_to_c_by_pointers(routine: Routine) -> Iterator[str]:
    for argument in routine.arguments:
        yield from [p.name for p in _as_in_c(argument) or []] or argument.cpp_to_c(GENERIC)
