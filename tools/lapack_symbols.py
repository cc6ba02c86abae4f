"""Writes the symbols of libtandem_lapack.so. A routine has one body, and each spelling only leads to it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from arguments.arrays import Matrix, Vector, Workspace
from arguments.base import Parameter, Types
from arguments.options import Option
from arguments.values import Cutoff
from routine_list import PRECISIONS, Precision, Routine, commas, entries_of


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

OTHER_NAMES = {"gemmt": "gemmtr"}
"""The reference BLAS's name for a routine that others had first."""

CALLER = "__builtin_return_address(0)"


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
        other = OTHER_NAMES.get(self.routine.name)
        return [self.name, self.precision.letter + other] if other else [self.name]

    @property
    def types(self) -> Types:
        return Types(self.precision.cpp_type, self.precision.real_type, "integer", self.precision.domain)

    @property
    def parameters(self) -> list[Parameter]:
        """The Fortran routine's, without `info`."""
        arguments = self.routine.lapack_arguments_in(self.precision)
        return [parameter for argument in arguments for parameter in argument.parameters(self.types)]

    @property
    def names(self) -> list[str]:
        return [parameter.name for parameter in self.parameters]

    def received(self, name: str) -> str:
        """Code for the address of that parameter, from a dropin::Arguments."""
        place = self.names.index(name)
        type = self.parameters[place].type.rstrip("*")
        return f"arguments.integer({place})" if "integer" in type else f"arguments.at<{type}>({place})"


# ---- What the spellings share ----


def _reader(entry: Entry) -> Iterator[str]:
    values = commas(value for a in entry.routine.arguments for value in a.from_lapack(entry.types))
    yield f"[[gnu::always_inline]] static inline auto read_{entry.name}(const Arguments arguments) {{"
    yield f"  using T = {entry.precision.cpp_type};"
    yield f"  static_assert({len(entry.names) + 1} <= Arguments::most);"
    yield from (f"  [[maybe_unused]] const auto {name} = {entry.received(name)};" for name in entry.names)
    yield f"  return {entry.routine.call_type('T')}{{{values}}};"
    yield "}\n"


def _workspaces(entry: Entry) -> Iterator[str]:
    """The dropin::Workspace of each that a query is about. Sums are in double, so that none overflows."""
    code = entry.routine.scope(size="double(call.{})", option="upper_case(call.{})", number="double")
    for work in entry.routine.lapack_arguments_in(entry.precision):
        if isinstance(work, Workspace) and work.least:
            short = f'{{{entry.names.index(work.length) + 1}, "{work.length} is too small"}}'
            lengths = commas(map(code, (work.least, work.enough or "0", work.best or work.least)))
            lengths += ", true" if work.as_queried else ""
            array, length = entry.received(work.name), entry.received(work.length)
            yield f"Workspace({array}, {length}, {{{lengths}}}, {short})"
        elif isinstance(work, Workspace) and work.told:
            yield f"Workspace({entry.received(work.name)}, arguments.wide, {code(work.told)})"


def _parts(entry: Entry, matrix: Matrix) -> tuple[str, str]:
    """Code for the dropin::Part of the matrix that is input, and for the one that is output."""
    names, whole, none = entry.names, "Part::whole", "Part::none"
    triangular = "uplo" in names and (matrix.name == "a" or (matrix.name == "b" and "itype" in names))
    given = result = "triangle(call.uplo)" if triangular else whole
    if matrix.name == "a" and "jobz" in names and "z" not in names and triangular:
        result = f"upper_case(call.jobz) == 'V' ? {whole} : {given}"
    if entry.routine.name == "ungtr":
        result = whole
    if matrix.name == "z" and "compz" in names:
        given = f"upper_case(call.compz) == 'V' ? {whole} : {none}"
    elif matrix.when or (matrix.written and matrix.name in ("t", "x")):
        given = none
    return given, result if matrix.written else none


def _lapacke_arrays(entry: Entry) -> Iterator[str]:
    """The calls that tell a dropin::LapackeArrays about them."""
    routine = entry.routine
    code = routine.scope(size="call.{}", option="upper_case(call.{})")
    if routine.name in ("potrf", "potri", "pocon", "lauum", "trtri"):
        yield "add_only_triangle(call.uplo, call.a, call.lda, call.n)"
        return
    for matrix in routine.of_kind(Matrix):
        shape_and_parts = commas([*matrix.shape(code), *_parts(entry, matrix)])
        yield f"add_matrix(call.{matrix.name}, call.{matrix.ld}, {shape_and_parts})"
    for vector in routine.of_kind(Vector):
        if vector.of != "integer" and (not vector.written or routine.name == "stedc"):
            yield f"add_input_vector(call.{vector.name}, {code(vector.length)})"
    yield from (f"add_input_vector(&call.{cutoff.name}, 1)" for cutoff in routine.of_kind(Cutoff))


def _server(entry: Entry) -> Iterator[str]:
    workspaces = list(_workspaces(entry))
    yield f"static void serve_{entry.name}(const Received& received) {{"
    yield f"  using T [[maybe_unused]] = {entry.precision.cpp_type};"
    yield "  const Arguments arguments = received.arguments;"
    yield f"  auto call = read_{entry.name}(arguments);"
    yield "  if (is_small(received.target, call)) return received.pass_on();"
    yield "  LapackeArrays arrays(received);"
    if not entry.routine.blas:
        yield "  if (received.is_lapacke()) {"
        yield from (f"    arrays.{call};" for call in _lapacke_arrays(entry))
        yield "  }"
    yield f"  const std::array<Workspace, {len(workspaces)}> workspaces{{{commas(workspaces)}}};"
    yield "  intercept(received, call, arrays, workspaces);"
    yield "}\n"


# ---- The symbols ----


def _exported(
    name: str, spelling: Spelling, result: str, parameters: list[Parameter], body: list[str]
) -> str:
    """In `body`, `symbol` is the dropin::Symbol."""
    name = spelling.pattern.format(name)
    return "\n".join([
        f'static constinit Symbol symbol_{name}("{name}", Width::{spelling.width});',
        f'extern "C" [[gnu::visibility("default")]] {result} {name}({commas(parameters)}) {{',
        f"  Symbol& symbol = symbol_{name};",
        *(f"  {line}" for line in body),
        "}\n",
    ])  # fmt: skip


def _addresses(name: str, parameters: list[Parameter]) -> str:
    each = (p.name if p.type == "void*" else f"&{p.name}" for p in parameters)
    return f"void* const {name}[] = {{{commas(each)}}};"


def _shortcut(small: str, forward: str, *before: str) -> list[str]:
    """Lines that spare a small call any further function."""
    return [
        f"if (const Target* const target = symbol.known_target({CALLER})) [[likely]] {{",
        *(f"  {line}" for line in before),
        f"  if ({small}) [[likely]] return static_cast<void>({forward});",
        "}",
    ]


def _is_thin(entry: Entry, integer: str) -> str:
    """Code for whether a BLAS call is below its thresholds by its size alone. The low 32 bits suffice."""
    place = PRECISIONS.index(entry.precision)
    least = min(each["size"][place] if "size" in each else 0 for each in entry.routine.thresholds)
    size = entry.routine.scope(size=f"static_cast<std::uint32_t>({integer})")(entry.routine.size)
    return f"{size} < {least} && may_skip(*target)"


def _fortran_symbols(entry: Entry, parameters: list[Parameter], body: list[str]) -> Iterator[str]:
    for name in entry.public_names:
        yield from (_exported(name, spelling, "void", parameters, body) for spelling in FORTRAN)
        for bare in (name, f"{name}_64"):
            yield from (f"TANDEM_ALIAS({alias}, symbol_{bare}_)" for alias in (bare, bare.upper()))


def _lapack_symbols(entry: Entry) -> Iterator[str]:
    parameters = [Parameter("void*", name) for name in [*entry.names, "info"]]
    invoke = f"invoke<{len(parameters)}, {len(entry.routine.of_kind(Option))}>"
    given = _addresses("given", parameters)
    body = [given, f"receive_lapack(serve_{entry.name}, symbol, {CALLER}, {invoke}, given);"]
    # Only these are quick enough to feel a further call. Four copies of the others would be slow to compile.
    if not entry.routine.of_kind(Workspace):
        small = f"is_small(*target, read_{entry.name}({{given, target->wide}}))"
        body = _shortcut(small, f"{invoke}(target->function, given)", given) + body
    yield from _fortran_symbols(entry, parameters, body)


def _blas_symbols(entry: Entry) -> Iterator[str]:
    parameters = [Parameter("void*", name) for name in entry.names]
    invoke = f"invoke<{len(parameters)}, {len(entry.routine.of_kind(Option))}>"
    given = _addresses("given", parameters)
    yield f"[[gnu::noinline]] static void receive_{entry.name}({commas(parameters)}, Symbol& symbol,"
    yield "    const void* caller) {"
    yield f"  {given}"
    yield f"  receive_blas(serve_{entry.name}, symbol, caller, {invoke}, given);"
    yield "}\n"

    thin = _is_thin(entry, "*static_cast<std::int32_t*>({})")
    body = _shortcut(thin, f"{invoke}(target->function, given)", given)
    body.append(f"receive_{entry.name}({commas(entry.names)}, symbol, {CALLER});")
    yield from _fortran_symbols(entry, parameters, body)


def _in_c(parameters: list[Parameter]) -> list[Parameter]:
    """As CBLAS and LAPACKE take them, after the layout."""
    by_value = {"integer": "Word", "char": "Word", "float": "float", "double": "double"}
    return [
        Parameter("Word", "layout"),
        *(Parameter(by_value.get(p.type, "void*"), p.name) for p in parameters),
    ]


def _lapacke_symbols(entry: Entry) -> Iterator[str]:
    scratch = {p.name for work in entry.routine.of_kind(Workspace) for p in work.parameters(entry.types)}
    for form, absent in (("", scratch), ("_work", set())):
        parameters = _in_c([p for p in entry.parameters if p.name not in absent])
        if entry.routine.name == "gesvd" and not form:
            parameters.append(Parameter("void*", "superb"))
        invoke = f"invoke_c<Word, {commas(p.type for p in parameters)}>"
        mask = sum(1 << place for place, name in enumerate(entry.names) if name in absent)
        body = [
            _addresses("given", parameters),
            f"return receive_lapacke(serve_{entry.name}, symbol, {CALLER}, {invoke}, given,",
            f"                       Interface::lapacke{form}, {mask});",
        ]
        yield from (_exported(entry.name + form, spelling, "Word", parameters, body) for spelling in LAPACKE)


ENUMS = {"Op": (111, "NTC"), "Uplo": (121, "UL"), "Diag": (131, "NU"), "Side": (141, "LR")}
"""The first value of each of CBLAS's, and the letters for those from there on."""


def _transposed_call(entry: Entry) -> tuple[dict[str, str], dict[str, str]]:
    """A row-major matrix is the column-major one's transpose. So the Fortran call has some arguments in each
    other's place, and other letters for some enums."""
    letters = {"uplo": "LU", "side": "RL"}
    pairs = [("m", "n")] if "m" in entry.names else []
    if "transb" in entry.names:
        pairs += [("transa", "transb"), ("a", "b"), ("lda", "ldb")]
    if entry.routine.name.startswith("he"):
        letters["trans"] = "C?N"
    else:
        letters["trans"] = "TNN" if entry.precision.domain == "real" else "TN?"
    return dict(pairs) | {second: first for first, second in pairs}, letters


def _cblas_symbols(entry: Entry) -> Iterator[str]:
    parameters = _in_c(entry.parameters)
    options = {option.name: ENUMS[option.type] for option in entry.routine.of_kind(Option)}
    exchanged, transposed = _transposed_call(entry)
    address = {p.name: p.name if p.type == "void*" else f"&{p.name}" for p in parameters}
    address |= {name: f"&{name}_letter" for name in options}
    in_row_major = {name: address[exchanged.get(name, name)] for name in entry.names}
    types = commas(p.type for p in parameters)
    values = commas(p.name for p in parameters)

    yield f"[[gnu::noinline]] static void receive_cblas_{entry.name}({commas(parameters)}, Symbol& symbol,"
    yield "    const void* caller) {"
    yield "  const bool row_major = layout_of(layout) == Layout::row_major;"
    for name, (first, letters) in options.items():
        choice = f'row_major ? "{transposed[name]}" : "{letters}"' if name in transposed else f'"{letters}"'
        yield f"  char {name}_letter = letter_of(layout, {name}, {first}, {choice});"
    if entry.routine.name == "her2k":
        yield f"  auto conjugate = std::conj(*static_cast<{entry.precision.cpp_type}*>(alpha));"
        in_row_major["alpha"] = "&conjugate"
    yield f"  {_addresses('given', parameters)}"
    yield f"  void* const as_given[] = {{{commas(address[name] for name in entry.names)}}};"
    yield f"  void* const transposed[] = {{{commas(in_row_major.values())}}};"
    yield f"  receive_cblas(serve_{entry.name}, symbol, caller, invoke_c<void, {types}>, given,"
    yield "                row_major ? transposed : as_given);"
    yield "}\n"

    body = _shortcut(
        _is_thin(entry, "{}"), f"reinterpret_cast<void (*)({types})>(target->function)({values})"
    )
    body.append(f"receive_cblas_{entry.name}({values}, symbol, {CALLER});")
    for name in entry.public_names:
        yield from (_exported(name, spelling, "void", parameters, body) for spelling in CBLAS)


def _copy_symbols(precision: Precision) -> Iterator[str]:
    """Not a routine of the list: it never reaches a device."""
    names = ["n", "x", "incx", "y", "incy"]
    parameters = [Parameter("void*", name) for name in names]
    body = [f"serve_copy<{precision.cpp_type}>(symbol.target_for({CALLER}), {commas(names)});"]
    yield from (
        _exported(precision.letter + "copy", spelling, "void", parameters, body) for spelling in FORTRAN
    )


def source(routines: list[Routine]) -> Iterator[str]:
    yield '#include "api/calls.hpp"'
    yield from (
        f'#include "dropin/{name}.hpp"' for name in ("alias", "copy", "intercept", "interfaces", "julia")
    )
    yield "\nusing namespace tandem;\nusing namespace tandem::api;\nusing namespace tandem::api::dropin;\n"
    entries = [Entry(*entry) for entry in entries_of([routine for routine in routines if routine.dropin])]
    for entry in entries:
        yield from _reader(entry)
        yield from _server(entry)
        yield from _blas_symbols(entry) if entry.routine.blas else _lapack_symbols(entry)
        yield from _cblas_symbols(entry) if entry.routine.blas else _lapacke_symbols(entry)
    for precision in PRECISIONS:
        yield from _copy_symbols(precision)
    wide = commas(f"&symbol_{name}_64_" for entry in entries for name in entry.public_names)
    yield f"static constexpr std::array wide_symbols{{{wide}}};"
    yield "constinit const std::span<Symbol* const> dropin::symbols_for_julia = wide_symbols;"
