"""What the templates of docs/reference need."""

import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from arguments.arrays import Array, Matrix, Strided, Vector
from arguments.base import GENERIC, Argument, Types
from arguments.options import OPTION_VALUES, Active, Adjoint, Bounds, Option, Pencil
from arguments.values import Balanced, Magnitude, Result, Size
from formula import names_in
from fortran.procedures import bodies
from routine_list import Routine, commas

OPTION_MEANINGS = {
    "Uplo": "Which triangle is stored. The other is not read.",
    "Op": "What op() does to the matrix.",
    "Diag": "Whether the diagonal is taken to be all ones, and not read.",
    "Side": "From which side the matrix is applied.",
    "Norm": "The 1-norm or the infinity-norm.",
    "Job": "Whether to find the vectors.",
    "SchurJob": "Eigenvalues alone, or the Schur form too.",
    "Basis": "No vectors, the product of the given Z and the vectors, or the vectors themselves.",
    "Balance": "Whether to isolate eigenvalues by a permutation, to scale A diagonally, or both.",
    "Sense": "What to find condition numbers for.",
    "SingularVectors": "All the vectors, one for each singular value, those in A's place, or none.",
    "BidiagonalFactor": "Which factor of gebrd's A = Q B P^H.",
    "Subset": "All eigenvalues, those in an interval, or those in a range of places. C++ takes a `Subset`.",
    "Sort": "Whether to sort. C++ and Fortran sort if they are given `select`.",
}


class Row(NamedTuple):
    """Of the table of arguments."""

    names: list[str]
    values: str
    meaning: str


def _meaning(routine: Routine, argument: Argument) -> str:
    name = argument.name
    if given := routine.about.get(name) or routine.family.about.get(name):
        return given
    if isinstance(argument, Option):
        return OPTION_MEANINGS[argument.type]
    if isinstance(argument, Size) and not argument.explicit:
        patterns = (
            "The number of {1} of `{0}`.",
            "The length of `{}`.",
            "The number of columns of op(`{0}`).",
        )
        return routine.sizes_from_arrays(*patterns)[name].replace("cols", "columns")
    raise SystemExit(f"in [{routine.name}]: the reference needs about.{name}")


def _option_values(option: Option) -> str:
    if isinstance(option, Adjoint):
        return "`N` (none), or the adjoint: `T` for real scalars, `C` for complex ones"
    names = OPTION_VALUES.get(option.type, {})
    letters = commas(f"`{x}` ({names[x]})" if names else f"`{x}`" for x in option.accepted)
    return letters + (f"; refused if `{option.clash}`" if option.clash else "")


def _access(array: Array) -> str:
    return "in" if not array.written else "in and out" if array.is_read else "out"


def _rows(routine: Routine, argument: Argument, types: Types) -> Iterator[Row]:
    names = [parameter.name for parameter in argument.parameters(types)]
    match argument:
        case Bounds():
            only = "Read only for a `range` of"
            yield Row(names[:2], "`vl < vu`", f"The eigenvalues above `vl`, up to and with `vu`. {only} `V`.")
            yield Row(names[2:], "`1 <= il <= iu <= n`", f"The first and last place, ascending. {only} `I`.")
            return
        case Pencil():
            problems = "A x = λ B x, A B x = λ x or B A x = λ x."
            yield Row(names, "1 (ax_lbx), 2 (abx_lx), 3 (bax_lx)", problems)
            return
    meaning = _meaning(routine, argument)
    if isinstance(argument, Active | Balanced):
        meaning += " C++ has the `Range{ilo - 1, ihi}`."
    match argument:
        case Option():
            yield Row(names, _option_values(argument), meaning)
        case Size(least=least, most=most):
            yield Row(names, f"≥ `{least or 0}`" + (f", ≤ `{most}`" if most else ""), meaning)
        case Active(order=order):
            yield Row(names, f"`1 <= ilo <= ihi <= {order}`; 1 and 0 if that is 0", meaning)
        case Result():
            yield Row(names, "out, in host memory", meaning)
        case Matrix():
            part = ", the triangle `uplo`" if argument.triangle else ""
            yield Row(names[:1], f"{_access(argument)}{part}: `{argument.shape_text}`", meaning)
            yield Row([argument.ld], "≥ 1, ≥ the rows", f"The leading dimension of `{argument.name}`.")
        case Vector():
            yield Row(argument.names(types), f"{_access(argument)}: `{argument.shape_text}`", meaning)
        case _:
            yield Row(names, "≥ `0`" if isinstance(argument, Magnitude) else "", meaning)
    if isinstance(argument, Strided):
        yield Row([argument.inc], "not 0", "Its increment, as in the BLAS. C++ and Fortran pass 1.")
    if isinstance(argument, Array) and argument.batched:
        values = "≥ what a member spans" if argument.written else "≥ `0`, which repeats the first"
        yield Row([argument.stride], values, "The elements from each member to the next.")


def rows(routine: Routine) -> list[Row]:
    """For the real form, if the complex one differs."""
    arguments = bodies(routine)[0].c_arguments
    return [row for argument in arguments for row in _rows(routine, argument, routine.signatures[0])]


def definitions(routine: Routine) -> dict[str, str]:
    """The names for formulas that the page shows."""
    shown = " ".join([threshold(routine), *(row.values for row in rows(routine))])
    names = [name for name in re.findall(r"\w+", shown) if name in routine.let]
    for name in names:
        names += [inner for inner in names_in(routine.let[name]) if inner in routine.let]
    return {name: routine.let[name] for name in names}


def notes(routine: Routine) -> list[str]:
    shared = routine.family.notes.items()
    return routine.notes + [
        x for names, group in shared if {"all", routine.name} & {*names.split()} for x in group
    ]


def threshold(routine: Routine, between: str = "; or ") -> str:
    def bound(measure: str, values: list[int]) -> str:
        least = [str(values[precision.index_in_list]) for precision in routine.precisions]
        formula = routine.size if measure == "size" else measure
        return f"{formula} ≥ {least[0] if len(set(least)) == 1 else '/'.join(least)}"

    return between.join(" and ".join(map(bound, least, least.values())) for least in routine.thresholds)


def cpp_parameters(routine: Routine, types: Types = GENERIC) -> Iterator[str]:
    """Without what only steers the deduction of T."""
    for argument in routine.arguments:
        for type, name in argument.cpp_parameters(types):
            plain = re.sub(r"std::type_identity_t<(.*)>", r"\1", type)
            yield re.sub(r"^View<T, \w+>", "MatrixView<T>", plain) + " " + name


def wrapped(signature: str) -> str:
    """Broken after commas."""
    words = re.sub(r"(?<!,) ", "\0", signature)
    return textwrap.fill(words, 110, subsequent_indent="    ", break_long_words=False).replace("\0", " ")
