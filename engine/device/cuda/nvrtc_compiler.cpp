#include "engine/device/cuda/nvrtc_compiler.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nvrtc.h>

#include <cstdlib>
#include <limits>
#include <map>
#include <mutex>
#include <optional>

#include "engine/device/shared_library.h"

#define PAIRBENCH_NVRTC_FUNCTIONS(X) \
  X(nvrtcCompileProgram)             \
  X(nvrtcCreateProgram)              \
  X(nvrtcDestroyProgram)             \
  X(nvrtcGetCUBIN)                   \
  X(nvrtcGetCUBINSize)               \
  X(nvrtcGetErrorString)             \
  X(nvrtcGetNumSupportedArchs)       \
  X(nvrtcGetPTX)                     \
  X(nvrtcGetPTXSize)                 \
  X(nvrtcGetProgramLog)              \
  X(nvrtcGetProgramLogSize)          \
  X(nvrtcGetSupportedArchs)          \
  X(nvrtcVersion)

namespace pairbench {
namespace cuda {

struct Nvrtc {
#define PAIRBENCH_DECLARE(name) decltype(&::name) name = nullptr;  // NOLINT(bugprone-macro-parentheses)
  PAIRBENCH_NVRTC_FUNCTIONS(PAIRBENCH_DECLARE)
#undef PAIRBENCH_DECLARE

  int major = 0, minor = 0;
  std::vector<int> architectures;  // ascending

  void check(nvrtcResult result, const char* call) const {
    if (result != NVRTC_SUCCESS)
      throw DeviceError(fmt::format("{} failed: {}", call, nvrtcGetErrorString(result)));
  }
};

namespace {

std::optional<Nvrtc> loadNvrtc(int major) {
  // The bare name searches LD_LIBRARY_PATH, the program's RUNPATH and the system's directories.
  const std::string name = fmt::format("libnvrtc.so.{}", major);
  SharedLibrary library(name);
  for (const char* toolkit :
       std::initializer_list<const char*>{std::getenv("CUDA_HOME"), "/usr/local/cuda"}) {
    if (!library.isLoaded() && toolkit != nullptr)
      library = SharedLibrary(fmt::format("{}/lib64/{}", toolkit, name));
  }
  if (!library.isLoaded()) return {};

  Nvrtc api;
#define PAIRBENCH_LOAD(function) library.loadSymbol(api.function, #function);
  PAIRBENCH_NVRTC_FUNCTIONS(PAIRBENCH_LOAD)
#undef PAIRBENCH_LOAD
  api.check(api.nvrtcVersion(&api.major, &api.minor), "nvrtcVersion");
  int count = 0;
  api.check(api.nvrtcGetNumSupportedArchs(&count), "nvrtcGetNumSupportedArchs");
  api.architectures.resize(count);
  api.check(api.nvrtcGetSupportedArchs(api.architectures.data()), "nvrtcGetSupportedArchs");

  // NVRTC opens its builtins by name, which finds them outside the system's directories only if they are
  // loaded.
  const SharedLibrary builtins(
      library.getSymbolPath("nvrtcVersion")
          .replace_filename(fmt::format("libnvrtc-builtins.so.{}.{}", api.major, api.minor)));
  return api;
}

const Nvrtc* findNvrtc(int major) {
  static std::mutex mutex;
  static std::map<int, std::optional<Nvrtc>> loadedByMajor;
  const std::scoped_lock lock(mutex);
  if (!loadedByMajor.contains(major)) loadedByMajor[major] = loadNvrtc(major);
  const std::optional<Nvrtc>& found = loadedByMajor[major];
  return found ? &*found : nullptr;
}

}  // namespace

Compiler::Compiler(int architecture, int driverCudaVersion) : architecture_(architecture) {
  for (const int major : {12, 13}) {
    if (target_ == architecture || major > driverCudaVersion / 1000) break;
    const Nvrtc* candidate = findNvrtc(major);
    if (candidate == nullptr) continue;
    for (const int supported : candidate->architectures) {
      if (supported > architecture || supported < target_) continue;
      target_ = supported;
      nvrtc_ = candidate;
    }
  }
  if (nvrtc_ == nullptr) {
    throw DeviceError(fmt::format(
        "no NVRTC for compute capability {}.{} was found: {} is needed. Install the CUDA Toolkit or "
        "conda-forge's cuda-nvrtc, and put its library directory in LD_LIBRARY_PATH",
        architecture / 10, architecture % 10,
        driverCudaVersion < 13000 || architecture < 75 ? "libnvrtc.so.12" : "libnvrtc.so.12 or 13"));
  }
}

int Compiler::version() const { return nvrtc_->major * 1000 + nvrtc_->minor * 10; }

std::vector<std::string> Compiler::getOptions() const {
  return {fmt::format("--gpu-architecture={}_{}", target_ == architecture_ ? "sm" : "compute", target_),
          "--std=c++17", "--ftz=true", "--prec-div=false", "--prec-sqrt=false"};
}

std::string Compiler::describe() const {
  return fmt::format("NVRTC {}.{} {}", nvrtc_->major, nvrtc_->minor, fmt::join(getOptions(), " "));
}

CudaBuild Compiler::compile(std::string_view name, const std::string& source, bool verbose) const {
  const Nvrtc& api = *nvrtc_;
  nvrtcProgram program = nullptr;
  api.check(api.nvrtcCreateProgram(&program, source.c_str(), fmt::format("{}.cu", name).c_str(), 0, nullptr,
                                   nullptr),
            "nvrtcCreateProgram");
  const std::unique_ptr<nvrtcProgram, decltype(api.nvrtcDestroyProgram)> owner(&program,
                                                                               api.nvrtcDestroyProgram);
  const auto fetchOutput = [&](auto getSize, auto get, const char* call) {
    std::size_t size = 0;
    api.check(getSize(program, &size), call);
    std::string bytes(size, '\0');
    if (size > 0) api.check(get(program, bytes.data()), call);
    return bytes;
  };
  const auto stripTerminator = [](const std::string& text) { return text.substr(0, text.find('\0')); };

  const std::vector<std::string> options = getOptions();
  std::vector<const char*> arguments;
  arguments.reserve(options.size());
  for (const std::string& option : options) arguments.push_back(option.c_str());
  if (verbose) arguments.insert(arguments.end(), {"--generate-line-info", "--ptxas-options=-v"});
  if (verbose && version() >= 12090) arguments.push_back("--no-cache");  // a cached build has no log
  const nvrtcResult result =
      api.nvrtcCompileProgram(program, static_cast<int>(arguments.size()), arguments.data());

  CudaBuild build;
  build.log =
      stripTerminator(fetchOutput(api.nvrtcGetProgramLogSize, api.nvrtcGetProgramLog, "nvrtcGetProgramLog"));
  if (result != NVRTC_SUCCESS) {
    throw DeviceError(fmt::format("nvrtcCompileProgram failed for {}: {}\n{}", name,
                                  api.nvrtcGetErrorString(result), build.log));
  }
  build.ptx = stripTerminator(fetchOutput(api.nvrtcGetPTXSize, api.nvrtcGetPTX, "nvrtcGetPTX"));
  build.image = target_ == architecture_
                    ? fetchOutput(api.nvrtcGetCUBINSize, api.nvrtcGetCUBIN, "nvrtcGetCUBIN")
                    : build.ptx;
  return build;
}

}  // namespace cuda

std::string getCudaCompilerError() {
  if (cuda::findNvrtc(12) != nullptr || cuda::findNvrtc(13) != nullptr) return {};
  return "neither libnvrtc.so.12 nor libnvrtc.so.13 was found";
}

CudaBuild compileForCuda(std::string_view name, const std::string& source, int architecture) {
  return cuda::Compiler(architecture, std::numeric_limits<int>::max()).compile(name, source, true);
}

}  // namespace pairbench
