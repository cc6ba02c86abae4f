// QR, its Q, and least squares.
#pragma once

#include "cusolver/linear.hpp"

namespace tandem::testing::cuda {

inline void geqrf(Task& t) {
  const DeviceArray a = t.array("a");
  t.add_64(CUSOLVER_64(geqrf), t.params(), t.spec().m, t.spec().n, t.type(), a.data, a.ld, t.type(),
           t.array("tau").data, t.type());
}

inline void ungqr(Task& t) {
  const Case& spec = t.spec();
  const DeviceArray a = t.array("a");
  t.add_32(CUSOLVER_32(t, orgqr, ungqr), narrow(spec.m), narrow(spec.n), narrow(spec.k), a.elements(),
           narrow(a.ld), t.array("tau").elements());
}

/// The side from which a Q of order m meets the case's C, and the shape of C.
struct Product {
  explicit Product(const Case& spec)
      : side(spec.side == Side::left ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT),
        rows(narrow(spec.side == Side::left ? spec.m : spec.nrhs)),
        cols(narrow(spec.side == Side::left ? spec.nrhs : spec.m)) {}

  cublasSideMode_t side;
  int rows;
  int cols;
};

inline void multiply_by_q(Task& t, Op trans, Index reflectors, DeviceArray c) {
  const Product product(t.spec());
  const DeviceArray a = t.array("a");
  t.add_32(CUSOLVER_32(t, ormqr, unmqr), product.side, t.operation(trans), product.rows, product.cols,
           narrow(reflectors), a.elements(), narrow(a.ld), t.array("tau").elements(), c.elements(),
           narrow(c.ld));
}

inline void unmqr(Task& t) { multiply_by_q(t, t.spec().trans, t.spec().k, t.array("c")); }

/// cuSOLVER's own gels is a mixed-precision iteration.
inline void gels(Task& t) {
  t.add_scratch("tau", t.spec().n, 1);
  geqrf(t);
  multiply_by_q(t, Op::adjoint, t.spec().n, t.array("b"));
  trsm(t, CUBLAS_FILL_MODE_UPPER, CUBLAS_DIAG_NON_UNIT);
}

inline Setup qr_setup(const Case& spec) {
  if (spec.routine == Routine::geqrf) return geqrf;
  if (spec.routine == Routine::ungqr) return ungqr;
  if (spec.routine == Routine::unmqr) return unmqr;
  const bool least_squares = spec.routine == Routine::gels || spec.routine == Routine::mixed_gels;
  if (least_squares && spec.m >= spec.n && spec.trans == Op::none) return gels;
  return nullptr;
}

}  // namespace tandem::testing::cuda
