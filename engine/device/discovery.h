// Finding, choosing and opening devices.
#pragma once

#include <filesystem>
#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/device/device.h"

namespace pairbench {

std::string_view getName(Backend backend);      // "cuda", "opencl"
std::string_view getName(DeviceVendor vendor);  // "NVIDIA", "AMD", "Intel", "other"
std::string_view getName(DeviceKind kind);      // "GPU", "CPU", "other"

/// Why a back end, or one of its devices, cannot be used.
struct Unavailable {
  Backend backend{};
  std::string reason;
};

struct DeviceList {
  std::vector<DeviceInfo> devices;
  std::vector<Unavailable> unavailable;
};

/// The devices of one back end or of both, CUDA's first. A missing driver is reported in
/// DeviceList::unavailable, and does not throw.
DeviceList listDevices(Backend backend);
DeviceList listDevices();

/// Returns the device that `name` selects: `auto`, `cuda`, `opencl`, `cuda:N` or `opencl:N`. Double precision
/// is required. GPUs rank before CPUs, then CUDA before OpenCL, then more compute units before fewer. Throws
/// InputError for any other name, and DeviceError, with the reasons, if no device matches.
DeviceInfo chooseDevice(std::string_view name, const DeviceList& candidates);
/// Initialises only the drivers that `name` requires.
DeviceInfo chooseDevice(std::string_view name);
/// Returns the back end in a device name, or no value for `auto`.
std::optional<Backend> parseBackend(std::string_view name);

/// $PAIRBENCH_CACHE_DIR, $XDG_CACHE_HOME/pairbench or ~/.cache/pairbench, whichever is set first.
std::filesystem::path getDefaultKernelCacheDirectory();

struct DeviceOptions {
  std::ostream* buildLog = nullptr;     // receives the compiler's messages
  std::filesystem::path dumpDirectory;  // receives each program's source, and its PTX or binary
  std::filesystem::path cacheDirectory = getDefaultKernelCacheDirectory();  // empty for no disk cache
};

std::unique_ptr<Device> openDevice(std::string_view name, const DeviceOptions& options = {});
/// Opens the device in the caller's context, or in another Device's. A CUcontext must outlive the Device; a
/// cl_context is retained. Throws InputError for a null handle, or a cl_device_id outside the context.
std::unique_ptr<Device> openDevice(const NativeContext& context, const DeviceOptions& options = {});
/// The context and device of a CUstream or cl_command_queue. CUDA's default streams belong to the calling
/// thread's current context, and InputError is thrown if there is none.
NativeContext getStreamContext(Backend backend, NativeHandle stream);
/// Makes a CUDA context current on this thread until the result is destroyed, for a library that gets device
/// pointers, such as MPI. Returns null for OpenCL.
[[nodiscard]] std::unique_ptr<Resource> makeContextCurrent(const NativeContext& context);

struct CudaBuild {
  std::string image;  // CUBIN, or PTX for an architecture newer than the compiler
  std::string ptx;
  std::string log;  // with each kernel's registers and spills
};

/// Returns the reason why compileForCuda() is unavailable, or an empty string.
std::string getCudaCompilerError();
/// Compiles as Device::compile() would for a compute capability (90 for 9.0). Needs no GPU and no driver.
CudaBuild compileForCuda(std::string_view name, const std::string& source, int architecture);

}  // namespace pairbench
