// The boundary between exceptions and status codes.
#pragma once

#include <fmt/format.h>

#include <string_view>

#include "capi/pairbench.h"
#include "support/errors.h"

namespace pairbench::capi {

/// Sets the result of pairbench_get_message().
void setMessage(std::string_view message) noexcept;
/// The same for a message that may name command-line options, which become the names of struct members.
void setUsageMessage(const char* message) noexcept;
/// Call it in a catch block. Stores the message of the current exception, and returns its status.
pairbench_status convertCurrentException() noexcept;

/// Runs the body of an exported function.
template <class Function>
pairbench_status runGuarded(const Function& function) noexcept {
  setMessage({});
  try {
    function();
    return PAIRBENCH_OK;
  } catch (...) {
    return convertCurrentException();
  }
}

template <class T>
T* requirePointer(T* pointer, std::string_view name) {
  if (pointer == nullptr) throw InputError(fmt::format("{} is null", name));
  return pointer;
}

/// Stores the handle that `create` returns as a unique_ptr in `*output`, or null if it throws.
template <class Handle, class Function>
pairbench_status createHandle(Handle** output, std::string_view name, const Function& create) noexcept {
  return runGuarded([&] {
    *requirePointer(output, name) = nullptr;
    *output = create().release();
  });
}

}  // namespace pairbench::capi
