#include "reports/record/result.h"

#include <fmt/chrono.h>
#include <sys/utsname.h>

#include <ctime>

namespace pairbench::reports {

Result startResult(std::string command) {
  utsname machine{};
  uname(&machine);
  return {.version = PAIRBENCH_VERSION,
          .command = std::move(command),
          .host = machine.nodename,
          .started = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)))};
}

DeviceRecord makeReferenceDeviceRecord() {
  return {.id = "reference", .name = "double-precision reference", .kind = "cpu", .backend = "reference"};
}

}  // namespace pairbench::reports
