// The C interface's functions for the scalar type T, and the letters that they take.
#pragma once

#include <cctype>

#include "call.hpp"
#include "support/scalar.hpp"
#include "tandem/tandem.h"

#define C_FUNCTION(name) testing::pick<T>(tandem_s##name, tandem_d##name, tandem_c##name, tandem_z##name)
#define C_UNITARY(name) \
  testing::pick<T>(tandem_sor##name, tandem_dor##name, tandem_cun##name, tandem_zun##name)
#define C_HERMITIAN(name) \
  testing::pick<T>(tandem_ssy##name, tandem_dsy##name, tandem_che##name, tandem_zhe##name)

namespace tandem::suite {

inline auto speller(Letters letters) {
  return [letters](auto option) {
    const auto capital = static_cast<char>(option);
    return letters == Letters::lower_case ? static_cast<char>(std::tolower(capital)) : capital;
  };
}

/// Real routines with reflectors refuse 'C', and complex ones 'T'.
template <Scalar T>
Op spelling_of_trans(const Call& call) {
  const bool transposes = !is_complex<T> && (call.has_reflectors() || call.has_tau());
  return transposes && call.trans == Op::adjoint ? Op::transpose : call.trans;
}

}  // namespace tandem::suite
