"""Reads src/api/routines.toml."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from arguments import KINDS, Argument, Parameter, Size

Kind = TypeVar("Kind", bound=Argument)


class Precision(NamedTuple):
    letter: str
    c_type: str
    cpp_type: str


PRECISIONS = (
    Precision("s", "float", "float"),
    Precision("d", "double", "double"),
    Precision("c", "tandem_complex_float", "std::complex<float>"),
    Precision("z", "tandem_complex_double", "std::complex<double>"),
)


def commas(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))


@dataclass(frozen=True)
class Routine:
    name: str
    doc: str
    arguments: list[Argument]
    quick_return: list[str]
    size: str
    thresholds: list[dict[str, list[int]]]
    """Alternatives. Each has, for `size` and for arguments, a value per precision."""
    flops: str
    panels: bool = False

    def name_in(self, precision: Precision) -> str:
        return precision.letter + self.name

    def call_type(self, scalar: str) -> str:
        return f"{self.name.capitalize()}<{scalar}>"

    def parameters(self, scalar: str = "T", integer: str = "int64_t") -> list[Parameter]:
        return [p for argument in self.arguments for p in argument.parameters(scalar, integer)]

    def position(self, parameter: str) -> int:
        """Counted from 1, as LAPACK's error codes are."""
        return [p.name for p in self.parameters()].index(parameter) + 1

    def of_kind(self, kind: type[Kind]) -> list[Kind]:
        return [argument for argument in self.arguments if isinstance(argument, kind)]

    def c_prototype(self, precision: Precision) -> str:
        return f"int64_t tandem_{self.name_in(precision)}({commas(self.parameters(precision.c_type))})"


def _routine(name: str, entry: dict[str, Any]) -> Routine:
    arguments = [KINDS[fields.pop("kind")](key, **fields) for key, fields in entry.pop("arguments").items()]
    thresholds = [
        {key: value if isinstance(value, list) else [value] * len(PRECISIONS) for key, value in least.items()}
        for least in entry.pop("thresholds")
    ]
    routine = Routine(name, arguments=arguments, thresholds=thresholds, **entry)
    sizes = {size.name for size in routine.of_kind(Size)}
    if unknown := (set(routine.quick_return).union(*thresholds) - {"size"}) - sizes:
        raise ValueError(f"{commas(sorted(unknown))} is not one of its sizes")
    if any(len(values) != len(PRECISIONS) for least in thresholds for values in least.values()):
        raise ValueError("a threshold is one number or four")
    return routine


def load(path: Path) -> list[Routine]:
    routines = []
    for name, entry in tomllib.loads(path.read_text(encoding="utf-8")).items():
        try:
            routines.append(_routine(name, entry))
        except (KeyError, TypeError, ValueError) as error:
            raise SystemExit(f"{path}: in [{name}]: {error!r}") from error
    return routines
