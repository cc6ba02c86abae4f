// The path of every call: check it, place it, run it, fall back, and report.
#pragma once

#include "api/call.hpp"
#include "api/dropin_protocol.hpp"

namespace tandem::api {

/// Returns LAPACK's `info` or a TANDEM_ERROR constant, and throws only what the program's `select` does.
Index dispatch(const Call& call);

/// The same for LAPACK's own symbols. Arrays are on the host, the CPU's work goes to `lapack`, and a failure
/// that LAPACK has no code for is printed and aborts the process.
Index dispatch_for_dropin(const Call& call, dropin::ProgramLapack lapack);

}  // namespace tandem::api
