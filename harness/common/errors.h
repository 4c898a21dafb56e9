// The one conversion from an exception to the error of a result.
#pragma once

#include <new>
#include <optional>
#include <utility>

#include "reports/record/result.h"
#include "support/errors.h"

namespace pairbench {

/// Calls `function`, and returns what it threw. Everything but InputError is a device or environment error.
template <class Function>
[[nodiscard]] std::optional<reports::Error> captureError(Function&& function) {
  try {
    std::forward<Function>(function)();
    return std::nullopt;
  } catch (const InputError& error) {
    return reports::Error{reports::ErrorKind::Input, error.what()};
  } catch (const std::bad_alloc&) {
    return reports::Error{reports::ErrorKind::Device, "out of host memory"};
  } catch (const std::exception& error) {
    return reports::Error{reports::ErrorKind::Device, error.what()};
  }
}

constexpr int toExitStatus(reports::ErrorKind kind) { return kind == reports::ErrorKind::Input ? 2 : 3; }

/// Writes the message to standard error.
void printError(const reports::Error& error);

}  // namespace pairbench
