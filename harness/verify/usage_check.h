// Finds usage errors before any output file is changed or any device is opened.
#pragma once

#include <cstddef>
#include <exception>
#include <string>

#include "datasets/load.h"
#include "harness/stepper/configuration.h"
#include "support/errors.h"

namespace pairbench {

struct SystemUsage {
  LoadOptions load;
  Configuration configuration;
  std::size_t frame = 0;
  bool usesReference = false;
  bool needsStoredForces = false;
  int rankCount = 1;
};

/// Throws InputError if `system` does not exist, or if the options are invalid for it. A file that exists but
/// cannot be read is no usage error: the command fails on it later, and records that in its result.
void checkSystemUsage(const std::string& system, const SystemUsage& usage);

/// Throws InputError, with the reason, if the system has no stored forces for its load options.
const Forces& getStoredForces(const LoadedSystem& loaded);

/// Throws the first InputError if `check` throws one for every element of `cases`. One valid case is enough
/// to start, because a command over several cases records the errors of the others in its result.
template <class Cases, class Check>
void requireAnyValidCase(const Cases& cases, Check check) {
  std::exception_ptr firstError;
  for (const auto& entry : cases) {
    try {
      check(entry);
      return;
    } catch (const InputError&) {
      if (!firstError) firstError = std::current_exception();
    }
  }
  if (firstError) std::rethrow_exception(firstError);
}

}  // namespace pairbench
