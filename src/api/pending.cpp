// Stands in for the algorithms that are not written yet.
#include "hybrid/routines.hpp"

namespace tandem::hybrid {

#define TANDEM_PENDING(T) \
  template <> [[gnu::weak]] Info geqrf<T>(Context&, MatrixView<T>, MatrixView<T>) { throw core::Error(core::Failure::unsupported, "not written yet"); } \
  template <> [[gnu::weak]] Info gelqf<T>(Context&, MatrixView<T>, MatrixView<T>) { throw core::Error(core::Failure::unsupported, "not written yet"); } \
  template <> [[gnu::weak]] Info ungqr<T>(Context&, MatrixView<T>, Given<MatrixView<const T>>) { throw core::Error(core::Failure::unsupported, "not written yet"); } \
  template <> [[gnu::weak]] Info unglq<T>(Context&, MatrixView<T>, Given<MatrixView<const T>>) { throw core::Error(core::Failure::unsupported, "not written yet"); } \
  template <> [[gnu::weak]] Info unmqr<T>(Context&, Side, Op, Given<MatrixView<const T>>, Given<MatrixView<const T>>, MatrixView<T>) { throw core::Error(core::Failure::unsupported, "not written yet"); } \
  template <> [[gnu::weak]] Info unmlq<T>(Context&, Side, Op, Given<MatrixView<const T>>, Given<MatrixView<const T>>, MatrixView<T>) { throw core::Error(core::Failure::unsupported, "not written yet"); } \
  template <> [[gnu::weak]] Info gels<T>(Context&, Op, MatrixView<T>, MatrixView<T>) { throw core::Error(core::Failure::unsupported, "not written yet"); } \
  template <> [[gnu::weak]] Info getri<T>(Context&, MatrixView<T>, MatrixView<const Index>) { throw core::Error(core::Failure::unsupported, "not written yet"); } \
  template <> [[gnu::weak]] Info trtri<T>(Context&, Uplo, Diag, MatrixView<T>) { throw core::Error(core::Failure::unsupported, "not written yet"); } \
  template <> [[gnu::weak]] Info lauum<T>(Context&, Uplo, MatrixView<T>) { throw core::Error(core::Failure::unsupported, "not written yet"); } \
  template <> [[gnu::weak]] Info potri<T>(Context&, Uplo, MatrixView<T>) { throw core::Error(core::Failure::unsupported, "not written yet"); } \
  template <> [[gnu::weak]] Info gecon<T>(Context&, Norm, MatrixView<const T>, Real<T>, Real<T>&) { throw core::Error(core::Failure::unsupported, "not written yet"); } \
  template <> [[gnu::weak]] Info pocon<T>(Context&, Uplo, MatrixView<const T>, Real<T>, Real<T>&) { throw core::Error(core::Failure::unsupported, "not written yet"); } \
  template <> [[gnu::weak]] Info trcon<T>(Context&, Norm, Uplo, Diag, MatrixView<const T>, Real<T>&) { throw core::Error(core::Failure::unsupported, "not written yet"); } \

TANDEM_FOR_EACH_SCALAR(TANDEM_PENDING)

}  // namespace tandem::hybrid
