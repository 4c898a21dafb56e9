#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "harness/verify/file_verification.h"
#include "harness/verify/force_request.h"

namespace pairbench {

struct VerifyRequest : ForceRequest {
  std::vector<std::string> systems{"water"};
  FrameSelection frames;              // replaces ForceRequest::frame
  std::string against = "reference";  // or "stored", a device name, or else the path of a forces file
  ForceFileRequest file;              // verified instead of a device, unless its path is empty
};

/// False if `against` is "reference", "stored" or a device name, in lower case.
bool isForcesFileName(std::string_view against);

/// Runs `pairbench verify` and returns the exit status. An error in one system is part of the result.
int runVerifyCommand(const VerifyRequest& request, std::string commandLine);

}  // namespace pairbench
