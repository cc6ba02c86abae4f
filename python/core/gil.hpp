// Letting go of the GIL.
#pragma once

#include <nanobind/nanobind.h>
#include <unistd.h>

namespace tandem::python {

/// Other Python threads run while it lives. It does nothing on a thread that has let go already.
class Unlocked {
 public:
  Unlocked() : state_(PyGILState_Check() != 0 ? PyEval_SaveThread() : nullptr) {}
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;

  ~Unlocked() {
    try {
      if (state_ != nullptr) PyEval_RestoreThread(state_);
    } catch (...) {
      // A daemon thread that returns to an exiting interpreter is ended by unwinding its stack, which through
      // a destructor would abort the process. So it stays here until the process is gone.
      for (;;) pause();
    }
  }

 private:
  PyThreadState* state_;
};

/// A deleter for what lives on a card. It waits for other threads' calls there, which Python must not.
template <auto destroy>
constexpr auto unlocked_deleter = [](auto* object) {
  const Unlocked unlocked;
  destroy(object);
};

}  // namespace tandem::python
