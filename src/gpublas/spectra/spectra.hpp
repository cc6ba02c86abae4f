// The operations behind the batched eigensolvers and SVD.
#pragma once

#include "gpublas/spectra/divide_and_conquer.hpp"
#include "gpublas/spectra/hermitian_jacobi.hpp"
#include "gpublas/spectra/pencil.hpp"
#include "gpublas/spectra/singular_jacobi.hpp"
#include "tandem/eigen.hpp"

namespace tandem::gpu::spectra {

/// Beyond these, the single routines use a GPU better than one block for each member does.
inline constexpr Index most_eigen_order = 512;
inline constexpr Index most_singular_values = 128;
inline constexpr Index most_svd_length = 4096;
inline constexpr Index most_svd_entries = Index{1} << 17;

/// The greatest order for which the eigensolver has enough local memory, if that is less.
template <Scalar T>
Index eigen_order(const Hardware* hardware) {
  constexpr Index each = DivideAndConquer<Real<T>>::bytes_each;
  return hardware == nullptr ? most_eigen_order : std::min(most_eigen_order, local_limit(hardware) / each);
}

template <class T>
BatchView<Real<T>> parts_of(BatchView<T> a) {
  return {gpu::parts_of(a.first), a.stride * (is_complex<T> ? 2 : 1), a.count};
}

template <Scalar T>
struct Eigenproblems {
  Uplo uplo;
  BatchView<T> a;
  BatchView<Real<T>> w;
  DeviceView<Index> info;
  bool skips_failed;  ///< leaves the members whose `info` is not 0 already

  // Workspace, without gaps between columns:
  BatchView<T> reflectors;
  BatchView<T> tau;
  BatchView<Real<T>> e;
  BatchView<Real<T>> vectors;  ///< n x 2 n, or empty if A is not to get any

  /// Calls `run` with each kernel in turn.
  template <class Run>
  void kernels(Index limit, Run run) const {
    using R = Real<T>;
    const auto n = static_cast<int>(a.rows());
    const bool lower = uplo == Uplo::lower;
    const bool wanted = !vectors.empty();
    const auto half = [&](Index k) { return wanted ? vectors({0, n}, {k * n, (k + 1) * n}) : vectors; };

    run(each(Tridiagonalize<T>{n, lower, a, reflectors, tau, w, e, info.data(), skips_failed,
                               Tridiagonalize<T>::local_order_within(limit, n)}));
    run(each(DivideAndConquer<R>{n, w, e, half(0), half(1), parts_of(a), info.data()}));
    if (wanted)
      run(BackTransforms<T>{
          each(BackTransform<T>{n, n, n, 1, reflectors, tau, half(0), {}, {}, {a}, info.data()})});
    run(each(HermitianJacobi<T>{n, lower, wanted, a, w, reflectors, info.data(), SweepLayout(n),
                                HermitianJacobi<T>::bytes_for(n, true) <= limit}));
  }

 private:
  template <class Step>
  [[nodiscard]] ForEachMember<Step> each(const Step& step) const {
    return {step, a.count};
  }
};

/// Here m x n is the shape of whichever of A and A^H is tall.
template <Scalar T>
struct SingularProblems {
  BatchView<T> a;
  BatchView<Real<T>> s;
  BatchView<T> u;  ///< both are empty, or neither; one may be A
  BatchView<T> vt;
  DeviceView<Index> info;

  // Workspace, without gaps between columns:
  BatchView<T> qr;
  BatchView<T> tau;
  BatchView<T> squares;   ///< n x n, or n x 2 n for vectors
  BatchView<int> pivots;  ///< m + n + 1

  template <class Run>
  void kernels(Index limit, Run run) const {
    const auto m = static_cast<int>(qr.rows());
    const auto n = static_cast<int>(qr.cols());
    const bool wide = a.rows() < a.cols();
    const bool wanted = !u.empty();
    const auto some_pivots = [&](int begin, int end) { return pivots({begin, end}, {0, 1}); };
    const PivotedFactors<T> factors{
        m, n, qr, tau, some_pivots(0, m), some_pivots(m, m + n), some_pivots(m + n, m + n + 1)};
    const BatchView<T> inner = wanted ? squares({0, n}, {n, 2 * n}) : BatchView<T>{};
    const VectorsOut<T> to_u{u, false};
    const VectorsOut<T> to_vt{vt, true};

    run(each(PivotedQr<T>{a, wide, factors, info.data(), PivotedQr<T>::bytes_for(m, n, true) <= limit}));
    run(each(SingularJacobi<T>{factors, s, squares, inner, wide ? to_u : to_vt, info.data(), SweepLayout(n),
                               SingularJacobi<T>::local_matrices_within(limit, n)}));
    if (!wanted) return;
    const auto cols = static_cast<int>(wide ? vt.rows() : u.cols());
    run(BackTransforms<T>{each(BackTransform<T>{
        m, n, cols, 0, qr, tau, {}, inner, factors.rows, wide ? to_vt : to_u, info.data()})});
  }

 private:
  template <class Step>
  [[nodiscard]] ForEachMember<Step> each(const Step& step) const {
    return {step, a.count};
  }
};

template <class Problems>
void run_kernels(Queue& queue, const Footprint& footprint, const Problems& problems) {
  const Index limit = local_limit(hardware_of(queue));
  submit(queue, footprint,
         [&](Stream& stream) { problems.kernels(limit, [&](const auto& kernel) { run(stream, kernel); }); });
}

template <Scalar T>
void solve(Queue& queue, const Eigenproblems<T>& p, Site site = {}) {
  run_kernels(queue,
              {"batched_eigenpairs",
               site,
               {p.vectors.empty() ? reads(p.a) : writes(p.a), writes(p.w), writes(p.info),
                writes(p.reflectors), writes(p.tau), writes(p.e), writes(p.vectors)}},
              p);
}

template <Scalar T>
void solve(Queue& queue, const SingularProblems<T>& p, Site site = {}) {
  run_kernels(queue,
              {"batched_svd",
               site,
               {reads(p.a), writes(p.s), writes(p.u), writes(p.vt), writes(p.info), writes(p.qr),
                writes(p.tau), writes(p.squares), writes(p.pivots)}},
              p);
}

/// The fields of SortedPencil.
template <Scalar T>
struct Pencils {
  Uplo uplo;
  BatchView<T> a;
  BatchView<T> b;
  DeviceView<Index> info;
  BatchView<T> sorted_a;
  BatchView<T> sorted_b;
  BatchView<int> order;
  DeviceView<Index> info_of_sorted;
};

template <Scalar T>
void move(Queue& queue, PencilStage stage, const Pencils<T>& p, Site site = {}) {
  const SortedPencil<T> pencil{static_cast<int>(p.a.rows()),
                               p.uplo == Uplo::lower,
                               p.a,
                               p.b,
                               p.sorted_a,
                               p.sorted_b,
                               p.order,
                               p.info.data(),
                               p.info_of_sorted.data()};
  run(queue,
      {"move_pencils",
       site,
       {stage == PencilStage::deliver ? writes(p.a) : reads(p.a), reads(p.b), writes(p.info),
        writes(p.sorted_a), writes(p.sorted_b), writes(p.order), writes(p.info_of_sorted)}},
      ForEachMember<MovePencil<T>>{{pencil, stage}, p.a.count});
}

}  // namespace tandem::gpu::spectra
