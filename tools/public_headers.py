"""Writes the installed headers <tandem/routines.h> and <tandem/routines.hpp>."""

from collections.abc import Iterator

from arguments import Matrix, Pivots, cpp_expression
from routine_list import PRECISIONS, Routine, commas


def c_header(routines: list[Routine]) -> Iterator[str]:
    yield "#ifndef TANDEM_ROUTINES_H\n#define TANDEM_ROUTINES_H\n"
    yield '#ifndef TANDEM_TANDEM_H\n#error "Include <tandem/tandem.h> instead."\n#endif\n'
    yield '#ifdef __cplusplus\nextern "C" {\n#endif\n'
    for routine in routines:
        yield f"/* {routine.doc} */"
        for precision in PRECISIONS:
            yield f"TANDEM_API {routine.c_prototype(precision)};"
        yield ""
    yield "#ifdef __cplusplus\n}\n#endif\n\n#endif"


def _shapes(routine: Routine) -> Iterator[str]:
    """Takes each size from the first view that has it, and holds the other arrays to it."""
    sources: dict[str, str] = {}
    for matrix in routine.of_kind(Matrix):
        for size, extent in ((matrix.rows, f"{matrix.name}.rows()"), (matrix.cols, f"{matrix.name}.cols()")):
            if size in sources:
                message = f"{routine.name}: {extent} differs from {sources[size]}"
                yield f'  detail::expect({extent} == {size}, "{message}");'
            else:
                sources[size] = extent
                yield f"  const Index {size} = {extent};"
    for pivots in routine.of_kind(Pivots):
        message = f"{routine.name}: {pivots.name} is shorter than {pivots.length}"
        yield f'  detail::expect(std::ssize({pivots.name}) >= {cpp_expression(pivots.length)}, "{message}");'


def _cpp_function(routine: Routine) -> Iterator[str]:
    spaces = [f"Space Space{matrix.name.upper()}" for matrix in routine.of_kind(Matrix) if matrix.written]
    parameters = filter(None, (argument.cpp_parameter() for argument in routine.arguments))
    functions = commas(f"tandem_{routine.name_in(precision)}" for precision in PRECISIONS)
    values = commas(value for argument in routine.arguments for value in argument.cpp_to_c())
    yield f"/// {routine.doc}"
    yield f"template <{commas(['Scalar T', *spaces])}>"
    yield f"Info {routine.name}({commas(parameters)}, const Options& options = {{}}) {{"
    yield from _shapes(routine)
    yield "  const ScopedOptions scope(options);"
    yield f"  const auto routine = detail::for_scalar<T>({functions});"
    yield f"  return {{detail::checked(routine({values}))}};"
    yield "}\n"


def cpp_header(routines: list[Routine]) -> Iterator[str]:
    yield """\
#pragma once

#include <algorithm>
#include <span>
#include <tuple>
#include <type_traits>

#include "tandem/options.hpp"
#include "tandem/result.hpp"
#include "tandem/tandem.h"
#include "tandem/view.hpp"

namespace tandem {
namespace detail {

template <Scalar T, class... Functions>
constexpr auto for_scalar(Functions... s_d_c_z) {
  constexpr int index = (is_complex<T> ? 2 : 0) + (std::is_same_v<Real<T>, double> ? 1 : 0);
  return std::get<index>(std::tuple(s_d_c_z...));
}

}  // namespace detail
"""
    for routine in routines:
        yield from _cpp_function(routine)
    yield "}  // namespace tandem"
