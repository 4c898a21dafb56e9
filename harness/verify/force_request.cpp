#include "harness/verify/force_request.h"

#include <tuple>
#include <utility>

#include "harness/common/errors.h"
#include "harness/stepper/memory_check.h"

namespace pairbench {

SystemUsage makeSystemUsage(const ForceRequest& request) {
  return {.load = request.load,
          .configuration = request.configuration,
          .frame = request.frame,
          .usesReference = selectsReference(request.devices.names)};
}

LoadedSystem loadRequestedSystem(const std::string& system, const ForceRequest& request,
                                 std::span<Device* const> devices) {
  Dataset dataset = readNamedSystem(system);
  checkDeviceMemory(system, dataset, request.load, devices, request.configuration);
  return loadSystem(system, std::move(dataset), request.load);
}

Motion makeFrameMotion(const LoadedSystem& loaded, std::size_t firstFrame, std::size_t frameCount) {
  if (firstFrame >= loaded.frameCount()) std::ignore = loaded.frame(firstFrame);  // throws
  const auto frames = std::span(loaded.cell.frames).subspan(firstFrame, frameCount);
  return Motion({frames.begin(), frames.end()}, loaded.tiling);
}

reports::Verification verifyCapturingErrors(const std::string& system, const ForceRequest& request,
                                            const std::function<reports::Verification()>& verify) {
  reports::Verification record{.system = {.name = system}};
  record.system.terms = formatTerms(request.load.terms.value_or(TermSelection{}).terms);
  if (const auto error = captureError([&] { record = verify(); })) {
    printError(*error);
    record.error = error;
  }
  return record;
}

}  // namespace pairbench
