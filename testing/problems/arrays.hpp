// A call's data, and the ways to make the call, which are generated from the routine list.
#pragma once

#include <cstdint>

#include "problems/call.hpp"
#include "support/matrix.hpp"

namespace tandem::testing {

/// A call's arrays, each in a Holder of its elements. An argument goes to the member of its name, or to the
/// one that lists it below, or else to the first free one of its type. The others are empty.
///
/// hemv's vectors are columns if their increment is 1 or -1, and else rows with that leading dimension.
template <Scalar T, template <class> class Holder>
struct ArraySet {
  Holder<T> a = {};  ///< h, v
  Holder<Index> ipiv = {};
  Holder<T> tau = {};        ///< tauq, t
  Holder<T> b = {};          ///< c, x
  Holder<Real<T>> d = {};    ///< a real w, s, scale
  Holder<Real<T>> e = {};    ///< wi
  Holder<T> z = {};          ///< vt, vr, vs, y, and c or x beside b
  Holder<Index> ifail = {};  ///< isuppz
  Holder<T> taup = {};
  Holder<T> w = {};  ///< wr
  Holder<T> u = {};  ///< vl
  Holder<Real<T>> rconde = {};
  Holder<Real<T>> rcondv = {};
};

/// The set of convert(array, ...) for each array of some others.
template <Scalar T, template <class> class Holder>
ArraySet<T, Holder> converted(auto convert, auto&... sets) {
  return {convert(sets.a...),     convert(sets.ipiv...), convert(sets.tau...), convert(sets.b...),
          convert(sets.d...),     convert(sets.e...),    convert(sets.z...),   convert(sets.ifail...),
          convert(sets.taup...),  convert(sets.w...),    convert(sets.u...),   convert(sets.rconde...),
          convert(sets.rcondv...)};
}

/// Calls visit(array, ...) for each array of some sets.
void for_each_array(auto visit, auto&... sets) {
  visit(sets.a...);
  visit(sets.ipiv...);
  visit(sets.tau...);
  visit(sets.b...);
  visit(sets.d...);
  visit(sets.e...);
  visit(sets.z...);
  visit(sets.ifail...);
  visit(sets.taup...);
  visit(sets.w...);
  visit(sets.u...);
  visit(sets.rconde...);
  visit(sets.rcondv...);
}

/// A set with one Value for each array.
template <class Value>
struct ForEach {
  template <class>
  using Holder = Value;
  using Array = ArraySet<double, Holder>;
};

/// An array as an argument of one call.
struct Argument {
  const char* name = nullptr;  ///< LAPACK's; null if the routine has no such array
  Index rows = 0;
  Index cols = 0;
  bool written = false;
  bool used = false;  ///< false if the call's job does not refer to it
  bool is_vector = false;
  bool in_cpp = true;      ///< whether the C++ interface has it too
  bool given = false;      ///< it holds input
  bool destroyed = false;  ///< it may be left in any state
};

using Arguments = ForEach<Argument>::Array;

/// The routine list knows nothing of `given` and `destroyed`: a Problem adds those.
Arguments arguments_of(const Call& call, bool complex);

inline constexpr Index no_iter = -99;

/// A tester's factors. Neither has a shortcut. Level-3 BLAS has a beta of 0.
inline constexpr float tester_alpha = 0.75;
inline constexpr float tester_hemv_beta = -0.5;

/// A call's single numbers, which are always on the host.
template <Scalar T>
struct Numbers {
  T alpha = 0;
  T beta = 0;
  Real<T> anorm = 0;  ///< or geevx's abnrm
  Real<T> rcond = -1;
  Index found = -1;  ///< the eigenvalues in a subset, gelsd's rank or gees's sdim
  Index iter = no_iter;
  Index ilo = -1;
  Index ihi = -1;
};

/// A call's data, wherever it lives.
template <Scalar T>
struct Operands : ArraySet<T, MatrixView> {
  Numbers<T>& numbers;
};

template <Scalar T>
Operands<T> operands_of(auto& arrays, Numbers<T>& numbers) {
  return {converted<T, MatrixView>([](auto& array) { return array.view(); }, arrays), numbers};
}

/// A call's data, on the host.
template <Scalar T>
struct Arrays : ArraySet<T, Matrix>, Numbers<T> {
  [[nodiscard]] Operands<T> operands() { return operands_of<T>(*this, *this); }

  /// Bit for bit, padding included.
  bool operator==(const Arrays& other) const;
};

template <class Element>
using ConstView = HostView<const Element>;

/// A view of the same.
template <Scalar T>
struct Data : ArraySet<T, ConstView>, Numbers<T> {};

enum class Letters : std::uint8_t { upper_case, lower_case };

/// Makes the call through the C interface.
template <Scalar T>
Index invoke(const Call& call, const Operands<T>& x, Letters letters = Letters::upper_case);

template <Scalar T>
Index invoke_in_cpp(const Call& call, const Operands<T>& x, const Options& options = {});

/// Calls the host LAPACK's routine of that name. No operand may be on the device.
template <Scalar T>
Index invoke_on_host(const Call& call, const Operands<T>& x);

template <class Element>
HostView<Element> host_view(MatrixView<Element> view) {
  return {view.data(), view.rows(), view.cols(), view.ld()};
}

}  // namespace tandem::testing
