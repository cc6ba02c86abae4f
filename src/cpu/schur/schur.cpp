#include "cpu/schur/schur.hpp"

#include "cpu/library/lapacke_call.hpp"

namespace tandem::cpu {
namespace {

template <Scalar T>
core::Info call_hseqr(char compz, Range active, HostView<T> h, T* w, Real<T>* wi, HostView<T> z, T* work,
                      Int lwork) {
  const auto with_values = [&](auto... values) {
    return lapacke<T>([] { return "hseqr_work"; }, 'S', compz, narrow(h.rows()), narrow(active.begin + 1),
                      narrow(active.end), h.data(), narrow(h.ld()), values..., z.data(), narrow(z.ld()), work,
                      lwork);
  };
  if constexpr (is_complex<T>) {
    return with_values(w);
  } else {
    return with_values(w, wi);
  }
}

}  // namespace

template <Scalar T>
Index hseqr_workspace(Index n) {
  T unused{};
  Real<T> unused_part{};
  T answer{};
  const HostView<T> square(&unused, n, n);
  (void)call_hseqr<T>('V', {0, n}, square, &unused, &unused_part, square, &answer, -1);
  return std::max(n, static_cast<Index>(std::real(answer)));
}

template <Scalar T>
core::Info hseqr(Range active, HostView<T> h, HostView<T> w, HostView<Real<T>> wi, HostView<T> z,
                 HostView<T> work) {
  return call_hseqr(z.empty() ? 'N' : 'V', active, h, w.data(), wi.data(), z, work.data(),
                    narrow(work.rows()));
}

template <Scalar T>
void trsna(HostView<const T> t, HostView<const T> vl, HostView<const T> vr, HostView<Real<T>> of_values,
           HostView<Real<T>> of_vectors, HostView<T> work) {
  if (of_values.empty() && of_vectors.empty()) return;
  const char job = of_vectors.empty() ? 'E' : of_values.empty() ? 'V' : 'B';
  const Int n = narrow(t.rows());
  // LAPACK's second workspace, of 2 n integers or n real numbers, takes the last two columns.
  using Second = std::conditional_t<is_complex<T>, Real<T>, Int>;
  auto* const second = work.empty() ? nullptr : reinterpret_cast<Second*>(&work(0, work.cols() - 2));
  const Int* const selection = nullptr;
  Int found = 0;
  (void)lapacke<T>([] { return "trsna_work"; }, job, 'A', selection, n, t.data(), narrow(t.ld()), vl.data(),
                   narrow(vl.ld()), vr.data(), narrow(vr.ld()), of_values.data(), of_vectors.data(), n,
                   &found, work.data(), narrow(work.ld()), second);
}

#define TANDEM_INSTANTIATE(T)                                                                        \
  template Index hseqr_workspace<T>(Index);                                                          \
  template core::Info hseqr<T>(Range, HostView<T>, HostView<T>, HostView<Real<T>>, HostView<T>,      \
                               HostView<T>);                                                         \
  template void trsna<T>(HostView<const T>, HostView<const T>, HostView<const T>, HostView<Real<T>>, \
                         HostView<Real<T>>, HostView<T>);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::cpu
