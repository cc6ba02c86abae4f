// OpenBLAS frees its buffers when the process exits, and a thread that is still inside it then crashes.
#pragma once

namespace tandem::api {

/// While it lives, Tandem's part of an exit waits, for three seconds at most. That part comes after the
/// program's exit handlers, which may still join threads that call. From then on, the constructor throws on
/// every thread but the exiting one.
class CallBeforeExit {
 public:
  CallBeforeExit();
  CallBeforeExit(const CallBeforeExit&) = delete;
  CallBeforeExit& operator=(const CallBeforeExit&) = delete;
  ~CallBeforeExit();
};

}  // namespace tandem::api
