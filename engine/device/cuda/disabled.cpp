// Replaces the CUDA back end in a build without the Toolkit's headers.
#include "engine/device/backends.h"
#include "support/errors.h"

namespace pairbench {

std::string getCudaCompilerError() { return "this build has no CUDA back end. " CUDA_ADVICE; }

CudaBuild compileForCuda(std::string_view, const std::string&, int) {
  throw DeviceError(getCudaCompilerError());
}

DeviceList listCudaDevices() { throw DeviceError(getCudaCompilerError()); }

std::unique_ptr<Device> openCudaDevice(const DeviceInfo&, int, const DeviceOptions&, NativeHandle) {
  throw DeviceError(getCudaCompilerError());
}

int findCudaDeviceIndex(const NativeContext&) { throw DeviceError(getCudaCompilerError()); }

std::unique_ptr<Resource> makeCudaContextCurrent(NativeHandle) { throw DeviceError(getCudaCompilerError()); }

NativeContext getCudaStreamContext(NativeHandle) { throw DeviceError(getCudaCompilerError()); }

}  // namespace pairbench
