// The vocabulary of the eigensolvers and the SVD in Tandem's C++ interface.
#pragma once

#include <cstdint>
#include <variant>

#include "tandem/view.hpp"

namespace tandem {

// Each value is LAPACK's character or number for it.

/// Eigenvalues alone, or their vectors too.
enum class Job : char { values = 'N', vectors = 'V' };

/// What hseqr finds: eigenvalues alone, or the Schur form too.
enum class SchurJob : char { values = 'E', form = 'S' };

/// What stedc multiplies the tridiagonal matrix's eigenvectors by, and hseqr the Schur vectors.
enum class Basis : char {
  none = 'N',      ///< there are no vectors
  given = 'V',     ///< the matrix that Z holds
  identity = 'I',  ///< nothing: Z is only written
};

/// The generalized problem for a Hermitian A and a positive definite B.
enum class Pencil : std::uint8_t {
  ax_lbx = 1,  ///< A x = lambda B x
  abx_lx = 2,  ///< A B x = lambda x
  bax_lx = 3,  ///< B A x = lambda x
};

/// How geevx prepares A: by isolating eigenvalues with a permutation, by a diagonal scaling, or by both.
enum class Balance : char { none = 'N', permute = 'P', scale = 'S', both = 'B' };

/// What geevx finds condition numbers for.
enum class Sense : char { none = 'N', values = 'E', vectors = 'V', both = 'B' };

/// Which columns of U or rows of V^H an SVD returns.
enum class SingularVectors : char {
  none = 'N',
  thin = 'S',       ///< one for each singular value
  overwrite = 'O',  ///< the same, in A's place
  all = 'A',
};

/// A unitary factor of gebrd's A = Q B P^H.
enum class BidiagonalFactor : char { q = 'Q', p = 'P' };

struct All {};

/// The numbers above `lower`, up to and with `upper`.
struct Interval {
  double lower = 0;
  double upper = 0;
};

/// Some eigenvalues: all, those with a `Range` of places in ascending order, or those in an `Interval`.
using Subset = std::variant<All, Range, Interval>;

}  // namespace tandem
