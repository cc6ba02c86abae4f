"""Reads the files in src/routines. As a program, it prints the single routines' names in each precision."""

import argparse
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar

from arguments import KINDS
from arguments.arrays import Array, Infos, Matrix, Workspace
from arguments.base import GENERIC, Argument, Parameter, Types
from arguments.options import Active, Option, Pencil
from arguments.values import Factor, Size
from formula import Scope

Kind = TypeVar("Kind", bound=Argument)

FOLDER = Path(__file__).resolve().parents[1] / "src/routines"

SHARED = ("quick_return", "size", "flops", "traffic", "panels")
"""What an entry takes from the one that it is `like`, besides the thresholds and the names for formulas."""


class Precision(NamedTuple):
    letter: str
    c_type: str
    cpp_type: str
    real_type: str

    @property
    def index_in_list(self) -> int:
        return PRECISIONS.index(self)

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
class Family:
    """The table [family] of a file."""

    name: str
    title: str
    place: int
    """Among the families. An entry can borrow only from those that come before it."""
    defaults: dict[str, Any] = field(default_factory=dict)
    """Keys that each of its entries has."""
    about: dict[str, str] = field(default_factory=dict)
    """The meanings of arguments, for the entries that give none."""
    notes: dict[str, list[str]] = field(default_factory=dict)
    """Notes that routines share, each under their names, or under `all`."""


@dataclass(frozen=True)
class Routine:
    name: str
    family: Family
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
    info: Literal["one", "none", "each"] = "one"
    plain_on_cpu: bool = False
    other_name: str | None = None
    lapacke_extras: list[str] = field(default_factory=list)
    row_major_in_place: bool = False
    lapack_paths: list[str] = field(default_factory=list)
    single: "Routine | None" = None
    """What a batched routine does to each member."""
    folder: str = ""
    """The one in src/hybrid whose batched.hpp declares its algorithm."""
    any_order: bool = False
    """Whether that algorithm takes members of every shape."""
    # The rest is for the reference.
    about: dict[str, str] = field(default_factory=dict)
    results: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    host_steps: list[str] = field(default_factory=list)
    without_threshold: str = ""
    cpp_signature: str = ""

    def __post_init__(self) -> None:
        batched = self.single is not None
        rules = {
            "info is one, none or each": self.info in ("one", "none", "each"),
            "only batch_of makes a batch": batched
            or not (self.info == "each" or any(array.batched for array in self.arrays)),
            "LAPACK has no symbol for a batch": not (batched and (self.dropin or self.plain_on_cpu)),
            "a plain cpu:: function has no workspace but work, with its length": not self.plain_on_cpu
            or all(work.name == "work" and work.least for work in self.of_kind(Workspace)),
            "the BLAS has no info": not self.blas or self.info == "none",
            "a threshold is one number or four": all(
                len(values) == len(PRECISIONS) for least in self.thresholds for values in least.values()
            ),
        }
        if broken := [rule for rule, holds in rules.items() if not holds]:
            raise ValueError(broken[0])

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

    @property
    def arrays(self) -> list[Array]:
        return [argument for argument in self.lapack_arguments if isinstance(argument, Array)]

    def lapack_arguments_in(self, precision: Precision) -> list[Argument]:
        absent = [a for a in self.of_kind(Workspace) if a.only not in (None, precision.domain)]
        return [argument for argument in self.lapack_arguments if argument not in absent]

    def name_in(self, precision: Precision) -> str:
        if self.names:
            return self.names[precision.letter]
        return precision.letter + ((precision.domain == "real" and self.real_name) or self.name)

    def of_each_precision(self, pattern: str, absent: str) -> list[str]:
        """Its names for s, d, c and z, each put into `pattern`."""
        return [pattern.format(self.name_in(p)) if p in self.precisions else absent for p in PRECISIONS]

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

    @property
    def logged(self) -> list[str]:
        shown = [a for a in self.arguments if isinstance(a, Size | Option | Active | Pencil)]
        return [parameter.name for argument in shown for parameter in argument.parameters(GENERIC)]

    @property
    def extents(self) -> list[tuple[str, str, str]]:
        """The formula, the matrix and the side, for the rows and the columns of those with a fixed shape."""
        return [
            (formula, matrix.name, side)
            for matrix in self.of_kind(Matrix)
            if not matrix.when and not matrix.corner
            for formula, side in ((matrix.rows, "rows"), (matrix.cols, "cols"))
        ]

    def sizes_from_arrays(self, extent: str, length: str, depth: str) -> dict[str, str]:
        """Each size that is not explicit, from the first array that has it. The patterns spell a side of a
        matrix, the length of a vector, and the columns of a matrix under an Op."""
        sides = {formula: extent.format(*where) for formula, *where in reversed(self.extents)}

        def source(size: Size) -> str:
            if size.depth_of:
                return depth.format(*size.depth_of)
            return length.format(size.length_of) if size.length_of else sides[size.name]

        return {size.name: source(size) for size in self.of_kind(Size) if not size.explicit}

    @property
    def measures(self) -> list[str]:
        """What its thresholds are in terms of."""
        return list(dict.fromkeys(["size", "flops", *(key for least in self.thresholds for key in least)]))

    def threshold_text(self, precision: Precision) -> str:
        conditions = ", or ".join(
            " and ".join(
                f"{self.size if key == 'size' else key} >= {values[precision.index_in_list]}"
                for key, values in least.items()
            )
            for least in self.thresholds
        )
        if self.traffic:
            return f"{conditions}, where the GPU is predicted to be quicker"
        return conditions or "host arrays stay on the CPU"

    @property
    def best_workspace(self) -> str:
        lengths = (work.best or work.least or work.told for work in self.of_kind(Workspace))
        return f"max({commas(filter(None, lengths)) or 0})"

    @property
    def array_descriptions(self) -> list[str]:
        return list(filter(None, (a.description(self.scope(), self.position(a)) for a in self.arguments)))

    def algorithm(self, on_device: bool) -> str:
        return (self.on_device if on_device else self.on_cpu) or self.name

    def algorithm_parameters(self, on_device: bool) -> list[Parameter]:
        """T is deduced from the matrices that are written, if there are any."""
        view = "MatrixView" if on_device else "HostView"
        parameters = [p for argument in self.arguments for p in argument.algorithm_parameters(view)]
        deduced = any(p.type == f"{view}<T>" for p in parameters)
        given = ("T", f"{view}<const T>") if deduced else ("T",)
        return [p._replace(type=f"Given<{p.type}>") if p.type in given else p for p in parameters]

    def c_prototype(self, precision: Precision) -> str:
        return f"int64_t tandem_{self.name_in(precision)}({commas(self.parameters(precision.in_c))})"

    def c_prototype_by_pointers(self, precision: Precision) -> str:
        """Each batched array is an array of pointers, and has no stride."""
        arrays = {array.name: array.stride for array in self.arrays if array.batched}
        parameters = [
            p._replace(type=f"{p.type} const*") if p.name in arrays else p
            for p in self.parameters(precision.in_c)
            if p.name not in arrays.values()
        ]
        return f"int64_t tandem_{self.name_in(precision)}_pointers({commas(parameters)})"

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


def _batched(argument: Argument) -> Argument:
    if isinstance(argument, Size) and argument.length_of:  # a batch's vector is longer than its member's
        return replace(argument, length_of=None, explicit=True)
    return replace(argument, batched=True) if isinstance(argument, Array) else argument


def _batch_of(single: Routine) -> dict[str, Any]:
    """The keys of its batched form."""
    if single.info == "none":
        last: list[Argument] = [Size("batch", explicit=True)]
    else:
        last = [Infos("infos"), Size("batch", length_of="infos")]
    trips = [
        f"{1 + matrix.written} * (({matrix.rows}) * ({matrix.cols}) if {matrix.when or 'batch > 0'} else 0)"
        for matrix in single.of_kind(Matrix)
    ]
    return {
        "single": single,
        "doc": f"Does what {single.name} does, for each member of a batch.",
        "real_name": single.real_name and f"{single.real_name}_batched",
        "arguments": [*map(_batched, single.arguments), *last],
        "info": "none" if single.info == "none" else "each",
        "let": single.let,
        "quick_return": ["batch"],  # even an empty member has an info
        "size": single.size,
        "flops": f"batch * ({single.flops})",
        "traffic": f"batch * ({' + '.join(trips)})",
        "dropin": False,
        "about": single.family.about | single.about,
    }


def _routine(name: str, entry: dict[str, Any], family: Family, earlier: dict[str, Routine]) -> Routine:
    if "batch_of" in entry:
        entry = _batch_of(earlier[entry.pop("batch_of")]) | entry
        arguments = entry.pop("arguments")
    else:
        arguments = [KINDS[each.pop("kind")](key, **each) for key, each in entry.pop("arguments").items()]
    if "like" in entry:
        model = earlier[entry.pop("like")]
        shared = {key: getattr(model, key) for key in SHARED} | {"thresholds": model.name}
        entry = shared | entry | {"let": model.let | entry.get("let", {})}
    if isinstance(entry.get("results"), str):
        entry["results"] = earlier[entry["results"]].results
    listed = entry.pop("thresholds")
    thresholds = [
        {key: value if isinstance(value, list) else [value] * len(PRECISIONS) for key, value in least.items()}
        for least in (earlier[listed].thresholds if isinstance(listed, str) else listed)
    ]
    return Routine(name, family, arguments, thresholds=thresholds, **entry)


def files(folder: Path = FOLDER) -> list[Path]:
    return sorted(folder.glob("*.toml"))


def load(paths: Iterable[Path] = ()) -> list[Routine]:
    """From these files, or from all in src/routines."""
    tables = {path: tomllib.loads(path.read_text(encoding="utf-8")) for path in paths or files()}
    routines: dict[str, Routine] = {}
    where = ""
    try:
        families = {}
        for path, entries in tables.items():
            where = f"{path}: in [family]"
            families[path] = Family(path.stem, **entries.pop("family"))
        for path, family in sorted(families.items(), key=lambda item: item[1].place):
            for name, entry in tables[path].items():
                where = f"{path}: in [{name}]"
                if name in routines:
                    raise ValueError("an earlier file has this name too")
                routines[name] = _routine(name, family.defaults | entry, family, routines)
    except (KeyError, TypeError, ValueError) as error:
        raise SystemExit(f"{where}: {error!r}") from error
    return list(routines.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", type=Path, nargs="*", help="by default, all in src/routines")
    parser.add_argument("--files", action="store_true", help="print those files instead")
    parser.add_argument("--batched", action="store_true", help="print the batched routines' names instead")
    options = parser.parse_args()
    if options.files:
        print(*files(), sep="\n")
    else:
        chosen = [r for r in load(options.families) if not r.by_hand and bool(r.single) == options.batched]
        print(*(routine.name_in(precision) for routine in chosen for precision in routine.precisions))


if __name__ == "__main__":
    main()
