#include "engine/domain/layout.h"

#include <fmt/format.h>

#include "engine/runtime/kernel_source.h"

namespace pairbench {
namespace embedded {
std::string_view getDomainLayoutSource();
std::string_view getSelectionSource();
std::string_view getRepartitionSource();
std::string_view getExchangeSource();
}  // namespace embedded

Program& domain::compileKernels(Device& device) {
  return device.compile(
      "domains", fmt::format("{}{}{}{}{}", embedded::getKernelPrelude(), embedded::getDomainLayoutSource(),
                             embedded::getSelectionSource(), embedded::getRepartitionSource(),
                             embedded::getExchangeSource()));
}

}  // namespace pairbench
