#include "engine/device/cuda/driver.h"

#include <fmt/format.h>

#include "engine/device/shared_library.h"

namespace pairbench::cuda {
namespace {

[[noreturn]] void throwDriverError(const Driver& api, CUresult result, const std::string& call) {
  const char* name = nullptr;
  const char* description = nullptr;
  api.cuGetErrorName(result, &name);
  api.cuGetErrorString(result, &description);
  throw DeviceError(fmt::format("{} failed: {} ({})", call,
                                description != nullptr ? description : "unknown error",
                                name != nullptr ? name : std::to_string(result)));
}

Driver loadDriver() {
  const SharedLibrary library("libcuda.so.1");
  if (!library.isLoaded())
    throw DeviceError(fmt::format("no NVIDIA driver was found ({})", library.getError()));

  Driver api;
  decltype(&::cuDriverGetVersion) getVersion = nullptr;
  library.loadSymbol(getVersion, "cuDriverGetVersion");
  if (getVersion(&api.cudaVersion) == CUDA_SUCCESS && api.cudaVersion < 12000) {
    throw DeviceError(fmt::format("the NVIDIA driver supports CUDA {}.{}, and 12.0 (driver 525) is needed",
                                  api.cudaVersion / 1000, api.cudaVersion % 1000 / 10));
  }
#define PAIRBENCH_LOAD(name, suffix) library.loadSymbol(api.name, #name suffix);
  PAIRBENCH_CUDA_FUNCTIONS(PAIRBENCH_LOAD)
#undef PAIRBENCH_LOAD
  if (const CUresult result = api.cuInit(0); result != CUDA_SUCCESS) throwDriverError(api, result, "cuInit");

  // The driver API does not report the release, but the library's file name contains it.
  constexpr std::string_view kStem = "libcuda.so.";
  std::error_code ignored;
  const std::string file = std::filesystem::canonical(library.getSymbolPath("cuInit"), ignored).filename();
  if (file.starts_with(kStem) && file.size() > kStem.size() + 3) api.release = file.substr(kStem.size());
  return api;
}

}  // namespace

const Driver& getDriver() {
  static const Driver api = loadDriver();
  return api;
}

void throwError(CUresult result, const std::string& call) { throwDriverError(getDriver(), result, call); }

}  // namespace pairbench::cuda
