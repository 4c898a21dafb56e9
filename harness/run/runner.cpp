#include "harness/run/runner.h"

#include <future>
#include <utility>

#include "harness/common/errors.h"
#include "harness/stepper/memory_check.h"
#include "harness/verify/usage_check.h"

namespace pairbench {

void checkRunUsage(const RunRequest& request, int rankCount) {
  checkSystemUsage(request.system, {.load = request.load,
                                    .configuration = request.options.configuration,
                                    .usesReference = selectsReference(request.devices.names),
                                    .rankCount = rankCount});
}

std::span<Device* const> Runner::openDevices(const DeviceSelection& selection) {
  return devices_.try_emplace(selection, selection).first->second.devices();
}

const Bandwidth& Runner::getPinnedBandwidth(Device& device) {
  if (!bandwidths_.contains(&device)) {
    // PCIe reaches its peak rate only with large copies. A CPU device has no bus, and copies slowly.
    const std::size_t bytes = std::size_t{device.info().kind == DeviceKind::Cpu ? 8U : 64U} << 20;
    bandwidths_[&device] = measurePinnedBandwidth(device, bytes);
  }
  return bandwidths_[&device];
}

reports::Run Runner::executeOrThrow(const RunRequest& request, Ranks& ranks) {
  // Driver initialisation can take a second, so it overlaps reading the system.
  auto pendingDevices = std::async(std::launch::async, [&] {
    return openDevices(ranks.size() > 1 ? selectDeviceForRank(request.devices, ranks.nodeLocalRank())
                                        : request.devices);
  });
  Dataset dataset = readNamedSystem(request.system);
  const std::span<Device* const> devices = pendingDevices.get();
  checkDeviceMemory(request.system, dataset, request.load, devices, request.options.configuration,
                    ranks.size());
  LoadedSystem loaded = loadSystem(request.system, std::move(dataset), request.load);

  reports::Run run = measureRun(loaded, devices, request.options, ranks);
  if (!devices.empty() && ranks.rank() == 0) {
    const Bandwidth& bandwidth = getPinnedBandwidth(*devices.front());
    run.pinnedH2dGbPerS = bandwidth.hostToDevice;
    run.pinnedD2hGbPerS = bandwidth.deviceToHost;
  }
  const Interactions& interactions = loaded.system.interactions;
  if (request.reportsForceError && interactions.terms.shortRange && interactions.hasMesh()) {
    const auto error = captureError([&] { run.totalForceError = forceErrors_.computeRelativeError(loaded); });
    if (error) run.notes.push_back("no total force error: " + error->message);
  }
  return run;
}

reports::Run Runner::executeRun(const RunRequest& request) {
  Ranks& ranks = Ranks::world();
  if (ranks.size() > 1) return executeOrThrow(request, ranks);

  reports::Run run{.configuration = makeConfigurationRecord(request.options)};
  run.configuration.system = {.name = request.system, .tile = request.load.tiling.counts};
  run.configuration.system.terms = formatTerms(request.load.terms.value_or(TermSelection{}).terms);
  if (const auto error = captureError([&] { run = executeOrThrow(request, ranks); })) {
    printError(*error);
    run.error = error;
  }
  return run;
}

}  // namespace pairbench
