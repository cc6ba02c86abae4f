"""What the templates need for one routine's part of the Fortran module."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product

from arguments.arrays import Matrix, Pivots, Remarks
from arguments.base import Argument, Parameter
from arguments.options import Bounds, Subset
from arguments.sorting import Select
from arguments.values import Size, Solver
from routine_list import PRECISIONS, Precision, Routine

from fortran.arguments import TYPES, Binding, Variant, bind, holds_sides

BY_VALUE = {p.c_type: TYPES[p.letter] for p in PRECISIONS} | {
    "int64_t": TYPES["i64"],
    "char": "integer(c_signed_char)",
}


@dataclass(frozen=True)
class Body:
    """The precisions of a routine that have the same parameters, and so share one."""

    routine: Routine
    precisions: list[Precision]

    @property
    def name(self) -> str:
        return f"{self.routine.name}_{''.join(precision.letter for precision in self.precisions)}_body"

    @property
    def variants(self) -> list[Variant]:
        batched = self.routine.single is not None
        takes_vectors = any(map(holds_sides, self.routine.arguments)) and not (self.routine.blas or batched)
        ranks = (2, 1) if takes_vectors else (2,)
        has_pivots = any(type(argument) is Pivots for argument in self.routine.arguments)
        pivots = ("i64", "i32") if has_pivots and not batched else ("i64",)
        return [Variant(*choice) for choice in product(self.precisions, ranks, pivots)]

    def specific_name(self, variant: Variant) -> str:
        return f"{self.routine.name_in(variant.precision)}_{variant.sides_rank}_{variant.pivots}"

    def bindings(self, variant: Variant) -> dict[Argument, Binding]:
        """In Fortran's order, which has the optional bounds and `select` last."""
        only_optional = all(matrix.when for matrix in self.routine.of_kind(Matrix))
        gives_type = only_optional and variant.precision.domain == "complex"
        arguments = sorted(self.routine.arguments, key=lambda argument: isinstance(argument, Bounds | Select))
        return {argument: bind(argument, variant, gives_type) for argument in arguments}

    def gathered(self, part: str, variant: Variant | None = None) -> list[object]:
        """That field of all the bindings."""
        bindings = self.bindings(variant or self.variants[0]).values()
        return [item for binding in bindings for item in getattr(binding, part)]

    @cached_property
    def positions(self) -> dict[str, int]:
        """Of the public dummies, from 1. The arrays that only C sees come after those."""
        bindings = self.bindings(self.variants[0]).values()
        names = [dummy.name for binding in bindings for dummy in binding.public]
        names += [remarks.name for remarks in self.routine.of_kind(Remarks)]
        return {name: position for position, name in enumerate(names, 1)}

    @property
    def kept_sizes(self) -> dict[str, str]:
        """The sizes that a solver remembers. C does not take them again."""
        solvers = [solver for solver in self.routine.of_kind(Solver) if not solver.made]
        return {"m": f"{solvers[0].name}%rows", "n": f"{solvers[0].name}%cols"} if solvers else {}

    @property
    def sizes(self) -> dict[str, str]:
        """Code for each size that is no argument, from the first array that has it."""
        depth = "merge({0}%cols, {0}%rows, {1} == 'N')"
        return self.routine.sizes_from_arrays("{}%{}", "{}%rows", depth) | self.kept_sizes

    @property
    def c_arguments(self) -> list[Argument]:
        return [argument for argument in self.routine.arguments if argument.name not in self.kept_sizes]

    def c_parameters(self, precision: Precision) -> list[Parameter]:
        return [p for argument in self.c_arguments for p in argument.parameters(precision.in_c)]

    def c_declarations(self, precision: Precision) -> dict[str, list[str]]:
        """The names of those parameters, by their type in Fortran."""
        by_type: dict[str, list[str]] = {}
        for type, name in self.c_parameters(precision):
            pointer = "type(c_funptr)" if type.endswith("select*") else "type(c_ptr)"
            by_type.setdefault(pointer if type.endswith("*") else BY_VALUE[type], []).append(name)
        return by_type

    def origins(self) -> Iterator[int]:
        """For each of C's parameters, the position of the argument to blame if C refuses it."""
        positions, sizes = self.positions, self.sizes
        for argument in self.c_arguments:
            source = "vl" if isinstance(argument, Subset) else sizes.get(argument.name, argument.name)
            for parameter in argument.parameters(self.precisions[0].in_c):
                yield positions.get(parameter.name) or positions.get(source.split("%")[0], 1)

    def fit(self, matrix: Matrix) -> str:
        """How the matrix may differ from its shape, as in C++."""
        counted = [size.name for size in self.routine.of_kind(Size) if size.length_of]
        taller = matrix.corner or (matrix.rows in counted and not matrix.when)
        wider = matrix.corner or matrix.cols in counted or bool(matrix.when)
        return ("exact", "wider", "taller", "larger")[wider + 2 * taller]

    def to_c(self, precision: Precision) -> Iterator[str]:
        bindings = self.bindings(Variant(precision))
        for argument in self.c_arguments:
            binding = bindings[argument]
            names = [dummy.name for dummy in binding.public] or [argument.name]
            operands = [f"this%arg({self.positions[name]})" for name in names if name in self.positions]
            yield from (value.format(*operands) for value in binding.to_c)


def bodies(routine: Routine) -> list[Body]:
    return [
        Body(routine, [p for p in routine.precisions if types.domain in (None, p.domain)])
        for types in routine.signatures
    ]
