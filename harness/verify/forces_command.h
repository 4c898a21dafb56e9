#pragma once

#include <string>

#include "harness/verify/force_request.h"

namespace pairbench {

struct WriteForcesRequest : ForceRequest {
  std::string system = "water";
  std::string destination;
};

/// Runs `pairbench forces` and returns the exit status. The forces are verified, and are written even if the
/// verification fails.
int runForcesCommand(const WriteForcesRequest& request, std::string commandLine);

}  // namespace pairbench
