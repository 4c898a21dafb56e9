// `verify --forces`: verifies the frames of another program's force file.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/verify/file_frames.h"
#include "reference/external_forces.h"
#include "reports/record/result.h"

namespace pairbench {

struct ForceFileRequest : ForceFileInputs {
  std::optional<double> accuracy;
  reference::VirtualSiteForces virtualSites = reference::VirtualSiteForces::Auto;
};

/// Returns the forces to compare with, in place of the reference's.
using ExpectedForceSource = std::function<Forces(const Frame&)>;

/// Returns `emptyRecord` with the checks of the first frame that fails, or else of the one with the largest
/// error. `getExpected` may be empty. Appends to `notes`. Throws InputError if a file is invalid or
/// mismatched.
reports::Verification verifyForceFile(const LoadedSystem& loaded, const ForceFileRequest& request,
                                      const FrameSelection& selection,
                                      const reports::Verification& emptyRecord,
                                      const ExpectedForceSource& getExpected,
                                      std::vector<std::string>& notes);

}  // namespace pairbench
