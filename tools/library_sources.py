"""Writes the generated parts of libtandem.so and libtandem_lapack.so."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from arguments import Array, Option, Size, cpp_expression
from routine_list import PRECISIONS, Precision, Routine, commas


class Spelling(NamedTuple):
    pattern: str
    integer: str
    width: str
    """Whether the name settles the width of the integers."""


SPELLINGS = (
    Spelling("{}_", "int32_t", "Width::to_be_probed"),
    Spelling("{}_64_", "int64_t", "Width::in_the_name"),
    Spelling("scipy_{}_", "int32_t", "Width::in_the_name"),
    Spelling("scipy_{}_64_", "int64_t", "Width::in_the_name"),
)


def _entries(routines: list[Routine]) -> list[tuple[Routine, Precision]]:
    return [(routine, precision) for routine in routines for precision in PRECISIONS]


def _threshold(routine: Routine, precision: Precision) -> str:
    index = PRECISIONS.index(precision)
    return ", or ".join(
        " and ".join(
            f"{routine.size if key == 'size' else key} >= {values[index]}" for key, values in least.items()
        )
        for least in routine.thresholds
    )


def _reaches(least: dict[str, list[int]]) -> str:
    return " && ".join(
        f"{'size()' if key == 'size' else key} >= for_precision<T>({commas(values)})"
        for key, values in least.items()
    )


def _call_struct(routine: Routine, first_entry: int) -> Iterator[str]:
    empty = " || ".join(f"{size} == 0" for size in routine.quick_return)
    large = " || ".join(f"({_reaches(least)})" for least in routine.thresholds)
    sizes = "|".join(size.name for size in routine.of_kind(Size))
    flops = cpp_expression(re.sub(rf"\b({sizes})\b", r"double(\1)", routine.flops), "double")
    logged = commas(f'Named("{a.name}", {a.name})' for a in routine.arguments if isinstance(a, Size | Option))
    arrays = commas(
        a.description(routine.position(a.name)) for a in routine.arguments if isinstance(a, Array)
    )

    yield f"template <Scalar T>\nstruct {routine.name.capitalize()} {{"
    yield f"  static constexpr int entry = {first_entry} + for_precision<T>(0, 1, 2, 3);\n"
    yield from (f"  {field};" for argument in routine.arguments for field in argument.fields())
    yield "\n  constexpr BadArgument check() const {"
    for check in (check for argument in routine.arguments for check in argument.checks()):
        yield f'    if ({check.fails_if}) return {{{routine.position(check.parameter)}, "{check.message}"}};'
    yield "    return {};\n  }"
    yield f"  constexpr bool empty() const {{ return {empty}; }}"
    yield f"  constexpr Index size() const {{ return {cpp_expression(routine.size)}; }}"
    yield f"  constexpr bool over_threshold() const {{ return {large}; }}"
    yield f"  constexpr double flops() const {{ return (is_complex<T> ? 4 : 1) * ({flops}); }}"
    yield f"  constexpr auto scalars() const {{ return std::array{{{logged}}}; }}"
    yield f"  constexpr auto arrays() const {{ return std::array{{{arrays}}}; }}"
    yield "};\n"


def calls_header(routines: list[Routine]) -> Iterator[str]:
    yield '#pragma once\n\n#include <array>\n\n#include "api/arguments.hpp"\n\nnamespace tandem::api {\n'
    yield "inline constexpr std::array entries{"
    for routine, precision in _entries(routines):
        name, threshold = routine.name_in(precision), _threshold(routine, precision)
        yield f'    Entry{{"{name}", "{threshold}", {str(routine.panels).lower()}}},'
    yield "};\n"
    for index, routine in enumerate(routines):
        yield from _call_struct(routine, index * len(PRECISIONS))
    yield "}  // namespace tandem::api"


def _algorithms(routine: Routine) -> Iterator[str]:
    operands = commas(filter(None, (argument.operand() for argument in routine.arguments)))
    call = f"const {routine.call_type('T')}& call"
    yield f"template <Scalar T>\ncore::Info on_cpu({call}) {{"
    yield f"  return cpu::{routine.name}<T>({operands});\n}}\n"
    yield f"template <Scalar T>\ncore::Info on_device(gpu::Context& ctx, {call}) {{"
    yield f"  return hybrid::{routine.name}<T>(ctx, {operands});\n}}\n"


def c_source(routines: list[Routine]) -> Iterator[str]:
    headers = (
        "api/calls.hpp api/run.hpp api/wide_pivots.hpp cpu/lapack.hpp hybrid/routines.hpp tandem/tandem.h"
    )
    yield from (f'#include "{header}"' for header in headers.split())
    yield "\nnamespace tandem::api {\n"
    for routine in routines:
        yield from _algorithms(routine)
    yield "constinit const std::array<dropin::Runner, entries.size()> dropin_runners{"
    for routine, precision in _entries(routines):
        yield f"    run_for_dropin<{routine.call_type(precision.cpp_type)}>,"
    yield "};\n\n}  // namespace tandem::api\n\nusing namespace tandem::api;\n"
    for routine, precision in _entries(routines):
        call = f"{routine.call_type(precision.cpp_type)}{{{commas(p.name for p in routine.parameters())}}}"
        yield f"{routine.c_prototype(precision)} {{ return run({call}); }}"


def _lapack_symbol(routine: Routine, precision: Precision, spelling: Spelling) -> Iterator[str]:
    name = spelling.pattern.format(routine.name_in(precision))
    parameters = routine.parameters(precision.cpp_type, spelling.integer)
    declared = commas(p if p.type.endswith("*") else f"const {p.type}* {p.name}" for p in parameters)
    values = commas(p.name if p.type.endswith("*") else f"*{p.name}" for p in parameters)
    lengths = ["string_length" for _ in routine.of_kind(Option)]
    forwarded = commas([*(p.name for p in parameters), "info", *lengths])
    call = f"{routine.call_type(precision.cpp_type)}{{{values}}}"
    yield f'extern "C" [[gnu::visibility("default")]] void {name}({declared}, {spelling.integer}* info) {{'
    yield f'  static constinit Symbol symbol("{name}", {spelling.width});'
    yield f"  intercept(symbol.target_for(__builtin_return_address(0)), {call}, info, {forwarded});"
    yield "}\n"


def dropin_source(routines: list[Routine]) -> Iterator[str]:
    yield '#include "api/calls.hpp"\n#include "api/dropin/intercept.hpp"\n'
    yield "using namespace tandem::api;\nusing namespace tandem::api::dropin;\n"
    for routine, precision in _entries(routines):
        for spelling in SPELLINGS:
            yield from _lapack_symbol(routine, precision, spelling)
