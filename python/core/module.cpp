// tandem._core: the library for Python, one function for the four scalar types. The routine list generates
// those of the routines. All that is SciPy's is in Python.
#include <cstdint>
#include <exception>
#include <memory>
#include <utility>

#include "define.hpp"
#include "gather.hpp"
#include "gil.hpp"
#include "stacks.hpp"
#include "survey.hpp"

namespace tandem::python {
namespace {

/// Raises a tandem::Error as this Python `type`, and lets any other exception pass.
void raise_error(const std::exception_ptr& thrown, void* type) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const nb::object raised = nb::handle(static_cast<PyObject*>(type))(error.what());
    raised.attr("_may_lack_room") = may_lack_room(error);
    PyErr_SetObject(static_cast<PyObject*>(type), raised.ptr());
  }
}

void define_library(nb::module_& m) {
  m.def("version", tandem_version);
  define(m, "describe", tandem_describe);
  define(m, "release_memory", [] { detail::checked(tandem_release_memory()); });
  define(m, "memory_usage", tandem_memory_usage);
  m.def("set_option",
        [](const char* name, const char* value) { detail::checked(tandem_set_option(name, value)); });
  m.def("clear_option", [](const char* name) { detail::checked(tandem_set_option(name, nullptr)); });
  m.def("get_option", [](const char* name) -> nb::object {
    const char* const value = tandem_get_option(name);
    if (value == nullptr) return nb::none();
    return nb::str(value);
  });
  m.def("insist_on_card", tandem_private_insist_on_card);
  m.def("exchange_stream", [](std::uintptr_t stream) {
    void* const before = tandem_get_stream();
    tandem_set_stream(reinterpret_cast<void*>(stream));  // NOLINT(performance-no-int-to-ptr)
    return reinterpret_cast<std::uintptr_t>(before);
  });
}

void define_arrays(nb::module_& m) {
  nb::class_<Operand>(m, "Operand").def(nb::init<>()).def(nb::init_implicit<Operand::Array>());
  define(m, "upload", [](In a) { return a.upload(); });
  define(m, "upload_adjoint",
         [](In a) { return with_scalar(a, [&]<class T>(T) { return a.upload_adjoint<T>(); }); });
  define(m, "row_norms", [](In a, In weights, In norms, Index threads) {
    require(a.on_host() && norms.on_host() && norms.rows() == a.rows() && threads > 0,
            "row_norms: bad arguments");
    require(weights.absent() || (weights.on_host() && weights.rows() == a.cols()), "row_norms: bad weights");
    with_scalar(a, [&]<class T>(T) {
      row_norms(a.matrix<T>(), weights.vector<double>(), norms.vector<double>(), threads);
    });
  });
  define(m, "is_symmetric", [](In a, bool hermitian, Index threads) {
    require(a.on_host() && a.rows() == a.cols(), "expected a square matrix on the host");
    return with_scalar(a, [&]<class T>(T) { return is_symmetric(a.strided<T>(), hermitian, threads); });
  });
  define(m, "mirror", [](In a, Index threads) {
    require(a.on_host() && a.rows() == a.cols(), "expected a square matrix on the host");
    with_scalar(a, [&]<class T>(T) { mirror(a.strided<T>(), threads); });
  });
  define(m, "gather",
         [](In from, In to, Index below, Index above, bool check, bool clear, In sums, Index threads) {
           require(from.on_host() && sums.on_host() && sums.rows() == from.cols(),
                   "gather: bad source or sums");
           require(to.absent() || (to.on_host() && to.rows() == from.rows() && to.cols() == from.cols()),
                   "gather: bad target");
           return with_scalar(from, [&]<class T>(T) {
             return gather(from.strided<T>(), to.matrix<T>(), {below, above}, {check, clear},
                           sums.vector<double>(), threads);
           });
         });
}

template <class T>
auto pick(auto for_real, auto for_complex) {
  return std::get<is_complex<T> ? 1 : 0>(std::pair(for_real, for_complex));
}

/// Through the C interface, whose one handle serves both scalar types.
class AnySolver {
 public:
  /// `problem` is 'G' for LU, 'L' or 'U' for Cholesky from that triangle, or 'Q' for least squares.
  Index factor(char problem, In matrix) {
    tandem_solver* made = nullptr;
    const Index info = with_double_scalar(matrix, [&]<class T>(T) {
      const auto a = matrix.matrix<T>();
      require(problem == 'Q' || a.rows() == a.cols(), "expected a square matrix");
      if (problem == 'G')
        return pick<T>(tandem_dsolver_general, tandem_zsolver_general)(a.rows(), a.data(), a.ld(), &made);
      if (problem == 'Q') {
        return pick<T>(tandem_dsolver_least_squares, tandem_zsolver_least_squares)(a.rows(), a.cols(),
                                                                                   a.data(), a.ld(), &made);
      }
      return pick<T>(tandem_dsolver_positive_definite, tandem_zsolver_positive_definite)(
          problem, a.rows(), a.data(), a.ld(), &made);
    });
    solver_.reset(made, unlocked_deleter<tandem_solver_destroy>);
    rows_ = matrix.rows();
    cols_ = matrix.cols();
    return detail::checked(info);
  }

  [[nodiscard]] Index solve(In b, In x) const {
    require(b.rows() == rows_ && x.rows() == cols_ && x.cols() == b.cols(), "the shapes do not agree");
    return detail::checked(with_double_scalar(b, [&]<class T>(T) {
      return pick<T>(tandem_dsolver_solve, tandem_zsolver_solve)(
          get(), b.cols(), b.data<T>(), b.matrix<T>().ld(), x.data<T>(), x.matrix<T>().ld());
    }));
  }

  [[nodiscard]] tandem_solver* get() const { return solver_.get(); }

 private:
  std::shared_ptr<tandem_solver> solver_;
  Index rows_ = 0;
  Index cols_ = 0;
};

void define_solver(nb::module_& m) {
  const nb::call_guard<Unlocked> unlocked;
  nb::class_<AnySolver>(m, "Solver")
      .def(nb::init<>())
      .def("factor", with_retry(+[](AnySolver& s, char problem, In a) { return s.factor(problem, a); }))
      .def("solve", with_retry(+[](const AnySolver& s, In b, In x) { return s.solve(b, x); }))
      .def(
          "steps", [](const AnySolver& s) { return tandem_solver_steps(s.get()); }, unlocked)
      .def(
          "backward_error", [](const AnySolver& s) { return tandem_solver_backward_error(s.get()); },
          unlocked)
      .def(
          "condition", [](const AnySolver& s) { return tandem_solver_condition(s.get()); }, unlocked)
      .def("precision", [](const AnySolver& s) { return tandem_solver_precision(s.get()); }, unlocked);
}

}  // namespace
}  // namespace tandem::python

NB_MODULE(_core, m) {  // NOLINT(performance-unnecessary-value-param)
  using namespace tandem::python;
  // A daemon thread or an uncollected traceback may hold a solver at exit, and Tandem prints nothing unasked.
  nb::set_leak_warnings(false);
  const nb::exception<tandem::Error> error(m, "Error", PyExc_RuntimeError);
  error.attr("__module__") = "tandem";
  error.attr("__doc__") =
      "The library failed: a bad setting, no GPU where one is needed, too little memory, a fault.";
  error.attr("_may_lack_room") = false;
  nb::register_exception_translator(raise_error, error.ptr());

  define_library(m);
  define_arrays(m);
  define_stacks(m);
  define_routines(m);
  define_solver(m);
}
