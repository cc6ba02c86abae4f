"""What the template of libtandem_lapack.so's symbols needs."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from arguments.arrays import Matrix, Workspace
from arguments.base import Parameter, Types
from arguments.options import Option
from routine_list import Precision, Routine


class Spelling(NamedTuple):
    pattern: str
    width: str
    """Of the integers."""


FORTRAN = (
    Spelling("{}_", "to_be_probed"),
    Spelling("{}_64_", "wide"),
    Spelling("scipy_{}_", "narrow"),
    Spelling("scipy_{}_64_", "wide"),
)
CBLAS = (
    Spelling("cblas_{}", "to_be_probed"),
    Spelling("cblas_{}_64", "wide"),
    Spelling("cblas_{}64_", "wide"),
    Spelling("scipy_cblas_{}", "narrow"),
    Spelling("scipy_cblas_{}64_", "wide"),
)
LAPACKE = (Spelling("LAPACKE_{}", "to_be_probed"), Spelling("LAPACKE_{}_64", "wide"))

ENUMS = {"Op": (111, "NTC"), "Uplo": (121, "UL"), "Diag": (131, "NU"), "Side": (141, "LR")}
"""The first value of each of CBLAS's, and the letters for those from there on."""


@dataclass(frozen=True)
class Entry:
    """A routine in one precision."""

    routine: Routine
    precision: Precision

    @property
    def name(self) -> str:
        return self.routine.name_in(self.precision)

    @property
    def public_names(self) -> list[str]:
        other = self.routine.other_name
        return [self.name, self.precision.letter + other] if other else [self.name]

    @property
    def types(self) -> Types:
        return Types(self.precision.cpp_type, self.precision.real_type, "integer", self.precision.domain)

    @cached_property
    def parameters(self) -> list[Parameter]:
        """The Fortran routine's, without `info`."""
        arguments = self.routine.lapack_arguments_in(self.precision)
        return [parameter for argument in arguments for parameter in argument.parameters(self.types)]

    @cached_property
    def names(self) -> list[str]:
        return [parameter.name for parameter in self.parameters]

    def received(self, name: str) -> str:
        """Code for the address of that parameter, from a dropin::Arguments."""
        place = self.names.index(name)
        type = self.parameters[place].type.rstrip("*")
        return f"arguments.integer({place})" if "integer" in type else f"arguments.at<{type}>({place})"

    @property
    def workspaces(self) -> list[Workspace]:
        return [a for a in self.routine.lapack_arguments_in(self.precision) if isinstance(a, Workspace)]

    @property
    def scratch(self) -> list[str]:
        """The parameters that LAPACKE's functions take only under their _work names."""
        return [p.name for work in self.workspaces for p in work.parameters(self.types)]

    def mask(self, names: list[str]) -> int:
        return sum(1 << self.names.index(name) for name in names)

    def parts(self, matrix: Matrix) -> list[str]:
        """Code for the dropin::Part of the matrix that is input, and for the one that is output."""
        code = self.routine.scope(size="call.{}", option="upper_case(call.{})")

        def choice(condition: bool | str, yes: str, no: str) -> str:
            return f"{code(condition)} ? {yes} : {no}" if isinstance(condition, str) else (no, yes)[condition]

        stored = "triangle(call.uplo)" if matrix.triangle else "Part::whole"
        written = choice(matrix.filled, "Part::whole", stored) if matrix.written else "Part::none"
        return [choice(matrix.is_read, stored, "Part::none"), written]

    @property
    def least_size(self) -> int:
        """Below it, no threshold is reached."""
        place = self.precision.index_in_list
        return min(least["size"][place] if "size" in least else 0 for least in self.routine.thresholds)

    def in_c(self, absent: list[str], extras: list[str]) -> list[Parameter]:
        """The parameters as CBLAS and LAPACKE take them."""
        by_value = {"integer": "Word", "char": "Word", "float": "float", "double": "double"}
        own = [
            Parameter(by_value.get(type, "void*"), name)
            for type, name in self.parameters
            if name not in absent
        ]
        return [Parameter("Word", "layout"), *own, *by_address(extras)]

    # A row-major matrix is the column-major one's transpose. So for CBLAS the Fortran call has other letters
    # for some enums, and some arguments in each other's place.

    @property
    def transposed_letters(self) -> dict[str, str]:
        symmetric = "TNN" if self.precision.domain == "real" else "TN?"
        return {
            "uplo": "LU",
            "side": "RL",
            "trans": "C?N" if self.routine.name.startswith("he") else symmetric,
        }

    def cblas_addresses(self, row_major: bool) -> list[str]:
        address = dict(zip(self.names, addresses(self.in_c([], [])[1:]), strict=True))
        address |= {option.name: f"&{option.name}_letter" for option in self.routine.of_kind(Option)}
        if row_major:
            pairs = [("m", "n")] if "m" in self.names else []
            if "transb" in self.names:
                pairs += [("transa", "transb"), ("a", "b"), ("lda", "ldb")]
            for first, second in pairs:
                address[first], address[second] = address[second], address[first]
            if self.conjugates_alpha:
                address["alpha"] = "&conjugate"
        return [address[name] for name in self.names]

    @property
    def conjugates_alpha(self) -> bool:
        return self.routine.name == "her2k"


def by_address(names: list[str]) -> list[Parameter]:
    return [Parameter("void*", name) for name in names]


def addresses(parameters: list[Parameter]) -> list[str]:
    return [name if type == "void*" else f"&{name}" for type, name in parameters]


def entries(routines: list[Routine]) -> list[Entry]:
    return [Entry(r, precision) for r in routines if r.dropin for precision in r.precisions]
