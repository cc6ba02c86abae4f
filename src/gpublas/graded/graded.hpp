// The careful methods for graded matrices: corrections to vectors, and bisection.
#pragma once

#include "gpublas/graded/bisection.hpp"
#include "gpublas/graded/refinement_steps.hpp"
#include "gpublas/math/group.hpp"
#include "gpublas/reference.hpp"

namespace tandem::gpu {

/// Some columns of Newton's correction, which refinement_steps.hpp describes.
template <Scalar T>
struct Corrections {
  CorrectionPlan plan;
  math::CorrectedSide<DeviceView<T>> right;
  math::CorrectedSide<DeviceView<T>> left;  ///< the same as `right` for eigenvectors
  DeviceView<ColumnReport> reports;         ///< of all n columns; those before the plan's have their values

  /// `open` gives a back end's own matrix for a view.
  template <class Element, class Open>
  [[nodiscard]] auto corrector(Open open) const {
    return math::Corrector<Element, decltype(open(right.e))>{plan,
                                                             {open(right.e), open(right.gram)},
                                                             {open(left.e), open(left.gram)},
                                                             left.e.data() != right.e.data(),
                                                             reports.data()};
  }

  void launch(const Launch& on) const;
  void reference() const {
    const auto steps = corrector<T>([](DeviceView<T> a) { return sim::open(a); });
    for (Index j = plan.cols.begin; j < plan.cols.end; ++j) {
      steps.template take<CorrectionStep::quotient>(math::OneThread{}, j);
      steps.template take<CorrectionStep::correct>(math::OneThread{}, j);
    }
  }
};

template <Scalar T>
void find_corrections(Queue& queue, const Corrections<T>& c, Site site = {}) {
  const auto fits = [plan = c.plan](const auto& side) {
    return has_shape(side.e, plan.n, plan.n) && has_shape(side.gram, plan.cols.end, plan.cols.size());
  };
  require(fits(c.right) && fits(c.left) && c.reports.rows() == c.plan.n && !c.plan.cols.empty(),
          "find_corrections: the shapes do not agree", site);
  run(queue,
      {"corrections",
       site,
       {reads(c.right.gram), reads(c.left.gram), writes(c.right.e), writes(c.left.e), writes(c.reports)}},
      c);
}

template <std::floating_point R>
struct Bisection {
  math::SturmMatrix<R> t;
  Index first;
  DeviceView<double> values;

  void launch(const Launch& on) const;
  void reference() const {
    for (Index k = 0; k < values.rows(); ++k) sim::at(values, k) = t.eigenvalue(math::OneThread{}, first + k);
  }
};

/// The eigenvalues from place `first` on, of the matrix with the diagonals `d` and `e` of a
/// math::SturmMatrix.
template <std::floating_point R>
void bisect(Queue& queue, In<R> d, In<R> e, bool bidiagonal, double scale, Index first,
            DeviceView<double> values, Site site = {}) {
  require(e.rows() == d.rows() - 1 && first + values.rows() <= (bidiagonal ? 2 : 1) * d.rows(),
          "bisect: the shapes do not agree", site);
  if (values.empty()) return;
  run(queue, {"bisect", site, {reads(d), reads(e), writes(values)}},
      Bisection<R>{{d.data(), e.data(), d.rows(), bidiagonal, scale}, first, values});
}

}  // namespace tandem::gpu
