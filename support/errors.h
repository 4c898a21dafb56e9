#pragma once

#include <stdexcept>

namespace pairbench {

/// A file, option or argument is invalid or exceeds a documented limit. Exit status 2.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A device, driver or the environment failed, or memory ran out. Exit status 3.
struct DeviceError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace pairbench
