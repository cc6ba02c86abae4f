"""Reads the files in src/routines."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from arguments import KINDS
from arguments.arrays import Workspace
from arguments.base import GENERIC, Argument, Parameter, Types
from arguments.values import Factor
from formula import Scope

Kind = TypeVar("Kind", bound=Argument)

SHARED = ("quick_return", "size", "flops", "traffic", "panels")
"""What an entry takes from the one that it is `like`, besides the thresholds and the names for formulas."""


class Precision(NamedTuple):
    letter: str
    c_type: str
    cpp_type: str
    real_type: str

    @property
    def domain(self) -> str:
        return "real" if self.c_type == self.real_type else "complex"

    @property
    def in_c(self) -> Types:
        return Types(self.c_type, self.real_type, "int64_t", self.domain)


PRECISIONS = (
    Precision("s", "float", "float", "float"),
    Precision("d", "double", "double", "double"),
    Precision("c", "tandem_complex_float", "std::complex<float>", "float"),
    Precision("z", "tandem_complex_double", "std::complex<double>", "double"),
)


def commas(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))


@dataclass(frozen=True)
class Routine:
    name: str
    lapack_arguments: list[Argument]
    quick_return: list[str]
    size: str
    thresholds: list[dict[str, list[int]]]
    """Alternatives. Each has, for `size`, `flops` and other formulas, a value per precision."""
    flops: str
    doc: str = ""
    real_name: str | None = None
    let: dict[str, str] = field(default_factory=dict)
    lapack_quick_return: list[str] = field(default_factory=list)
    needs_lapack: dict[str, str] = field(default_factory=dict)
    """Reasons for the drop-in to forward a call, each with its condition."""
    panels: bool = False
    on_cpu: str | None = None
    on_device: str | None = None
    dropin: bool = True
    blas: bool = False
    traffic: str | None = None
    """The elements that cross the bus for host arrays. With it, predicted times choose the place."""
    names: dict[str, str] = field(default_factory=dict)
    by_hand: bool = False

    @property
    def precisions(self) -> list[Precision]:
        return [precision for precision in PRECISIONS if not self.names or precision.letter in self.names]

    @property
    def struct(self) -> str:
        return self.name.title().replace("_", "")

    @property
    def arguments(self) -> list[Argument]:
        """Those of the C interface."""
        return [argument for argument in self.lapack_arguments if not isinstance(argument, Workspace)]

    def lapack_arguments_in(self, precision: Precision) -> list[Argument]:
        absent = [a for a in self.of_kind(Workspace) if a.only not in (None, precision.domain)]
        return [argument for argument in self.lapack_arguments if argument not in absent]

    def name_in(self, precision: Precision) -> str:
        if self.names:
            return self.names[precision.letter]
        return precision.letter + ((precision.domain == "real" and self.real_name) or self.name)

    def call_type(self, scalar: str) -> str:
        return f"{self.struct}<{scalar}>"

    def parameters(self, types: Types = GENERIC) -> list[Parameter]:
        return [p for argument in self.arguments for p in argument.parameters(types)]

    @property
    def signatures(self) -> list[Types]:
        """Generic types for each list of parameters that it has: one, or a real and a complex one."""
        both = [GENERIC._replace(domain=domain) for domain in ("real", "complex")]
        return [GENERIC] if self.parameters(both[0]) == self.parameters(both[1]) else both

    def position(self, argument: Argument, parameter: str | None = None) -> str:
        """Code for that of the argument's `parameter`, or of its first. It counts from 1, as LAPACK does."""
        places = []
        for types in self.signatures:
            names = [p.name for p in self.parameters(types)]
            places.append(names.index(parameter or argument.parameters(types)[0].name) + 1)
        return str(places[0]) if places[0] == places[-1] else f"(is_complex<T> ? {places[1]} : {places[0]})"

    def of_kind(self, kind: type[Kind]) -> list[Kind]:
        return [argument for argument in self.lapack_arguments if isinstance(argument, kind)]

    def c_prototype(self, precision: Precision) -> str:
        return f"int64_t tandem_{self.name_in(precision)}({commas(self.parameters(precision.in_c))})"

    def scope(self, size: str = "{}", option: str = "upper_case({})", number: str = "Index") -> Scope:
        """For code in which these patterns give the value of a number and the letter of an option."""
        values = [p for p in self.parameters() if not p.type.endswith("*")]
        patterns = {p.name: option if p.type == "char" else size for p in values}
        patterns |= {factor.name: "{}" for factor in self.of_kind(Factor)}
        scope = Scope(lambda name: spell(name), number)

        def spell(name: str) -> str:
            if name in self.let:
                return scope(self.let[name])
            if name not in patterns:
                raise SystemExit(f"in [{self.name}]: {name} is not one of its numbers or options")
            return patterns[name].format(name)

        return scope


def _routine(name: str, entry: dict[str, Any], earlier: dict[str, Routine]) -> Routine:
    arguments = [KINDS[fields.pop("kind")](key, **fields) for key, fields in entry.pop("arguments").items()]
    if "like" in entry:
        model = earlier[entry.pop("like")]
        shared = {key: getattr(model, key) for key in SHARED} | {"thresholds": model.name}
        entry = shared | entry | {"let": model.let | entry.get("let", {})}
    listed = entry.pop("thresholds")
    thresholds = [
        {key: value if isinstance(value, list) else [value] * len(PRECISIONS) for key, value in least.items()}
        for least in (earlier[listed].thresholds if isinstance(listed, str) else listed)
    ]
    if any(len(values) != len(PRECISIONS) for least in thresholds for values in least.values()):
        raise ValueError("a threshold is one number or four")
    return Routine(name, lapack_arguments=arguments, thresholds=thresholds, **entry)


def load(paths: list[Path]) -> list[Routine]:
    routines: dict[str, Routine] = {}
    for path in paths:
        for name, entry in tomllib.loads(path.read_text(encoding="utf-8")).items():
            if name in routines:
                raise SystemExit(f"{path}: [{name}] is in an earlier file too")
            try:
                routines[name] = _routine(name, entry, routines)
            except (KeyError, TypeError, ValueError) as error:
                raise SystemExit(f"{path}: in [{name}]: {error!r}") from error
    return list(routines.values())


def generated(routines: list[Routine]) -> list[Routine]:
    """Those whose interfaces are not written by hand."""
    return [routine for routine in routines if not routine.by_hand]


def entries_of(routines: list[Routine]) -> list[tuple[Routine, Precision]]:
    return [(routine, precision) for routine in routines for precision in routine.precisions]
