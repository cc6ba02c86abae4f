// Another library that solves the same problems, or a bound from the hardware, to set beside Tandem's time.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "testers/measure.hpp"

namespace tandem::testing {

/// By the library's name.
using Versions = std::map<std::string, std::string>;

class Peer {
 public:
  Peer() = default;
  Peer(const Peer&) = delete;
  Peer& operator=(const Peer&) = delete;
  virtual ~Peer() = default;

  [[nodiscard]] virtual Versions versions() const = 0;

  /// Such a peer runs once for each case, in host memory, whichever memories Tandem is given.
  [[nodiscard]] virtual bool host_only() const = 0;

  /// A row lacks a peer that has no counterpart of its routine.
  [[nodiscard]] virtual bool solves(const Case& spec) const = 0;

  /// Leaves untimed the work that a program would do once for many calls.
  [[nodiscard]] virtual Measurement measure(Workload& workload, Memory memory, const Protocol& protocol) = 0;
};

/// How a program offers a peer.
struct PeerOffer {
  std::string name;
  bool needs_gpu = false;
  bool (*only_with)(const Case&) = nullptr;  ///< if set, the peer is left out unless such a case is to run
  std::unique_ptr<Peer> (*start)() = nullptr;
};

PeerOffer host_lapack_peer();

}  // namespace tandem::testing
