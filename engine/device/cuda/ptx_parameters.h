#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace pairbench::cuda {

/// Returns the size in bytes of each parameter of the kernel `name`, from its `.entry` declaration in `ptx`.
/// (cuFuncGetParamInfo needs a CUDA 12.4 driver.) Throws DeviceError if there is no such declaration.
std::vector<std::size_t> parseParameterSizes(std::string_view ptx, std::string_view name);

}  // namespace pairbench::cuda
