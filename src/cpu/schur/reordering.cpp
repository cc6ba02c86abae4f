#include "cpu/schur/reordering.hpp"

#include <utility>

#include "cpu/finite.hpp"
#include "cpu/library/lapacke_call.hpp"
#include "cpu/schur/scaling.hpp"

namespace tandem::cpu {
namespace {

template <class T, class Visit>
void for_each_element(HostView<T> a, Visit visit) {
  for (Index j = 0; j < a.cols(); ++j) {
    for (Index i = 0; i < a.rows(); ++i) visit(a(i, j));
  }
}

template <Scalar T>
Real<T> largest_part(HostView<T> a) {
  Real<T> largest = 0;
  for_each_element(
      a, [&](T x) { largest = std::max({largest, std::abs(std::real(x)), std::abs(std::imag(x))}); });
  return largest;
}

template <Scalar T>
void scale(Real<T> factor, HostView<T> a) {
  for_each_element(a, [&](T& x) { x *= factor; });
}

}  // namespace

template <Scalar T>
Reordering<T>::Reordering(Index n) : marks_(narrow(n)), work_(narrow(n)) {
  host_library();
}

template <Scalar T>
bool Reordering<T>::move_to_front(HostView<T> t, HostView<T> w, HostView<Real<T>> wi, HostView<T> z) {
  if (!all_finite(t)) return false;  // the Schur form of a finite matrix may overflow
  const SchurScaling scaling(largest_part(t));
  if (scaling.needed()) scale(scaling.there(), t);

  const Int n = narrow(t.rows());
  Int count = 0;
  Int iwork = 0;
  Real<T> unused = 0;
  const auto trsen = [&](auto... rest) {
    return lapacke<T>([] { return "trsen_work"; }, 'N', z.empty() ? 'N' : 'V', std::as_const(marks_).data(),
                      n, t.data(), narrow(t.ld()), z.data(), narrow(z.ld()), w.data(), rest...);
  };
  core::Info info;
  if constexpr (is_complex<T>) {
    info = trsen(&count, &unused, &unused, work_.data(), n);
  } else {
    info = trsen(wi.data(), &count, &unused, &unused, work_.data(), n, &iwork, Int{1});
    for (Index i = 0; i + 1 < n; ++i) {
      if (t(i + 1, i) == 0) continue;
      for (T* part : {&t(i + 1, i), &t(i, i + 1), &wi(i, 0), &wi(i + 1, 0)}) scaling.protect(*part);
    }
  }
  if (scaling.needed()) {
    scale(scaling.back(), t);
    scale(scaling.back(), w);
    scale(scaling.back(), wi);
  }
  return info.ok();
}

#define TANDEM_INSTANTIATE(T) template class Reordering<T>;
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::cpu
