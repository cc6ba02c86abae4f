"""What the template of <tandem/routines.hpp> needs."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from arguments.arrays import Matrix, Vector
from arguments.base import Parameter, Types
from arguments.values import Size
from formula import Scope, is_choice
from routine_list import Routine


class Expectation(NamedTuple):
    """Each {} in the message stands for one of `values`."""

    holds: str
    message: str
    values: list[str]


def scope(routine: Routine) -> Scope:
    return routine.scope(option="static_cast<char>({})")


def sizes(routine: Routine, length: str = "std::ssize({})") -> dict[str, str]:
    return routine.sizes_from_arrays("{}.{}()", length, "({1} == Op::none ? {0}.cols() : {0}.rows())")


def deducing(routine: Routine) -> list[Matrix]:
    return [matrix for matrix in routine.of_kind(Matrix) if matrix.gives_type]


def parameters(routine: Routine, types: Types) -> list[Parameter]:
    listed = [parameter for argument in routine.arguments for parameter in argument.cpp_parameters(types)]
    if deducing(routine):
        return listed
    first = routine.of_kind(Matrix)[0].name  # no matrix is always written, so this one gives T
    return [p._replace(type="View<Element, S>") if p.name == first else p for p in listed]


def expectations(routine: Routine, types: Types) -> Iterator[Expectation]:
    """What holds the other arrays to the sizes."""
    code, sources = scope(routine), sizes(routine)
    counted = {size.name: size.length_of for size in routine.of_kind(Size) if size.length_of}

    def expect(holds: str, otherwise: str, *formulas: str) -> Expectation:
        """A formula is shown by its value if it is a choice."""
        if any(is_choice(routine.let.get(formula, formula)) for formula in formulas):
            return Expectation(holds, otherwise, list(map(code, formulas)))
        return Expectation(holds, otherwise.format(*formulas), [])

    for formula, name, side in routine.extents:
        extent, spelled = f"{name}.{side}()", routine.let.get(formula, formula)
        if formula in counted:
            yield expect(f"{extent} >= {formula}", f"{extent} is less than {counted[formula]}.size()")
        elif is_choice(spelled):
            yield expect(f"{extent} == {code(formula)}", f"{extent} differs from {{}}", formula)
        elif extent != sources.get(formula):
            meaning = "".join(sources.get(word, word) for word in re.split(r"(\w+)", spelled))
            yield expect(f"{extent} == {code(formula)}", f"{extent} differs from {meaning}")
    for matrix in routine.of_kind(Matrix):
        shape = (matrix.rows, matrix.cols)
        wide_enough = f"{matrix.name}.cols() >= {code(matrix.cols)}"
        if matrix.corner:
            fits = f"{matrix.name}.rows() >= {code(matrix.rows)} && {wide_enough}"
            yield expect(fits, f"{matrix.name} does not have {{}} rows and {{}} columns", *shape)
        if matrix.when:
            fits = f"{matrix.name}.rows() == {code(matrix.rows)} && {wide_enough}"
            why = f"{matrix.name} does not have {{}} rows and at least {{}} columns"
            yield expect(f"!{code(matrix.when)} || ({fits})", why, *shape)
    for vector in routine.of_kind(Vector):
        length = vector.length
        if vector.batched:
            length = f"(batch - 1) * {vector.stride} + ({length}) if batch > 0 and ({length}) > 0 else 0"
        if vector.cpp_parameters(types) and vector.name not in counted.values():
            for name in vector.names(types):
                yield expect(f"std::ssize({name}) >= {code(length)}", f"{name} is shorter than {{}}", length)
