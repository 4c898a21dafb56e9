#include "engine/device/cuda/ptx_parameters.h"

#include <fmt/format.h>

#include <cstdio>
#include <sstream>
#include <string>

#include "support/errors.h"

namespace pairbench::cuda {
namespace {

/// `declaration` is like ".param .u64 .ptr .align 1 k_param_0" or ".param .align 4 .b8 k_param_1[12]".
std::size_t parseParameterSize(const std::string& declaration) {
  std::size_t elementBits = 0;
  std::size_t elementCount = 1;
  std::istringstream tokens(declaration);
  for (std::string token; tokens >> token;) {
    // NOLINTBEGIN(bugprone-unchecked-string-to-number-conversion): other tokens leave the values unchanged
    std::sscanf(token.c_str(), ".%*1[bfsu]%zu", &elementBits);
    std::sscanf(token.c_str(), "%*[^[][%zu]", &elementCount);
    // NOLINTEND(bugprone-unchecked-string-to-number-conversion)
  }
  if (elementBits == 0) throw DeviceError(fmt::format("cannot parse the PTX parameter '{}'", declaration));
  return elementBits / 8 * elementCount;
}

}  // namespace

std::vector<std::size_t> parseParameterSizes(std::string_view ptx, std::string_view name) {
  const std::string prefix = fmt::format(".entry {}(", name);
  const std::size_t position = ptx.find(prefix);
  if (position == std::string_view::npos)
    throw DeviceError(fmt::format("the program has no kernel {}", name));
  ptx.remove_prefix(position + prefix.size());

  std::vector<std::size_t> sizes;
  std::istringstream declarations(std::string(ptx.substr(0, ptx.find(')'))));
  for (std::string declaration; std::getline(declarations >> std::ws, declaration, ',');) {
    sizes.push_back(parseParameterSize(declaration));
  }
  return sizes;
}

}  // namespace pairbench::cuda
