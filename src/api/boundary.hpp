// No exception of ours crosses the C interface: here they become a code and a sentence for tandem_last_error.
#pragma once

#include <exception>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "tandem/view.hpp"

namespace tandem::api {

/// Its code is minus the argument's position, as in LAPACK.
class ArgumentError : public std::invalid_argument {
 public:
  ArgumentError(int position, const std::string& why) : std::invalid_argument(why), position_(position) {}

  [[nodiscard]] int position() const { return position_; }

 private:
  int position_;
};

const char* sentence_for(const std::exception& error);

/// Keeps the sentence for this thread, after the name of `function` if there is one, and returns the code.
Index record_failure(const char* function, const std::exception& error);

/// The result of `body` (0 if it has none), or the code for what it throws.
template <class Body>
Index at_boundary(const char* function, Body body) {
  try {
    if constexpr (std::is_void_v<decltype(body())>) {
      body();
      return 0;
    } else {
      return body();
    }
  } catch (const std::exception& error) {
    return record_failure(function, error);
  }
}

template <class Body>
Index at_boundary(Body body) {
  return at_boundary(nullptr, body);
}

/// Carries what a function of the program threw past our own handlers.
struct ProgramsException {
  std::exception_ptr thrown;
};

/// For a `body` that calls such a function.
template <class Body>
auto in_program(Body body) {
  try {
    return body();
  } catch (const std::exception&) {
    throw ProgramsException{std::current_exception()};
  }
}

}  // namespace tandem::api
