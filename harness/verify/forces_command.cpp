#include "harness/verify/forces_command.h"

#include <fmt/format.h>

#include <utility>

#include "datasets/io/files.h"
#include "harness/verify/frame_verifier.h"

namespace pairbench {
namespace {

/// Adds notes to `result`.
reports::Verification computeAndWriteForces(const WriteForcesRequest& request, reports::Result& result) {
  const DeviceSet deviceSet(request.devices);
  const std::span<Device* const> devices = deviceSet.devices();
  const LoadedSystem loaded = loadRequestedSystem(request.system, request, devices);
  if (!loaded.missingTermsNote.empty()) result.notes.push_back(loaded.missingTermsNote);
  const Motion motion = makeFrameMotion(loaded, request.frame, 1);
  const bool usesReference = devices.empty();
  const bool singleThreaded = usesReference && request.configuration.engine.deterministic;
  const FrameVerifier verifier(loaded.system, motion.frame(0),
                               singleThreaded ? reference::Threads::One : reference::Threads::All,
                               makeAtomLabeler(loaded.labels));

  reports::Verification record = makeVerificationRecord(loaded, devices);
  record.frame = request.frame;
  record.toleranceScale = request.toleranceFactor;
  if (!verifier.hasReferenceForces()) return verifier.verifyOutputs(std::move(record), {});

  StepOutputs outputs;
  outputs.results.push_back(usesReference ? verifier.forces()
                                          : makeStepper(loaded.system, motion, devices, request.configuration)
                                                ->compute(0, Output::ForcesAndEnergies));
  record = verifier.verifyOutputs(std::move(record), outputs);
  StoredForces stored{.forces = std::move(outputs.results.front())};
  stored.source = fmt::format("pairbench {}, {} ({}), {} precision", result.version, record.subject,
                              record.device.value().name, usesReference ? "double" : "single");
  const Interactions& interactions = loaded.system.interactions;
  stored.terms = interactions.terms;
  if (interactions.hasMesh()) stored.pmeGrids = interactions.pmeGrids;
  writeForcesFile(request.destination, stored);
  fmt::print(stderr, "Wrote {}\n", request.destination);
  return record;
}

}  // namespace

int runForcesCommand(const WriteForcesRequest& request, std::string commandLine) {
  const CommandOutputs outputs({.inputs = {request.system},
                                .reports = request.outputs,
                                .files = {{request.destination, FileKind::Forces}},
                                .directories = {request.devices.dumpDirectory}});
  validateDeviceNames(request.devices.names);
  checkSystemUsage(request.system, makeSystemUsage(request));

  reports::Result result = reports::startResult(std::move(commandLine));
  outputs.beginWork(result);
  result.verifications.push_back(
      verifyCapturingErrors(request.system, request, [&] { return computeAndWriteForces(request, result); }));
  result.complete = true;
  return outputs.publish(result);
}

}  // namespace pairbench
