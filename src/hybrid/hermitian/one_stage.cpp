// Straight to tridiagonal form, with a pass over the trailing matrix for each column.
#include <optional>

#include "core/blocks.hpp"
#include "gpublas/blas/herk.hpp"
#include "hybrid/hermitian/panel.hpp"
#include "hybrid/hermitian/reduction.hpp"
#include "hybrid/panel_reducer.hpp"
#include "hybrid/solve.hpp"

namespace tandem::hybrid {
namespace {

template <Scalar T>
class OneStage final : public Reduction<T> {
 public:
  OneStage(gpu::Context& ctx, const WorkingCopy<T>& a)
      : Reduction<T>(ctx, a.order()),
        ctx_(ctx),
        a_(a),
        panels_(make_tridiagonal_reducer<T>(ctx, a.order())),
        vw_(ctx.device_memory, a.order(), 2 * panels_->width()),
        wv_(ctx.device_memory, a.order(), 2 * panels_->width()) {}

  void reserve_for(Index vectors) override {
    q_.reset();
    q_.emplace(a_.reflectors(slab_width(ctx_.tuning, vectors, false)));
  }

  // There is no look-ahead: a panel's first step reads all of the trailing matrix.
  void reduce() override {
    const DeviceView<T> a = a_.matrix();
    const Index n = a.rows();
    const Range last{
        panel_columns(ctx_.tuning, n, n, panels_->width(), ctx_.tuning.tridiagonal.resident_order,
                      gpu::tridiagonalize_order<T>(ctx_.panel)),
        n};
    for (const Range now : core::Blocks(last.begin, panels_->width())) {
      const Range trailing{now.begin, n};
      const Range rest{now.end, n};
      const Range reflectors{now.begin, std::min(now.end, n - 1)};
      const DeviceView<T> vw = vw_.view().col_block({0, 2 * reflectors.size()});
      const DeviceView<T> wv = wv_.view().col_block({0, 2 * reflectors.size()});

      panels_->reduce({a(trailing, trailing), this->d().row_block(now), this->e().row_block(reflectors),
                       a_.tau().row_block(reflectors), vw.row_block(trailing)});
      gpu::swap_pairs<T>(ctx_.panel, vw.row_block(rest), wv.row_block(rest));
      gpu::herk<T>(ctx_.panel, Uplo::lower, Op::none, -1, vw.row_block(rest), wv.row_block(rest),
                   a(rest, rest));
    }
    if (last.empty()) return;
    const Range reflectors{last.begin, n - 1};
    gpu::tridiagonalize<T>(ctx_.panel, {a(last, last), this->d().row_block(last),
                                        this->e().row_block(reflectors), a_.tau().row_block(reflectors)});
  }

  void apply_inner(DeviceView<T> /*z*/) override {}
  void apply_outer(gpu::Queue& queue, DeviceView<T> z) override { q_.value().apply(queue, Op::none, {z}); }

 private:
  gpu::Context& ctx_;
  const WorkingCopy<T>& a_;
  std::unique_ptr<TridiagonalReducer<T>> panels_;
  gpu::DeviceBuffer<T> vw_;
  gpu::DeviceBuffer<T> wv_;
  std::optional<Reflectors<T>> q_;
};

}  // namespace

template <Scalar T>
std::unique_ptr<Reduction<T>> in_one_stage(gpu::Context& ctx, const WorkingCopy<T>& a) {
  return std::make_unique<OneStage<T>>(ctx, a);
}

#define TANDEM_INSTANTIATE(T) \
  template std::unique_ptr<Reduction<T>> in_one_stage<T>(gpu::Context&, const WorkingCopy<T>&);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
