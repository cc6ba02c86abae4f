// The simulated device's kernels for scaled matrices.
#pragma once

#include "device/sim/deferred.hpp"
#include "gpublas/kernels/convert.hpp"
#include "gpublas/math/arithmetic.hpp"

namespace tandem::gpu::sim {

template <class T>
class SimConvertKernels final : public ConvertKernels<T> {
 public:
  explicit SimConvertKernels(Deferred& stream) : stream_(stream) {}

  void narrow(const Conversion<T, Single<T>>& conversion) override { convert(conversion); }
  void widen(const Conversion<Single<T>, T>& conversion) override { convert(conversion); }
  void combine(const Conversion<T, T>& conversion) override { convert(conversion); }

  void moduli(const Scaled<T>& from, DeviceView<double> to, Divided divided) override {
    stream_.defer([from, to = open(to), divided] {
      for_each_element(from, [&](Index i, Index j, Double value) {
        const double size = math::modulus(value);
        to(i, j) = divided == Divided::yes && size != 0 ? size / to(i, j) : size;
      });
    });
  }

  void line_norms(Lines lines, const Scaled<T>& a, DeviceView<double> norms) override {
    stream_.defer([lines, a, norms = open(norms)] {
      for (Index k = 0; k < norms.rows(); ++k) norms(k, largest_modulus) = norms(k, sum_of_moduli) = 0;
      for_each_element(a, [&](Index i, Index j, Double value) {
        const Index line = lines == Lines::rows ? i : j;
        const double size = math::modulus(value);
        if (size > norms(line, largest_modulus) || std::isnan(size)) norms(line, largest_modulus) = size;
        norms(line, sum_of_moduli) += size;
      });
    });
  }

 private:
  using Double = std::conditional_t<is_complex<T>, std::complex<double>, double>;

  template <class From, class Visit>
  static void for_each_element(const Scaled<From>& a, Visit visit) {
    const auto at = [](Exponents each, Index k) {
      return each.values.empty() ? 0 : each.sign * each.values.data()[k];
    };
    const auto stored = open(a.stored);
    for (Index j = 0; j < stored.cols(); ++j) {
      const Index end = a.triangle == Uplo::upper ? j + 1 : stored.rows();
      for (Index i = a.triangle == Uplo::lower ? j : 0; i < end; ++i) {
        const int exponent = at(a.by.rows, i) + at(a.by.cols, j) + a.by.all;
        Double value = std::ldexp(double{std::real(stored(i, j))}, exponent);
        if constexpr (is_complex<T>) {
          if (!a.triangle.has_value() || i != j)
            value.imag(std::ldexp(double{stored(i, j).imag()}, exponent));
        }
        visit(i, j, value);
      }
    }
  }

  template <class From, class To>
  void convert(const Conversion<From, To>& conversion) {
    stream_.defer([c = conversion, to = open(conversion.to)] {
      for_each_element(c.from, [&](Index i, Index j, Double value) {
        const To term = static_cast<To>(value) * c.alpha;
        to(i, j) = c.beta == 0 ? term : term + to(i, j) * c.beta;
      });
    });
  }

  Deferred& stream_;
};

}  // namespace tandem::gpu::sim
