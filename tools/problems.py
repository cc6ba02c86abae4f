"""What the templates for testing/problems and for the tests' host LAPACK need."""

from collections.abc import Iterator
from typing import NamedTuple

from arguments.arrays import Array, Eigenvalues, Matrix, Pivots, Remarks, Strided, Vector, Workspace
from arguments.base import GENERIC, Argument, Parameter, Types
from arguments.options import Active, Adjoint, Bounds, Option, Pencil, Subset
from arguments.sorting import Select, Sort
from arguments.values import Balanced, Count, Cutoff, Factor, Magnitude, Result, Size, Tolerance
from formula import Scope
from routine_list import Routine

MEMBERS = {
    "scalar": {
        "a": "h v",
        "b": "c x",
        "z": "vt vr vs y c x",
        "u": "vl",
        "tau": "tauq t",
        "taup": "",
        "w": "",
    },
    "real": {"d": "w s scale", "e": "", "rconde": "", "rcondv": ""},
    "integer": {"ipiv": "", "ifail": "isuppz"},
}
"""Those of testing::ArraySet by their elements, each with the other names that it usually stands for."""

FIELDS = {
    "Op": ["trans", "transb"],
    "Job": ["jobz", "jobvl", "jobvr"],
    "SchurJob": ["jobz"],
    "SingularVectors": ["jobu", "jobvt"],
    "Subset": ["subset"],
    "Sort": ["sorts"],
}
"""Those of testing::Call for a type of option. One that has none of these names gets the first."""


def members(routine: Routine) -> dict[str, str]:
    """For each array, the member of ArraySet that holds it."""
    free = {of: dict(names) for of, names in MEMBERS.items()}
    chosen = {}
    for array in (argument for argument in routine.arguments if isinstance(argument, Array)):
        left = free[array.of if isinstance(array, Vector) else "scalar"]
        if not left:
            raise SystemExit(f"in [{routine.name}]: testing::ArraySet has no member left for {array.name}")
        usual = (member for member, others in left.items() if array.name in (member, *others.split()))
        chosen[array.name] = next(usual, next(iter(left)))
        del left[chosen[array.name]]
    return chosen


def field(option: Option) -> str:
    fields = FIELDS.get(option.type, [option.name])
    return option.name if option.name in fields else fields[0]


def takes(routine: Routine) -> Iterator[str]:
    """The members of testing::Takes that are true."""
    held = members(routine)
    yield from {"a", "ipiv", "tau"}.intersection(held.values())
    if routine.panels:
        yield "panels"
    for argument in routine.arguments:
        match argument:
            case Option():
                yield field(argument)
                if argument.type == "Side":
                    yield "nrhs"
                if isinstance(argument, Adjoint) or argument.letters == "NC":
                    yield "unitary"
                if argument.type == "Op" and argument.clash:
                    yield "symmetric"
            case Size(name="k" | "nrhs", explicit=False):
                yield from [argument.name, "depth"] if argument.depth_of else [argument.name]
            case Active() | Pencil() | Cutoff(name="rcond"):
                yield argument.name
            case Strided():
                yield "increments"
            case Matrix(written=True) if held[argument.name] == "a":
                yield "writes_a"


def value(option: Option) -> str:
    """In C++, from `call`."""
    return f"schur_job(call.{field(option)})" if option.type == "SchurJob" else f"call.{field(option)}"


def scope(routine: Routine) -> Scope:
    """For code that has `call`, `sizes` and `bounds`."""
    names = {name: f"bounds.{name}" for name in ("range", "il", "iu")}
    names |= {size.name: f"sizes.{size.name}" for size in routine.of_kind(Size)}
    names = {option.name: f"static_cast<char>({value(option)})" for option in routine.of_kind(Option)} | names
    code = Scope(lambda name: names.get(name) or code(routine.let[name]))
    return code


class Passed(NamedTuple):
    """What an argument adds to the call of the C interface, of the C++ one, and of the host LAPACK."""

    c: list[str]
    cpp: list[str]
    host: list[str]


def passed(routine: Routine, argument: Argument, types: Types = GENERIC) -> Passed:
    """From `call`, `sizes`, `bounds` and the operands `x`."""
    array = f"x.{members(routine).get(argument.name)}"
    name = argument.name

    def by_value(in_c: str, in_cpp: str | None = None) -> Passed:
        return Passed([in_c], [in_cpp] if in_cpp else [], [in_cpp] if in_cpp else [])

    match argument:
        case Matrix():
            return Passed([f"{array}.data()", f"{array}.ld()"], [array], [f"host_view({array})"])
        case Remarks():
            return by_value(f"{array}.data()")
        case Vector():
            parts = [array, "x.e"] if isinstance(argument, Eigenvalues) else [array]
            given = parts[: len(argument.names(types))]
            steps = [f"increment(call.{argument.inc}, {array})"] if isinstance(argument, Strided) else []
            in_c = [f"{part}.data()" for part in given] + steps
            return Passed(in_c, [f"entries({part})" for part in given], [f"host_view({p})" for p in parts])
        case Subset():
            return by_value("letter(bounds.range)", "call.subset")
        case Bounds():
            return Passed(["Real<T>(bounds.vl)", "Real<T>(bounds.vu)", "bounds.il", "bounds.iu"], [], [])
        case Sort():
            return by_value("letter(call.sorts ? 'S' : 'N')")
        case Select():
            return by_value("c_selection<T>(call)", "selection<T>(call)")
        case Adjoint():
            return by_value(f"letter(detail::letter_for<T>({value(argument)}))", value(argument))
        case Option():
            return by_value(f"letter({value(argument)})", value(argument))
        case Size():
            return by_value(f"sizes.{name}", f"sizes.{name}" if argument.explicit else None)
        case Active():
            return Passed(["call.active.begin + 1", "call.active.end"], ["call.active"], ["call.active"])
        case Pencil():
            return by_value("static_cast<Index>(call.itype)", "call.itype")
        case Tolerance():
            return by_value("0")
        case Balanced():
            return Passed(
                ["&x.numbers.ilo", "&x.numbers.ihi"], ["Balanced<T>(x).range()"], ["Balanced<T>(x).range()"]
            )
        case Result():
            usual = "found" if isinstance(argument, Count) else "anorm"
            number = f"x.numbers.{name if name in ('iter', 'rcond') else usual}"
            return by_value(f"&{number}", number)
        case Factor(of="real"):
            return by_value(f"std::real(x.numbers.{name})", f"std::real(x.numbers.{name})")
        case Factor() | Cutoff() | Magnitude():
            return by_value(f"x.numbers.{name}", f"x.numbers.{name}")
    raise SystemExit(f"in [{routine.name}]: the tests cannot pass {name}")


def values(routine: Routine, interface: str, types: Types = GENERIC) -> list[str]:
    return [
        code
        for argument in routine.arguments
        for code in getattr(passed(routine, argument, types), interface)
    ]


def batch_values(routine: Routine, by_pointers: bool) -> Iterator[str]:
    """For the C interface of a batched routine, from `call`, `sizes` and the operands `x`."""
    single = routine.single
    assert single
    for argument in single.arguments:
        if not isinstance(argument, Array):
            yield from passed(single, argument).c
            continue
        array = f"x.{members(single)[argument.name]}"
        yield f"{array}.{'pointers' if by_pointers else 'first'}"
        if isinstance(argument, Matrix):
            yield f"{array}.ld"
        if not by_pointers:
            yield f"{array}.stride"
    if routine.info == "each":
        yield "x.infos"
    yield "x.count"


def host_parameters(routine: Routine) -> Iterator[Parameter]:
    """Those of the C++ interface, with a host view for each array."""
    for argument in routine.arguments:
        match argument:
            case Remarks():
                pass
            case Array():
                element = argument.element(GENERIC) if isinstance(argument, Vector) else f"{argument.const}T"
                yield Parameter("Input<T>" if element == "const T" else f"HostView<{element}>", argument.name)
                if isinstance(argument, Eigenvalues):
                    yield Parameter("HostView<Real<T>>", f"{argument.name}i")
            case _:
                yield from argument.cpp_parameters(GENERIC)


def fortran_steps(routine: Routine, argument: Argument) -> list[str]:
    """The calls of testing::FortranCall's members that pass it, from the host parameters."""
    name = argument.name
    code = routine.scope(option="static_cast<char>({})")
    match argument:
        case Workspace():
            elements = {"scalar": "T", "real": "Real<T>", "integer": "int", "single": "Single<T>"}[
                argument.of
            ]
            if argument.is_queried:
                step = f"queried_workspace<{elements}>({'true' if argument.least else 'false'})"
            elif argument.holds:
                step = f"workspace<{elements}>({code(argument.holds)})"
            else:
                raise SystemExit(f"in [{routine.name}]: {name} needs one of least, told and holds")
            only = {None: "", "real": "if (!is_complex<T>) ", "complex": "if (is_complex<T>) "}[argument.only]
            return [f"{only}call.{step}"]
        case Matrix():
            steps = [f"array({name}.data())", f"integer({name}.ld())"]
        case Remarks():
            steps = ["workspace<int>(2 * n)"]
        case Pivots():
            steps = [f"integers({name}.data(), {code(argument.length)})"]
        case Eigenvalues():
            return [f"call.array({name}.data())", f"if (!is_complex<T>) call.array({name}i.data())"]
        case Vector():
            steps = [f"array({name}.data())"] + ["integer(1)"] * isinstance(argument, Strided)
        case Select():
            steps = ["array(reinterpret_cast<void*>(lent.function()))"]
        case Sort() | Adjoint():
            steps = [f"letter({argument.cpp_to_c(GENERIC)[0]})"]
        case Option():
            steps = [f"letter(static_cast<char>({name}))"]
        case Bounds():
            steps = ["number(vl)", "number(vu)", "integer(il)", "integer(iu)"]
        case Size() | Active() | Pencil():
            steps = [f"integer({each})" for each in argument.cpp_to_c(GENERIC)]
        case Count():
            steps = [f"integers({each}, 1)" for each in argument.cpp_to_c(GENERIC)]
        case Result():
            steps = [f"array(&{name})"]
        case _:
            steps = [f"number<{argument.parameters(GENERIC)[0].type}>({argument.cpp_to_c(GENERIC)[0]})"]
    return [f"call.{step}" for step in steps]
