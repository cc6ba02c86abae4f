#include "hybrid/blas/engine.hpp"

#include <algorithm>
#include <deque>
#include <span>
#include <utility>

#include "gpublas/blas/trmm.hpp"
#include "gpublas/blas/trsm.hpp"
#include "hybrid/blas/steps.hpp"
#include "hybrid/blas/workspace.hpp"

namespace tandem::hybrid::level3 {
namespace {

using gpu::Queue;

/// All parts but the last are full.
std::vector<Range> cut(Range all, Index size, bool backwards = false) {
  std::vector<Range> parts;
  for (Range part{all.begin, all.begin}; part.end < all.end;)
    parts.push_back(part = part.following(size, all.end));
  if (backwards) std::ranges::reverse(parts);
  return parts;
}

/// A Term whose matrices have been enlisted.
template <Scalar T>
struct Product {
  T alpha;
  const Operand<T>* a;
  Op op_a;
  const Operand<T>* b;
  Op op_b;

  /// What a part of C takes of each, for the terms `inner`.
  [[nodiscard]] Block of_a(Block part, Range inner) const { return Block{part.rows, inner}.stored(op_a); }
  [[nodiscard]] Block of_b(Block part, Range inner) const { return Block{inner, part.cols}.stored(op_b); }
};

/// What all forms share: the operands, the memory, and the pass that adds plain products to a block of C.
template <Scalar T>
class Engine {
 public:
  using Products = std::span<const Product<T>>;

  Engine(gpu::Context& ctx, const Result<T>& result)
      : agenda(ctx), ctx_(ctx), result_(result), c_(enlist(result.matrix)) {}

  Operand<T>& enlist(MatrixView<const T> matrix) {
    Operand<T>& operand = operands_.emplace_back(ctx_, matrix);
    streams_ |= operand.on_host();
    return operand;
  }

  /// Factors that are the same matrix share their copy.
  Operand<T>& enlist_factor(MatrixView<const T> matrix) {
    const auto same = std::find_if(operands_.begin() + 1, operands_.end(), [&](const Operand<T>& known) {
      return known.matrix.data() == matrix.data() && known.matrix.ld() == matrix.ld() &&
             gpu::has_shape(known.matrix, matrix.rows(), matrix.cols());
    });
    if (same == operands_.end()) return enlist(matrix);
    ++same->most_windows;
    return *same;
  }

  [[nodiscard]] Operand<T>& c() const { return c_; }

  /// Follows the last `enlist`. `scratch` is as for Workspace.
  template <class Scratch>
  void reserve(Scratch scratch) {
    workspace_.emplace(ctx_, operands_, scratch);
  }

  [[nodiscard]] Workspace<T>& workspace() { return *workspace_; }

  /// The width of the strips along the diagonal of a block.
  [[nodiscard]] Index strip(Index order) const { return width(order, ctx_.tuning.blas.strip); }

  /// The width of the slabs that a square matrix is applied to.
  [[nodiscard]] Index slab(Index extent) const { return streamed(extent, ctx_.tuning.blas.slab); }

  /// At the start of the scratch memory.
  [[nodiscard]] DeviceView<T> square(Index order) const { return {workspace_->scratch(), order, order}; }

  DeviceView<T> fetch(const Operand<T>& operand, Block part, std::optional<Uplo> triangle = {}) {
    return workspace_->window(operand, part).fetch(agenda, part, triangle);
  }

  void deliver(Block part, std::optional<Uplo> triangle = {}) {
    workspace_->window(c_, part).deliver(agenda, part, triangle);
  }

  void finish_pass() {
    agenda.run();
    workspace_->close_factors();
  }

  /// to = that part of the product, over the terms `inner`, + beta to.
  void add(const Product<T>& p, Block part, Range inner, T beta, DeviceView<T> to) {
    for (const Range terms : cut(inner, streamed(inner.size(), ctx_.tuning.blas.depth))) {
      const DeviceView<T> a = fetch(*p.a, p.of_a(part, terms));
      const DeviceView<T> b = fetch(*p.b, p.of_b(part, terms));
      agenda.add([=](Queue& queue) { gpu::gemm(queue, p.op_a, p.op_b, p.alpha, a, b, beta, to); });
      beta = 1;
    }
  }

  /// The pass C = the products + beta C, on the open block of C. After the `last` one, that is delivered.
  ///
  /// The finished corner grows by a strip of rows or of columns, whichever keeps it square. So each strip of
  /// a factor that arrives finishes as much of C as it can.
  void multiply(Products products, Block block, Range inner, T beta, bool last) {
    for (const Product<T>& p : products) {
      workspace_->open(*p.a, p.of_a(block, inner));
      workspace_->open(*p.b, p.of_b(block, inner));
    }
    const auto update = [&](Block part, std::optional<Uplo> triangle = {}) {
      if (part.empty()) return;
      update_part(products, part, triangle, inner, beta);
      if (last) deliver(part, triangle);
    };

    if (result_.triangle && block.rows == block.cols) {
      for (const Range now : cut(block.rows, strip(block.rows.size()))) {
        const Range before{block.rows.begin, now.begin};
        update(result_.triangle == Uplo::lower ? Block{now, before} : Block{before, now});
        update({now, now}, result_.triangle);
      }
    } else {
      const Index least = ctx_.tuning.blas.strip;
      Block done{{block.rows.begin, block.rows.begin}, {block.cols.begin, block.cols.begin}};
      while (done != block) {
        const Range rows = done.rows.following(streamed(block.rows.size(), least), block.rows.end);
        const Range cols = done.cols.following(streamed(block.cols.size(), least), block.cols.end);
        const bool by_rows = cols.empty() || (!rows.empty() && done.rows.size() <= done.cols.size());
        update(by_rows ? Block{rows, done.cols} : Block{done.rows, cols});
        (by_rows ? done.rows : done.cols).end = (by_rows ? rows : cols).end;
      }
    }
    finish_pass();
  }

  Agenda agenda;

 private:
  [[nodiscard]] Index width(Index extent, Index least) const {
    const gpu::BlasTuning& tuning = ctx_.tuning.blas;
    const Index share = core::round_up(core::ceil_div(extent, tuning.most_parts), tuning.strip);
    return std::min(extent, std::max(least, share));
  }

  /// Without copies to overlap, one large product is the quickest.
  [[nodiscard]] Index streamed(Index extent, Index least) const {
    return streams_ ? width(extent, least) : extent;
  }

  /// GEMM would write the other triangle too, so a square on the diagonal goes through scratch memory.
  void update_part(Products products, Block part, std::optional<Uplo> triangle, Range inner, T beta) {
    const DeviceView<T> c = fetch(c_, part, triangle);
    const DeviceView<T> to = triangle ? square(c.rows()) : c;
    const auto move_triangle = [&](DeviceView<T> from, DeviceView<T> into) {
      agenda.add([=, diagonal = result_.diagonal](Queue& queue) {
        gpu::copy_triangle(queue, *triangle, from, into);
        if (diagonal == Diagonal::real) make_diagonal_real(queue, into);
      });
    };

    if (triangle && beta != T{}) move_triangle(c, to);
    if (products.empty()) agenda.add([=](Queue& queue) { rescale(queue, beta, to); });
    for (const Product<T>& p : products) add(p, part, inner, std::exchange(beta, 1), to);
    if (triangle) move_triangle(to, c);
  }

  gpu::Context& ctx_;
  Result<T> result_;
  bool streams_ = false;  ///< whether any operand is on the host
  std::deque<Operand<T>> operands_;
  Operand<T>& c_;
  std::optional<Workspace<T>> workspace_;
};

/// A square A on one side of some vectors: the columns of B from the left, and its rows from the right.
/// `to` and `from` are ranges of their elements, which A couples.
template <Scalar T>
class SquareProduct {
 public:
  /// Without `b`, the result takes its place.
  SquareProduct(gpu::Context& ctx, Side side, const Square<T>& a, T alpha,
                std::optional<MatrixView<const T>> b, MatrixView<T> c)
      : engine_(ctx, {c}),
        side_(side),
        structure_(a.structure),
        form_(a.form),
        alpha_(alpha),
        a_(engine_.enlist(a.matrix)),
        b_(b ? engine_.enlist(*b) : engine_.c()),
        order_(a.matrix.rows()),
        vectors_(side == Side::left ? c.cols() : c.rows()) {
    if (!b) engine_.c().most_windows = 2;
    engine_.reserve([&](Index block) {
      const Index strip = engine_.strip(std::min(order_, block));
      const Index copied = structure_ == Structure::triangular ? engine_.slab(std::min(vectors_, block)) : 0;
      return solves() ? 0 : core::round_up(strip * strip, gpu::aligned_rows) + strip * copied;
    });
  }

  /// C is multiplied by `beta` before anything is added to it, or solved for.
  void run(T beta) {
    Workspace<T>& workspace = engine_.workspace();
    const std::vector<Range> blocks = cut({0, order_}, workspace.order(), backwards());
    for (const Range vectors : cut({0, vectors_}, workspace.order())) {
      for (const Range to : blocks) {
        // A solve ends with its block on the diagonal. A product starts there, while B is as it came.
        std::vector<Range> sources;
        std::ranges::copy_if(blocks, std::back_inserter(sources),
                             [&](Range from) { return couples(to, from); });
        sources.insert(solves() ? sources.end() : sources.begin(), to);

        workspace.open_result(engine_.c(), part(to, vectors), beta != T{});
        for (const Range from : sources) {
          const T factor = from == sources.front() ? beta : T{1};
          const bool last = from == sources.back();
          if (from == to) {
            diagonal_pass(to, vectors, factor, last);
          } else {
            const Product<T> product = coupling(solves() ? T{-1} : alpha_, to, from);
            engine_.multiply({&product, 1}, part(to, vectors), from, factor, last);
          }
        }
      }
    }
  }

 private:
  [[nodiscard]] bool solves() const { return structure_ == Structure::inverse_of_triangular; }
  [[nodiscard]] bool in_place() const { return solves() || structure_ == Structure::triangular; }

  /// Whether a triangle's elements act on those after them.
  [[nodiscard]] bool acts_forwards() const { return form_.acts_as_lower() == (side_ == Side::left); }

  /// A solve follows the triangle. A product goes against it, so as to read each element before its change.
  [[nodiscard]] bool backwards() const { return in_place() && solves() != acts_forwards(); }

  /// Off the diagonal.
  [[nodiscard]] bool couples(Range to, Range from) const {
    return !to.empty() && to != from && (!in_place() || (to.begin > from.begin) == acts_forwards());
  }

  [[nodiscard]] Block part(Range elements, Range vectors) const {
    return side_ == Side::left ? Block{elements, vectors} : Block{vectors, elements};
  }

  [[nodiscard]] Product<T> coupling(T alpha, Range to, Range from) const {
    const Block block = part(to, from);
    const bool stored = (block.rows.begin > block.cols.begin) == (form_.uplo == Uplo::lower);
    const Op mirror = structure_ == Structure::hermitian ? Op::adjoint : Op::transpose;
    const Op op = stored ? Op::none : in_place() ? form_.op : mirror;
    if (side_ == Side::left) return {alpha, &a_, op, &b_, Op::none};
    return {alpha, &b_, Op::none, &a_, op};
  }

  /// A arrives in strips during the first slab of vectors. Each slab leaves while the next is computed.
  void diagonal_pass(Range block, Range vectors, T beta, bool last) {
    engine_.workspace().open(a_, {block, block});
    engine_.workspace().open(b_, part(block, vectors));
    for (const Range slab : cut(vectors, engine_.slab(vectors.size()))) {
      T factor = beta;
      if (in_place()) {
        const DeviceView<T> all = engine_.fetch(b_, part(block, slab));
        engine_.agenda.add([=](Queue& queue) { rescale(queue, beta, all); });
        factor = 1;
      }
      for (const Range now : cut(block, engine_.strip(block.size()), backwards())) {
        if (solves()) apply_diagonal(now, slab, factor);
        for (const Range to : {Range{block.begin, now.begin}, Range{now.end, block.end}}) {
          if (!couples(to, now)) continue;
          const T alpha = solves() ? T{-1} : in_place() ? T{1} : alpha_;
          engine_.add(coupling(alpha, to, now), part(to, slab), now, factor,
                      engine_.fetch(engine_.c(), part(to, slab)));
        }
        if (!solves()) apply_diagonal(now, slab, factor);
        factor = 1;
      }
      if (last) engine_.deliver(part(block, slab));
    }
    engine_.finish_pass();
  }

  void apply_diagonal(Range now, Range slab, T beta) {
    const DeviceView<T> a = engine_.fetch(a_, {now, now}, form_.uplo);
    const DeviceView<T> b = engine_.fetch(b_, part(now, slab));
    const DeviceView<T> c = engine_.fetch(engine_.c(), part(now, slab));
    engine_.agenda.add([=, this](Queue& queue) {
      if (solves()) return gpu::trsm(queue, side_, form_, a, c);

      const DeviceView<T> whole = engine_.square(now.size());
      if (structure_ == Structure::triangular) {
        const Index after = core::round_up(now.size() * now.size(), gpu::aligned_rows);
        const DeviceView<T> old(whole.data() + after, b.rows(), b.cols());
        expand_triangular(queue, form_, a, whole);
        gpu::copy(queue, b, old);
        return gpu::trmm(queue, side_, form_.uplo, form_.op, whole, old, c);
      }
      if (structure_ == Structure::hermitian) {
        gpu::expand_hermitian(queue, form_.uplo, a, whole);
      } else {
        expand_symmetric(queue, form_.uplo, a, whole);
      }
      const bool left = side_ == Side::left;
      gpu::gemm(queue, Op::none, Op::none, alpha_, left ? whole : b, left ? b : whole, beta, c);
    });
  }

  Engine<T> engine_;
  Side side_;
  Structure structure_;
  gpu::Triangular form_;
  T alpha_;
  const Operand<T>& a_;
  const Operand<T>& b_;
  Index order_;
  Index vectors_;
};

}  // namespace

template <Scalar T>
void multiply(gpu::Context& ctx, std::vector<Term<T>> terms, T beta, const Result<T>& c) {
  std::erase_if(terms, [](const Term<T>& term) { return term.alpha == T{} || term.left.matrix.empty(); });
  Engine<T> engine(ctx, c);
  std::vector<Product<T>> products;
  Index depth = 1;  // without products, one pass scales C
  for (const auto& [alpha, a, b] : terms) {
    products.push_back({alpha, &engine.enlist_factor(a.matrix), a.op, &engine.enlist_factor(b.matrix), b.op});
    depth = a.op == Op::none ? a.matrix.cols() : a.matrix.rows();
  }
  engine.reserve([&](Index block) {
    const Index strip = c.triangle ? engine.strip(std::min(c.matrix.rows(), block)) : 0;
    return strip * strip;
  });

  const Index order = engine.workspace().order();
  for (const Range cols : cut({0, c.matrix.cols()}, order)) {
    const Index first = c.triangle == Uplo::lower ? cols.begin : 0;
    for (const Range rows : cut({first, c.triangle == Uplo::upper ? cols.end : c.matrix.rows()}, order)) {
      engine.workspace().open_result(engine.c(), {rows, cols}, beta != T{});
      for (const Range inner : cut({0, depth}, order))
        engine.multiply(products, {rows, cols}, inner, inner.begin == 0 ? beta : T{1}, inner.end == depth);
    }
  }
}

template <Scalar T>
void apply(gpu::Context& ctx, Side side, const Square<T>& a, T alpha, MatrixView<const T> b, T beta,
           MatrixView<T> c) {
  if (alpha == T{}) return multiply<T>(ctx, {}, beta, {c});
  SquareProduct<T>(ctx, side, a, alpha, b, c).run(beta);
}

template <Scalar T>
void apply_in_place(gpu::Context& ctx, Side side, const Square<T>& a, T alpha, MatrixView<T> b) {
  if (alpha == T{}) return multiply<T>(ctx, {}, 0, {b});
  SquareProduct<T>(ctx, side, a, alpha, std::nullopt, b).run(alpha);
}

#define TANDEM_INSTANTIATE(T)                 \
  template decltype(multiply<T>) multiply<T>; \
  template decltype(apply<T>) apply<T>;       \
  template decltype(apply_in_place<T>) apply_in_place<T>;
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid::level3
