// Which addresses a routine touches: offsets past 2^31 elements, and pages that it must not write.
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>

#include "catch.hpp"
#include "problem.hpp"
#include "process.hpp"

namespace tandem::suite {
namespace {

Index page_size() { return sysconf(_SC_PAGESIZE); }

/// A copy of a matrix in address space of its own. Only the pages under its columns exist.
template <class T>
class Mapped {
 public:
  Mapped(const Matrix<T>& from, Index ld) : bytes_(ld * std::max<Index>(from.cols(), 1) * sizeof(T)) {
    void* const start = mmap(nullptr, bytes_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    REQUIRE(start != MAP_FAILED);
    view_ = {static_cast<T*>(start), from.rows(), from.cols(), ld};
    for (Index j = 0; j < from.cols(); ++j) protect({0, from.rows()}, j, PROT_READ | PROT_WRITE);
    testing::copy(from, view_);
  }

  Mapped(const Mapped&) = delete;
  Mapped& operator=(const Mapped&) = delete;
  ~Mapped() { munmap(view_.data(), bytes_); }

  [[nodiscard]] HostView<T> view() const { return view_; }

  /// Applies to every page that these rows of a column touch.
  void protect(Range rows, Index col, int access) const {
    const Index first = (rows.begin + col * view_.ld()) * Index{sizeof(T)} / page_size() * page_size();
    const Index end = (rows.end + col * view_.ld()) * Index{sizeof(T)};
    if (mprotect(reinterpret_cast<std::byte*>(view_.data()) + first, end - first, access) != 0)
      FAIL("mprotect");
  }

  /// Applies to each page that has no entry in the region. Columns must start at pages.
  void make_read_only_outside(const testing::Region& region) const {
    const Index per_page = page_size() / Index{sizeof(T)};
    for (Index j = 0; j < view_.cols(); ++j) {
      for (Range rows; !(rows = rows.following(per_page, view_.rows())).empty();) {
        bool written = false;
        for (Index i = rows.begin; region && i < rows.end; ++i) written = written || region(i, j);
        if (!written) protect(rows, j, PROT_READ);
      }
    }
  }

 private:
  std::size_t bytes_;
  HostView<T> view_;
};

template <Scalar T>
struct MappedArrays {
  MappedArrays(const Problem<T>& problem, Index ld)
      : problem(problem),
        mapped(testing::converted<T, Mapped>([ld](const auto& array) { return Mapped(array, ld); },
                                             problem.input())) {}

  [[nodiscard]] Outcome<T> run(const Setup& setup) const {
    const ScopedOptions scope(setup.options());
    Outcome<T> outcome{problem.input()};
    outcome.info = invoke(problem.call(), testing::operands_of<T>(mapped, outcome));
    for_each_array([](const auto& from, auto& to) { testing::copy(from.view(), to.view()); }, mapped,
                   outcome);
    return outcome;
  }

  const Problem<T>& problem;
  testing::ArraySet<T, Mapped> mapped;
};

/// How many entries of those that the call refers to are not 1.
template <Scalar T>
Index count_not_one(const Call& call, HostView<const T> a) {
  std::atomic<Index> total = 0;
  testing::parallel_for(a.cols(), a.rows(), [&](Range cols) {
    Index count = 0;
    for (Index j = cols.begin; j < cols.end; ++j) {
      const Range rows{call.has_pivots() || call.uplo == Uplo::upper ? 0 : j,
                       call.has_pivots() || call.uplo == Uplo::lower ? a.rows() : j + 1};
      count += rows.size() - std::count(&a(rows.begin, j), &a(rows.begin, j) + rows.size(), T(1));
    }
    total += count;
  });
  return total;
}

SCALAR_TEST_CASE("a leading dimension of 11 million puts offsets past 2^31", "[addressing][hard]") {
  for (Call call : offered<TestType>(every_algorithm(200, 200))) {
    // Refining so many columns is slow, so only dsgesv has offsets that large in B and X too.
    if (call.refines() && (is_complex<TestType> || !call.has_pivots())) call.nrhs = 2;
    const bool ones = call.factors() && !call.has_reflectors();
    const Problem<TestType> problem(call, {Kind::min_ij});
    for (const Setup& setup : setups(call, {64}, {{Memory::host}})) {
      INFO(call << ", " << setup);
      const Outcome<TestType> outcome = MappedArrays(problem, 11'000'000).run(setup);
      CHECK_THAT(problem.defect(outcome), is_empty());
      if (ones) CHECK(count_not_one<TestType>(call, outcome.a) == 0);
    }
  }
}

TEST_CASE("a leading dimension may be too large for the host LAPACK's integers", "[addressing]") {
  for (const Call& call : every_routine(5, 2)) {
    INFO(call);
    const auto defect = [](const auto& problem) {
      return problem.defect(MappedArrays(problem, (Index{1} << 32) + 8).run({.block = 2}));
    };
    for (const Options& options : {Options{}, Options{.backend = Backend::cpu}}) {
      const ScopedOptions scope(options);
      CHECK_THAT(call.refines() ? defect(Problem<double>(call)) : defect(Problem<float>(call)), is_empty());
    }
  }
}

TEST_CASE("a matrix of more than 2^31 elements is factored", "[addressing][hard][gpu][large][huge]") {
  constexpr Index n = 46341;
  constexpr Index bytes = n * n * Index{sizeof(float)};
  REQUIRE(tandem_release_memory() == 0);
  void* room = nullptr;
  if (sysconf(_SC_PHYS_PAGES) * page_size() < 2 * bytes || tandem_malloc_device(&room, bytes * 5 / 4) != 0)
    return skip("needs 18 GB on the host and 11 GB on the card");
  tandem_free(room);

  Matrix<float> a = testing::generate<float>(n, n, {Kind::min_ij});
  std::vector<Index> ipiv(n);
  CHECK(tandem_sgetrf(n, n, a.data(), n, ipiv.data()) == 0);
  CHECK(count_not_one<float>({Routine::getrf, n}, a) == 0);
  CHECK(tandem_release_memory() == 0);

  testing::generate(a.view(), {Kind::min_ij});
  const testing::Array<float> on_device(Memory::device, a);
  CHECK(tandem_spotrf('L', n, on_device.data(), n) == 0);
  on_device.download(a);
  CHECK(count_not_one<float>({Routine::potrf, n}, a) == 0);
}

// Sentinels cannot see a value being written back as it was, which would race with another thread that owns
// it.
TEST_CASE("input-only arrays and the other triangle may lie in read-only pages", "[addressing]") {
  if (respawn()) return;  // a failure is a crash

  using T = std::complex<double>;
  const Index per_page = page_size() / Index{sizeof(T)};
  const Index n = per_page + 60;
  for (const Call& call : offered<T>(every_algorithm(n, 2))) {
    const Problem<T> problem(call);
    for (const Setup& setup : setups(call, {100, tuned}, {{Memory::host}})) {
      if ((call.diagonalizes() || call.is_general()) && (setup.block == tuned) != (setup.panel == Panel::gpu))
        continue;  // they are slow
      INFO(call << ", " << setup);
      const MappedArrays arrays(problem, 4 * per_page);
      // Refinement converges here, and then only reads A.
      testing::Regions may = writable(call, is_complex<T>, {.found = n, .rules = Rules::device});
      // All of gehrd's A is its own, though what lies below the active block keeps its bits.
      if (call.routine == Routine::gehrd) may.a = testing::everywhere;
      for_each_array([](const auto& array, const auto& region) { array.make_read_only_outside(region); },
                     arrays.mapped, may);
      CHECK_THAT(problem.defect(arrays.run(setup)), is_empty());
    }
  }
}

}  // namespace
}  // namespace tandem::suite
