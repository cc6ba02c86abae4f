"""Writes the symbols of libtandem_lapack.so."""

from collections.abc import Iterator
from typing import NamedTuple

from arguments.arrays import Workspace
from arguments.base import Parameter, Types
from arguments.options import Option
from routine_list import PRECISIONS, Precision, Routine, commas, entries_of


class Spelling(NamedTuple):
    pattern: str
    wide: bool
    """Whether the integers have 64 bits."""
    width: str
    """Whether the name settles their width."""


SPELLINGS = (
    Spelling("{}_", False, "Width::to_be_probed"),
    Spelling("{}_64_", True, "Width::in_the_name"),
    Spelling("scipy_{}_", False, "Width::in_the_name"),
    Spelling("scipy_{}_64_", True, "Width::in_the_name"),
)


def _types(precision: Precision) -> Types:
    return Types(precision.cpp_type, precision.real_type, "integer", precision.domain)


def _parameters(routine: Routine, precision: Precision) -> list[Parameter]:
    """LAPACK's, without `info`."""
    return [p for a in routine.lapack_arguments_in(precision) for p in a.parameters(_types(precision))]


def _workspaces(routine: Routine, precision: Precision) -> Iterator[str]:
    """The dropin::Workspace of each that a query is about. Sums are in double, so that none overflows."""
    code = routine.scope(size="double(call.{})", option="upper_case(call.{})", number="double")
    names = [p.name for p in _parameters(routine, precision)]
    for work in routine.lapack_arguments_in(precision):
        if isinstance(work, Workspace) and work.least:
            short = f'{{{names.index(work.length) + 1}, "{work.length} is too small"}}'
            lengths = commas(map(code, (work.least, work.enough or "0", work.best or work.least)))
            lengths += ", true" if work.as_queried else ""
            yield f"Workspace({work.name}, {work.length}, {{{lengths}}}, {short})"
        elif isinstance(work, Workspace) and work.told:
            yield f"Workspace({work.name}, wide, {code(work.told)})"


def _body(routine: Routine, precision: Precision) -> Iterator[str]:
    """What the spellings share."""
    parameters = _parameters(routine, precision)
    count = len(parameters) + 1
    values = commas(
        value for argument in routine.arguments for value in argument.from_lapack(_types(precision))
    )
    workspaces = list(_workspaces(routine, precision))
    invoke = f"invoke<{count}, {len(routine.of_kind(Option))}>"
    # Routines without a workspace are the ones quick enough to feel a further call. Four copies of the others
    # would be slow to compile.
    attribute = "noinline" if routine.of_kind(Workspace) else "always_inline"

    yield f"[[gnu::{attribute}]] static inline void serve_{routine.name_in(precision)}("
    yield "    Symbol& symbol, const void* caller, bool wide, void* const* addresses) {"
    yield f"  using T = {precision.cpp_type};"
    yield f"  static_assert({count} <= Received::most);"
    yield f"  const Received received{{symbol.target_for(caller), {{addresses, {count}}}, wide, {invoke}}};"
    for place, (type, name) in enumerate(parameters):
        getter = "integer" if "integer" in type else f"at<{type.rstrip('*')}>"
        yield f"  [[maybe_unused]] const auto {name} = received.{getter}({place});"
    yield f"  const {routine.call_type('T')} call{{{values}}};"
    yield "  if (is_small(received.target, call)) [[likely]]"
    yield f"    return {invoke}(received.target.function, addresses);"
    yield f"  intercept(received, call, std::array<Workspace, {len(workspaces)}>{{{commas(workspaces)}}});"
    yield "}\n"


def _opening(name: str, names: list[str], spelling: Spelling) -> Iterator[str]:
    yield f'extern "C" [[gnu::visibility("default")]] void {name}({commas(f"void* {x}" for x in names)}) {{'
    yield f'  static constinit Symbol symbol("{name}", {spelling.width});'


def _symbol(routine: Routine, precision: Precision, spelling: Spelling) -> Iterator[str]:
    name = spelling.pattern.format(routine.name_in(precision))
    names = [*(p.name for p in _parameters(routine, precision)), "info"]
    caller, wide = "__builtin_return_address(0)", str(spelling.wide).lower()

    yield from _opening(name, names, spelling)
    yield f"  void* const addresses[] = {{{commas(names)}}};"
    yield f"  serve_{routine.name_in(precision)}(symbol, {caller}, {wide}, addresses);"
    yield "}\n"


def _copy_symbol(precision: Precision, spelling: Spelling) -> Iterator[str]:
    """The only routine of BLAS, and not one of the list: it never reaches a device."""
    name = spelling.pattern.format(precision.letter + "copy")
    names = ["n", "x", "incx", "y", "incy"]
    target = "symbol.target_for(__builtin_return_address(0))"

    yield from _opening(name, names, spelling)
    yield f"  serve_copy<{precision.cpp_type}, {str(spelling.wide).lower()}>({target}, {commas(names)});"
    yield "}\n"


def source(routines: list[Routine]) -> Iterator[str]:
    yield '#include "api/calls.hpp"\n#include "api/dropin/copy.hpp"\n#include "api/dropin/intercept.hpp"\n'
    yield "using namespace tandem;\nusing namespace tandem::api;\nusing namespace tandem::api::dropin;\n"
    for routine, precision in entries_of([routine for routine in routines if routine.dropin]):
        yield from _body(routine, precision)
        for spelling in SPELLINGS:
            yield from _symbol(routine, precision, spelling)
    for precision in PRECISIONS:
        for spelling in SPELLINGS:
            yield from _copy_symbol(precision, spelling)
