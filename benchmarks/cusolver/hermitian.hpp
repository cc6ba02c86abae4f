// The Hermitian eigensolvers and their steps.
#pragma once

#include "cusolver/qr.hpp"

namespace tandem::testing::cuda {

inline void hemv(Task& t) {
  // With atomics its results would differ from run to run, which Tandem's may not.
  check(cublasSetAtomicsMode(t.blas(), CUBLAS_ATOMICS_NOT_ALLOWED), "cublasSetAtomicsMode");
  const DeviceArray a = t.array("a");
  t.add_call("cublas hemv", t.typed(cublasSsymv, cublasDsymv, cublasChemv, cublasZhemv), t.blas(), t.uplo(),
             narrow(t.spec().n), t.number(tester_alpha), a.elements(), narrow(a.ld), t.array("x").elements(),
             1, t.number(tester_hemv_beta), t.array("y").elements(), 1);
}

inline void hetrd(Task& t) {
  const DeviceArray a = t.array("a");
  t.add_32(CUSOLVER_32(t, sytrd, hetrd), t.uplo(), narrow(t.spec().n), a.elements(), narrow(a.ld),
           t.array("d").elements(), t.array("e").elements(), t.array("tau").elements());
}

inline void ungtr(Task& t) {
  const DeviceArray a = t.array("a");
  t.add_32(CUSOLVER_32(t, orgtr, ungtr), t.uplo(), narrow(t.spec().n), a.elements(), narrow(a.ld),
           t.array("tau").elements());
}

inline void unmtr(Task& t) {
  const Product product(t.spec());
  const DeviceArray a = t.array("a");
  const DeviceArray c = t.array("c");
  t.add_32(CUSOLVER_32(t, ormtr, unmtr), product.side, t.uplo(), t.operation(t.spec().trans), product.rows,
           product.cols, a.elements(), narrow(a.ld), t.array("tau").elements(), c.elements(), narrow(c.ld));
}

/// A subset in cuSOLVER's terms. Bounds that do not apply are valid all the same.
struct Selection {
  cusolverEigRange_t range = CUSOLVER_EIG_RANGE_ALL;
  double vl = 0;
  double vu = 1;
  Index il = 1;
  Index iu = 1;
};

inline Selection selection_of(const Subset& subset) {
  if (const auto* places = std::get_if<Range>(&subset))
    return {.range = CUSOLVER_EIG_RANGE_I, .il = places->begin + 1, .iu = places->end};
  if (const auto* values = std::get_if<Interval>(&subset))
    return {.range = CUSOLVER_EIG_RANGE_V, .vl = values->lower, .vu = values->upper};
  return {};
}

inline cusolverEigMode_t jobz(const Task& t) { return eigen_mode(t.spec().jobz == Job::vectors); }

inline cusolverEigType_t itype(const Task& t) {
  if (t.spec().itype == Pencil::ax_lbx) return CUSOLVER_EIG_TYPE_1;
  return t.spec().itype == Pencil::abx_lx ? CUSOLVER_EIG_TYPE_2 : CUSOLVER_EIG_TYPE_3;
}

inline void find_all(Task& t) {
  t.add([&t] { t.workload().found() = t.spec().n; });
}

inline void heevd(Task& t) {
  const DeviceArray a = t.array("a");
  t.add_64(CUSOLVER_64(syevd), t.params(), jobz(t), t.uplo(), t.spec().n, t.type(), a.data, a.ld,
           t.real_type(), t.array("w").data, t.type());
}

inline void heevdx(Task& t) {
  const DeviceArray a = t.array("a");
  const Selection s = selection_of(t.spec().subset);
  t.add_64(CUSOLVER_64(syevdx), t.params(), jobz(t), s.range, t.uplo(), t.spec().n, t.type(), a.data, a.ld,
           t.number(s.vl).address, t.number(s.vu).address, s.il, s.iu, &t.workload().found(), t.real_type(),
           t.array("w").data, t.type());
}

inline void hegvd(Task& t) {
  const DeviceArray a = t.array("a");
  const DeviceArray b = t.array("b");
  t.add_32(CUSOLVER_32(t, sygvd, hegvd), itype(t), jobz(t), t.uplo(), narrow(t.spec().n), a.elements(),
           narrow(a.ld), b.elements(), narrow(b.ld), t.array("w").elements());
}

inline void hegvdx(Task& t) {
  const DeviceArray a = t.array("a");
  const DeviceArray b = t.array("b");
  const Selection s = selection_of(t.spec().subset);
  int* const found = t.keep(0);
  t.add_32(CUSOLVER_32(t, sygvdx, hegvdx), itype(t), jobz(t), s.range, t.uplo(), narrow(t.spec().n),
           a.elements(), narrow(a.ld), b.elements(), narrow(b.ld), s.vl, s.vu, narrow(s.il), narrow(s.iu),
           found, t.array("w").elements());
  t.add([&t, found] { t.workload().found() = *found; });
}

/// cuSOLVER leaves them in A, which has Z's leading dimension. Z is empty unless vectors were asked for.
inline void deliver_vectors(Task& t) {
  t.add([&t, a = t.array("a"), z = t.array("z")] {
    const auto bytes =
        std::min<std::size_t>(z.bytes, std::max<Index>(t.workload().found(), 0) * z.ld * t.element_size());
    t.wrote("z", bytes);
    if (bytes > 0)
      check(cudaMemcpyAsync(z.data, a.data, bytes, cudaMemcpyDeviceToDevice), "copying the vectors");
  });
}

inline Setup hermitian_setup(const Case& spec) {
  if (spec.routine == Routine::hemv) return hemv;
  if (spec.routine == Routine::hetrd) return hetrd;
  if (spec.routine == Routine::ungtr) return ungtr;
  if (spec.routine == Routine::unmtr) return unmtr;
  const bool all = std::holds_alternative<All>(spec.subset);
  if (!spec.has_stages()) return nullptr;
  const bool pencil = spec.takes().itype;
  if (!spec.selects()) return pencil ? hegvd : heevd;
  if (all)
    return pencil ? in_turn<hegvd, find_all, deliver_vectors> : in_turn<heevd, find_all, deliver_vectors>;
  return pencil ? in_turn<hegvdx, deliver_vectors> : in_turn<heevdx, deliver_vectors>;
}

}  // namespace tandem::testing::cuda
