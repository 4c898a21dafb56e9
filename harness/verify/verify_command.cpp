#include "harness/verify/verify_command.h"

#include <fmt/format.h>

#include <set>
#include <tuple>
#include <utility>

#include "datasets/io/files.h"
#include "harness/common/progress_bar.h"
#include "harness/verify/frame_verifier.h"
#include "harness/verify/mesh_verification.h"
#include "reports/analysis/verdict.h"
#include "support/errors.h"
#include "support/input_file.h"

namespace pairbench {
namespace {

bool isDeviceName(std::string_view against) {
  const std::string_view backend = against.substr(0, against.find(':'));
  return backend == "auto" || backend == "cuda" || backend == "opencl";
}

bool hasForceFile(const VerifyRequest& request) { return !request.file.path.empty(); }

/// Verifies systems one at a time. Devices are opened on first use and then stay open.
class SystemVerifier {
 public:
  /// Appends its notes to `notes`.
  SystemVerifier(const VerifyRequest& request, std::vector<std::string>& notes)
      : request_(request), notes_(notes) {}

  reports::Verification verifySystem(const std::string& name) {
    const LoadedSystem loaded = loadRequestedSystem(name, request_, getSubjectDevices());
    if (!loaded.missingTermsNote.empty()) notes_.push_back(loaded.missingTermsNote);
    return hasForceFile(request_) ? verifyFile(loaded) : verifyDevice(loaded);
  }

 private:
  struct FrameSequence {
    const LoadedSystem& loaded;
    const Motion& motion;
    std::size_t count = 0;
    std::set<std::int64_t> failed;  // steps of `motion`
  };

  [[nodiscard]] std::size_t getFirstFrame() const { return request_.frames.index.value_or(0); }

  reports::Verification verifyFile(const LoadedSystem& loaded) {
    ExpectedForceSource getExpected;
    if (isDeviceName(request_.against)) {
      getExpected = [&](const Frame& frame) {
        const Motion motion({frame});
        return makeStepper(loaded.system, motion, getComparisonDevices(), request_.configuration)
            ->compute(0, Output::ForcesAndEnergies);
      };
    } else if (std::optional<Forces> expected = readExpectedForces(loaded)) {
      getExpected = [this, expected = std::move(expected)](const Frame& /*frame*/) mutable {
        if (!expected) {
          throw InputError(
              fmt::format("--against {} holds one frame, but {} has several: select one with --frame",
                          request_.against, request_.file.path));
        }
        return *std::exchange(expected, std::nullopt);
      };
    }
    return verifyForceFile(loaded, request_.file, request_.frames, makeEmptyRecord(loaded), getExpected,
                           notes_);
  }

  reports::Verification verifyDevice(const LoadedSystem& loaded) {
    const std::size_t frameCount = request_.frames.isAll ? loaded.frameCount() : 1;
    const Motion motion = makeFrameMotion(loaded, getFirstFrame(), frameCount);
    FrameSequence frames{loaded, motion, frameCount};

    reports::Verification worst = verifyTotalForce(frames);
    // Without a relativeRmsError, atoms coincide and there is no reference force.
    if (loaded.system.interactions.hasMesh() && worst.relativeRmsError) {
      verifyMeshForce(frames, worst);
      addDiscretizationError(
          worst, notes_, [&] { return computeRelativeDiscretizationError(loaded, worst.frame.value_or(0)); });
    }
    if (request_.frames.isAll) worst.checks.push_back(makeFrameCountCheck(frameCount, frames.failed.size()));
    return worst;
  }

  /// Calls `verifyFrame(verifier, step)` for each frame, and returns the worst record.
  template <class VerifyFrame>
  reports::Verification verifyFrames(FrameSequence& frames, const System& system, VerifyFrame verifyFrame) {
    ProgressBar progress(fmt::format("Verifying {}", frames.loaded.name));
    reports::Verification worst;
    for (std::int64_t time = 0; std::cmp_less(time, frames.count); ++time) {
      progress.update(static_cast<double>(time) / static_cast<double>(frames.count));
      const FrameVerifier verifier(system, frames.motion.frame(time), reference::Threads::All,
                                   makeAtomLabeler(frames.loaded.labels));
      reports::Verification record = verifyFrame(verifier, time);
      record.step.reset();
      record.frame = static_cast<std::int64_t>(getFirstFrame()) + time;
      if (!reports::evaluateVerdict(record).passed) frames.failed.insert(time);
      keepWorstVerification(worst, std::move(record));
    }
    return worst;
  }

  reports::Verification verifyTotalForce(FrameSequence& frames) {
    const LoadedSystem& loaded = frames.loaded;
    std::optional<Forces> expected = readExpectedForces(loaded);
    const reports::Verification emptyRecord = makeEmptyRecord(loaded);
    const auto makeStepperOn = [&](std::span<Device* const> devices) {
      return makeStepper(loaded.system, frames.motion, devices, request_.configuration);
    };
    const auto subject = makeStepperOn(getSubjectDevices());
    const auto comparison = isDeviceName(request_.against) ? makeStepperOn(getComparisonDevices()) : nullptr;
    return verifyFrames(frames, loaded.system, [&](const FrameVerifier& verifier, std::int64_t time) {
      if (comparison && verifier.hasReferenceForces()) {
        expected = comparison->compute(time, Output::ForcesAndEnergies);
      }
      return verifier.verifyStep(emptyRecord, *subject, time, expected ? &*expected : nullptr);
    });
  }

  /// Repeats the calculation with the reciprocal term alone, always against the reference.
  void verifyMeshForce(FrameSequence& frames, reports::Verification& total) {
    if (frames.loaded.system.interactions.terms == kMeshTerms) {
      total.meshRelativeRmsError = total.relativeRmsError;
      return;
    }
    System system = frames.loaded.system;
    system.interactions.terms = kMeshTerms;
    const reports::Verification emptyRecord = makeEmptyRecord(frames.loaded);
    const auto stepper = makeStepper(system, frames.motion, getSubjectDevices(), request_.configuration);
    const auto verifyFrame = [&](const FrameVerifier& verifier, std::int64_t time) {
      return verifier.verifyStep(emptyRecord, *stepper, time);
    };
    mergeMeshVerification(total, verifyFrames(frames, system, verifyFrame));
  }

  /// Empty unless --against names a file or the stored forces.
  [[nodiscard]] std::optional<Forces> readExpectedForces(const LoadedSystem& loaded) const {
    if (isForcesFileName(request_.against)) return readMatchingForces(request_.against, loaded.system);
    if (request_.against == "stored") return getStoredForces(loaded);
    return std::nullopt;
  }

  reports::Verification makeEmptyRecord(const LoadedSystem& loaded) {
    reports::Verification record = makeVerificationRecord(loaded, getSubjectDevices());
    if (hasForceFile(request_)) {
      record.device.reset();
      record.subject = request_.file.path;
    }
    record.against =
        isDeviceName(request_.against) ? getComparisonDevices().front()->info().id : request_.against;
    record.toleranceScale = request_.toleranceFactor;
    return record;
  }

  std::span<Device* const> getSubjectDevices() {
    if (hasForceFile(request_)) return {};
    if (!subjectDevices_) subjectDevices_.emplace(request_.devices);
    return subjectDevices_->devices();
  }

  std::span<Device* const> getComparisonDevices() {
    if (!comparisonDevices_) {
      DeviceSelection selection = request_.devices;
      selection.names = request_.against;
      comparisonDevices_.emplace(selection);
    }
    return comparisonDevices_->devices();
  }

  const VerifyRequest& request_;
  std::vector<std::string>& notes_;
  std::optional<DeviceSet> subjectDevices_, comparisonDevices_;
};

bool isSystemOrForcesFile(const std::string& path) {
  const Hdf5FileKind kind = identifyHdf5File(path);
  return kind == Hdf5FileKind::System || kind == Hdf5FileKind::Forces;
}

std::vector<std::string> listForcesFiles(const VerifyRequest& request) {
  std::vector<std::string> paths;
  if (isForcesFileName(request.against)) paths.push_back(request.against);
  if (hasForceFile(request)) paths.push_back(request.file.path);
  if (request.file.subtractPath) paths.push_back(*request.file.subtractPath);
  return paths;
}

void checkForceFileUsage(const VerifyRequest& request) {
  for (const std::string& path : listForcesFiles(request)) {
    if (request.systems.size() > 1) throw InputError("a forces file belongs to one system: name one system");
    requireInputExists(path);
    if (request.frames.isAll && (path == request.against || isSystemOrForcesFile(path))) {
      throw InputError(fmt::format("{} holds one frame: name one --frame", path));
    }
  }
  if (request.file.units) std::ignore = computeForceUnitFactor(*request.file.units);
  if (!request.file.accuracy) return;
  if (request.against != "reference")
    throw InputError("--accuracy compares with the reference, and excludes --against");
  if (!request.load.terms || !request.load.terms->terms.reciprocal) {
    throw InputError("--accuracy applies to a mesh: add --terms all, or other terms with reciprocal");
  }
}

void checkVerifyUsage(const VerifyRequest& request) {
  checkForceFileUsage(request);
  SystemUsage usage = makeSystemUsage(request);
  const std::size_t frameIndex = request.frames.index.value_or(0);
  // Any other format may have frames of its own.
  if (!hasForceFile(request) || isSystemOrForcesFile(request.file.path)) usage.frame = frameIndex;
  // With a forces file, an engine runs only if it is what the file is compared with.
  if (hasForceFile(request))
    usage.usesReference = !isDeviceName(request.against) || selectsReference(request.against);
  usage.needsStoredForces = request.against == "stored";
  if (usage.needsStoredForces &&
      (request.frames.isAll || frameIndex != 0 || request.load.tiling != Tiling{})) {
    throw InputError(
        "the stored answer applies to frame 0 without tiling: use --against reference with --frame or "
        "--tile");
  }
  validateDeviceNames(request.devices.names);
  if (isDeviceName(request.against)) validateDeviceNames(request.against);
  requireAnyValidCase(request.systems, [&](const std::string& system) { checkSystemUsage(system, usage); });
}

}  // namespace

bool isForcesFileName(std::string_view against) {
  return against != "reference" && against != "stored" && !isDeviceName(against);
}

int runVerifyCommand(const VerifyRequest& request, std::string commandLine) {
  std::vector<std::string> inputs = listForcesFiles(request);
  inputs.insert(inputs.end(), request.systems.begin(), request.systems.end());
  const CommandOutputs outputs(
      {.inputs = inputs, .reports = request.outputs, .directories = {request.devices.dumpDirectory}});
  checkVerifyUsage(request);

  reports::Result result = reports::startResult(std::move(commandLine));
  outputs.beginWork(result);
  SystemVerifier verifier(request, result.notes);
  for (const std::string& system : request.systems) {
    result.verifications.push_back(
        verifyCapturingErrors(system, request, [&] { return verifier.verifySystem(system); }));
  }
  if (!hasForceFile(request) && selectsReference(request.devices.names) && request.against == "reference") {
    result.notes.emplace_back("the reference was compared with itself, which checks only the input");
  }
  result.complete = true;
  return outputs.publish(result);
}

}  // namespace pairbench
