#include "harness/verify/file_verification.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/model/box_geometry.h"
#include "harness/verify/frame_verifier.h"
#include "harness/verify/mesh_verification.h"
#include "reference/ewald.h"
#include "reports/analysis/verdict.h"

namespace pairbench {
namespace {

/// Whether many excluded pairs that are bonded in `systemFrame` are far apart in `fileFrame`.
bool areMoleculesBroken(const System& system, const Frame& systemFrame, const Frame& fileFrame) {
  const auto computeDistance = [](const Frame& frame, const AtomPair& pair) {
    const Vec3f& from = frame.positions[pair[0]];
    const Vec3f& to = frame.positions[pair[1]];
    const auto [x, y, z] = computeSeparation(frame.box, from, to, findNearestImage(frame.box, from, to));
    return std::hypot(x, y, z);
  };
  constexpr double kMinElongation = 0.4;  // nm
  const auto brokenCount = std::ranges::count_if(system.exclusions, [&](const AtomPair& pair) {
    return computeDistance(fileFrame, pair) > computeDistance(systemFrame, pair) + kMinElongation;
  });
  return 10 * brokenCount > std::ssize(system.exclusions);
}

class FileVerifier {
 public:
  FileVerifier(const LoadedSystem& loaded, const ForceFileRequest& request, ForceFormat format)
      : loaded_(loaded), options_{.accuracy = request.accuracy, .virtualSites = request.virtualSites} {
    options_.getAtomLabel = makeAtomLabeler(loaded.labels);
    // GROMACS and AMBER write their forces after spreading.
    if (request.virtualSites == reference::VirtualSiteForces::Auto &&
        (format == ForceFormat::Trr || format == ForceFormat::AmberNetcdf)) {
      options_.virtualSites = reference::VirtualSiteForces::Spread;
    }
  }

  [[nodiscard]] reports::Verification verifyFrame(reports::Verification record, const FileFrame& file,
                                                  const Forces* expected, bool findsCause) const {
    const System& system = loaded_.system;
    reference::ExternalOptions options = options_;
    options.toleranceFactor = record.toleranceScale;
    options.forceRounding = file.values.forceRounding;
    options.positionRounding = file.values.positionRounding;
    options.expected = expected;
    options.findsCause = findsCause;
    reference::ExternalVerdict verdict =
        reference::judgeExternalForces(system, file.frame, file.values.forces, options);
    if (!verdict.passed && findsCause && !verdict.likelyCause && file.hasOwnPositions) {
      if (const auto cause = findPositionCause(file, options)) {
        verdict[reference::Quantity::Force].detail += fmt::format(". Likely cause: {}", *cause);
      }
    }

    record.frame = file.index;
    addVerdict(record, verdict, system.interactions.terms, options.getAtomLabel);
    if (verdict.coincident) return record;
    if (options.accuracy) {
      const reference::Check& check = verdict.accuracy;
      record.checks.push_back(
          {"accuracy",
           check.outcome == reference::Outcome::Passed ? reports::Outcome::Passed : reports::Outcome::Failed,
           check.detail, check.error, check.tolerance});
    }
    if (!system.virtualSites.empty()) {
      record.checks.push_back(
          {"virtual_sites", reports::Outcome::Passed,
           fmt::format("the forces on {} sites are expected {}", system.virtualSites.size(),
                       verdict.areVirtualSitesSpread ? "on their parents" : "on the sites")});
    }
    return record;
  }

 private:
  /// Tests whether the file's own positions are what is wrong, by comparison with the system's.
  [[nodiscard]] std::optional<std::string_view> findPositionCause(const FileFrame& file,
                                                                  reference::ExternalOptions options) const {
    const Frame systemFrame = loaded_.frame(std::min(file.index, loaded_.frameCount() - 1));
    if (areMoleculesBroken(loaded_.system, systemFrame, file.frame)) {
      return "the atom order differs, as bonded atoms are far apart in the file's positions";
    }
    options.findsCause = false;
    if (reference::judgeExternalForces(loaded_.system, systemFrame, file.values.forces, options).passed) {
      return "the forces belong to the system's positions, not to those in the file. AMBER writes the "
             "positions "
             "one step after the forces: run one step with dt = 0";
    }
    return std::nullopt;
  }

  const LoadedSystem& loaded_;
  reference::ExternalOptions options_;
};

/// `ownFrame` is the frame of `record`, if that is not one of the system's.
void addMeshResults(reports::Verification& record, const LoadedSystem& loaded,
                    const std::optional<Frame>& ownFrame, std::vector<std::string>& notes) {
  if (loaded.system.interactions.terms == kMeshTerms) {
    record.meshRelativeRmsError = record.relativeRmsError;
  } else {
    record.checks.push_back({"mesh_forces", reports::Outcome::NotChecked,
                             "the file holds only the sum: verify its mesh force with --terms reciprocal"});
  }
  addDiscretizationError(record, notes, [&] {
    return ownFrame ? reference::computeDiscretizationError(loaded.system, *ownFrame).getRelativeError()
                    : computeRelativeDiscretizationError(loaded, record.frame.value_or(0));
  });
}

}  // namespace

reports::Verification verifyForceFile(const LoadedSystem& loaded, const ForceFileRequest& request,
                                      const FrameSelection& selection,
                                      const reports::Verification& emptyRecord,
                                      const ExpectedForceSource& getExpected,
                                      std::vector<std::string>& notes) {
  FileFrameReader reader(loaded, request, selection);
  const FileVerifier verifier(loaded, request, reader.getFormat());
  reports::Verification worst;
  std::optional<Frame> worstOwnFrame;
  std::size_t frameCount = 0;
  std::size_t failedCount = 0;
  while (std::optional<FileFrame> file = reader.readSelectedFrame()) {
    const std::optional<Forces> expected =
        getExpected ? std::optional(getExpected(file->frame)) : std::nullopt;
    reports::Verification record =
        verifier.verifyFrame(emptyRecord, *file, expected ? &*expected : nullptr, failedCount == 0);
    ++frameCount;
    if (!reports::evaluateVerdict(record).passed) ++failedCount;
    keepWorstVerification(worst, std::move(record));
    if (file->hasOwnPositions && worst.frame == file->index) worstOwnFrame = std::move(file->frame);
  }
  // Without a relativeRmsError, atoms coincide and there is no reference force.
  if (loaded.system.interactions.hasMesh() && worst.relativeRmsError && !request.accuracy) {
    addMeshResults(worst, loaded, worstOwnFrame, notes);
  }
  if (selection.isAll || frameCount > 1) worst.checks.push_back(makeFrameCountCheck(frameCount, failedCount));
  return worst;
}

}  // namespace pairbench
