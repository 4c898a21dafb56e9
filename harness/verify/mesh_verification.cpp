#include "harness/verify/mesh_verification.h"

#include <fmt/format.h>

#include <utility>

#include "engine/model/validate.h"
#include "harness/common/errors.h"
#include "reference/ewald.h"
#include "reports/analysis/verdict.h"

namespace pairbench {
namespace {

/// The inverse of tileSystem(), without the 1-4 pairs.
System extractUnitCell(const LoadedSystem& loaded) {
  const System& tiled = loaded.system;
  const auto atomCount = static_cast<std::int32_t>(tiled.atomCount() / loaded.tiling.copyCount());
  System cell{.interactions = tiled.interactions};
  cell.interactions.terms = {};
  cell.charges.assign(tiled.charges.begin(), tiled.charges.begin() + atomCount);
  cell.species.assign(tiled.species.begin(), tiled.species.begin() + atomCount);
  for (const auto& [i, j] : tiled.exclusions) {
    if (i < atomCount) cell.exclusions.push_back({i, j % atomCount});
  }
  return cell;
}

}  // namespace

void mergeMeshVerification(reports::Verification& total, reports::Verification mesh) {
  if (reports::evaluateVerdict(total).passed && !reports::evaluateVerdict(mesh).passed) {
    total.worstAtoms = std::move(mesh.worstAtoms);
  }
  total.meshRelativeRmsError = mesh.relativeRmsError;
  for (reports::Check& check : mesh.checks) {
    check.name.insert(0, "mesh_");
    if (mesh.frame != total.frame) check.detail += fmt::format(" (frame {})", mesh.frame.value_or(0));
    total.checks.push_back(std::move(check));
  }
}

double computeRelativeDiscretizationError(const LoadedSystem& loaded, std::size_t frameIndex) {
  const Frame frame = loaded.frame(frameIndex);
  const Frame& cellFrame = loaded.cell.frames[frameIndex];
  // A tiled system has the converged forces of its unit cell, which are far cheaper to compute. The cell
  // alone may be too small for the cut-off.
  const bool isCellValid =
      !captureError([&] { validate(cellFrame.box, loaded.system.interactions.range()); });
  const Forces converged = isCellValid ? reference::computeEwaldSum(extractUnitCell(loaded), cellFrame)
                                       : reference::computeEwaldSum(loaded.system, frame);
  return reference::computeDiscretizationError(loaded.system, frame, converged.force).getRelativeError();
}

void addDiscretizationError(reports::Verification& record, std::vector<std::string>& notes,
                            const std::function<double()>& compute) {
  if (const auto error = captureError([&] { record.discretizationError = compute(); })) {
    notes.push_back(fmt::format("{}: no discretisation error: {}", record.system.name, error->message));
  }
}

}  // namespace pairbench
