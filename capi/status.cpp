#include "capi/status.h"

#include <algorithm>
#include <array>
#include <new>
#include <string>

namespace pairbench::capi {
namespace {

/// A fixed size, so that reporting an error cannot fail. Longer messages are truncated.
thread_local std::array<char, 8192> threadMessage;

/// The lower layers name command-line options. Replaces "--pme-grid" by "pme_grid", and so on.
std::string convertOptionNames(std::string message) {
  constexpr auto kOptions =
      std::to_array<std::string_view>({"accuracy", "coulomb", "cutoff", "ewald-rtol", "pme-grid", "pme-order",
                                       "pme-spacing", "terms", "tile", "vdw-cutoff", "vdw-switch", "vdw"});
  for (const std::string_view option : kOptions) {
    const std::string flag = fmt::format("--{}", option);
    std::string member(option);
    std::ranges::replace(member, '-', '_');
    for (auto index = message.find(flag); index != std::string::npos; index = message.find(flag, index + 1)) {
      if (index == 0 || message[index - 1] == ' ') message.replace(index, flag.size(), member);
    }
  }
  return message;
}

}  // namespace

void setMessage(std::string_view message) noexcept {
  threadMessage[message.copy(threadMessage.data(), threadMessage.size() - 1)] = '\0';
}

void setUsageMessage(const char* message) noexcept {
  try {
    setMessage(convertOptionNames(message));
  } catch (const std::bad_alloc&) {
    setMessage(message);
  }
}

pairbench_status convertCurrentException() noexcept {
  try {
    throw;
  } catch (const InputError& error) {
    setUsageMessage(error.what());
    return PAIRBENCH_INPUT_ERROR;
  } catch (const std::bad_alloc&) {
    setMessage("out of host memory");
  } catch (const std::exception& error) {
    setMessage(error.what());
  } catch (...) {
    setMessage("a driver or library threw an exception of an unknown type");
  }
  return PAIRBENCH_DEVICE_ERROR;
}

}  // namespace pairbench::capi

const char* pairbench_get_message() { return pairbench::capi::threadMessage.data(); }
const char* pairbench_get_version() { return PAIRBENCH_VERSION; }
