// Julia calls BLAS and LAPACK through libblastrampoline, which it opens by name and with RTLD_DEEPBIND. No
// preloaded symbol is seen that way, so the drop-in enters its own in the trampoline's table.
#pragma once

#include <span>

#include "dropin/symbol.hpp"

namespace tandem::api::dropin {

/// Those of each routine that Julia's names stand for, such as dgetrf_64_.
extern const std::span<Symbol* const> symbols_for_julia;

}  // namespace tandem::api::dropin
