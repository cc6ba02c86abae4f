"""The kinds of argument in the routine list, and what each becomes in every interface."""

from arguments.arrays import Eigenvalues, Infos, Matrix, Pivots, Remarks, Strided, Vector, Workspace
from arguments.base import Argument
from arguments.options import Active, Adjoint, Bounds, Extended, Option, Pencil, Subset
from arguments.sorting import Select, Selected, Sort
from arguments.values import Balanced, Count, Cutoff, Factor, Magnitude, Result, Size, Solver, Tolerance

KINDS: dict[str, type[Argument]] = {
    kind.__name__.lower(): kind
    for kind in (
        *(Option, Adjoint, Extended, Subset, Bounds, Active, Pencil),
        *(Sort, Select, Selected),
        *(Size, Factor, Cutoff, Tolerance, Magnitude, Result, Count, Balanced, Solver),
        *(Matrix, Vector, Eigenvalues, Strided, Pivots, Remarks, Infos, Workspace),
    )
}
