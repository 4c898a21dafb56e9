// Reference forces and verdicts.
#include <algorithm>
#include <cmath>
#include <deque>
#include <memory>

#include "capi/arguments.h"
#include "capi/status.h"
#include "capi/system.h"
#include "reference/external_forces.h"

using namespace pairbench;
using namespace pairbench::capi;

namespace {

/// Owns the memory that its base points to.
class OwnedVerdict : public pairbench_verdict {
 public:
  explicit OwnedVerdict(const reference::ExternalVerdict& verdict) : pairbench_verdict{} {
    for (std::size_t quantity = 0; quantity < verdict.checks.size(); ++quantity) {
      addCheck(reference::kQuantityNames[quantity], verdict.checks[quantity]);
    }
    addCheck("accuracy", verdict.accuracy);
    for (const reference::AtomError& source : verdict.worstAtoms) {
      pairbench_atom_error atom{.atom = source.atom,
                                .passed = !source.failed,
                                .error = source.error,
                                .tolerance = source.tolerance,
                                .diagnosis = storeText(reference::formatAtomDiagnosis(source))};
      std::ranges::copy(source.force, atom.force);
      std::ranges::copy(source.expected, atom.expected);
      atoms_.push_back(atom);
    }
    static_cast<pairbench_verdict&>(*this) = {verdict.passed,
                                              storeText(verdict.reason),
                                              verdict.relativeRmsError,
                                              checks_.size(),
                                              checks_.data(),
                                              atoms_.size(),
                                              atoms_.data()};
  }

 private:
  void addCheck(std::string_view name, const reference::Check& check) {
    if (check.outcome == reference::Outcome::NotChecked) return;
    checks_.push_back({storeText(name), check.outcome == reference::Outcome::Passed, check.error,
                       check.tolerance, storeText(check.detail)});
  }
  const char* storeText(std::string_view text) { return texts_.emplace_back(text).c_str(); }

  std::deque<std::string> texts_;
  std::vector<pairbench_check> checks_;
  std::vector<pairbench_atom_error> atoms_;
};

/// `arguments` is a pairbench_step or a pairbench_comparison.
template <class Arguments>
Frame selectFrame(const LoadedSystem& loaded, const Arguments& arguments) {
  Frame frame = loaded.frame(0);
  if (arguments.box != nullptr) {
    frame.box = reduceBoxArgument(readMatrix(arguments.box), loaded.system.interactions.range());
  }
  if (arguments.positions == nullptr) return frame;
  return readFrame(frame.box, arguments.positions, arguments.position_layout, loaded.system.atomCount());
}

void requireFinite(const char* name, const double* values, int count) {
  if (values == nullptr ||
      std::all_of(values, values + count, [](double value) { return std::isfinite(value); }))
    return;
  throw InputError(fmt::format("{} is not finite", name));
}

Forces readForces(const pairbench_comparison& comparison, std::size_t atomCount) {
  requireFinite("energy_coulomb", comparison.energy_coulomb, 1);
  requireFinite("energy_vdw", comparison.energy_vdw, 1);
  requireFinite("virial", comparison.virial, 9);
  Forces forces{.force = readHostVectors("forces", comparison.forces, comparison.force_layout, atomCount)};
  if (comparison.energy_coulomb != nullptr) forces.energyCoulomb = *comparison.energy_coulomb;
  if (comparison.energy_vdw != nullptr) forces.energyVdw = *comparison.energy_vdw;
  if (comparison.virial != nullptr) forces.virial = readMatrix(comparison.virial);
  return forces;
}

}  // namespace

pairbench_status pairbench_compute_reference(const pairbench_system* system, const char* terms,
                                             const pairbench_step* step) {
  return runGuarded([&] {
    const LoadedSystem loaded = requirePointer(system, "system")->selectTerms(terms);
    const Frame frame = selectFrame(loaded, *requirePointer(step, "step"));
    const VectorLayout layout =
        convertHostLayout("forces", step->forces, step->force_layout, frame.positions.size());
    const reference::ReferenceResult result = reference::compute(loaded.system, frame);
    if (result.coincident) {
      throw InputError("positions: " + reference::judge(loaded.system, frame, result, {}).reason);
    }
    const Forces& forces = result.forces;
    scatterVectors(forces.force, step->forces, layout,
                   step->accumulate != 0 ? WriteMode::Accumulate : WriteMode::Overwrite);
    if (step->energies == nullptr) return;
    *step->energies = {forces.energyCoulomb.value(), forces.energyVdw.value()};
    writeMatrix(forces.virial.value(), step->energies->virial);
  });
}

pairbench_status pairbench_verify_forces(const pairbench_system* system,
                                         const pairbench_comparison* comparison,
                                         pairbench_verdict** verdict) {
  return createHandle(verdict, "verdict", [&] {
    requirePointer(comparison, "comparison");
    const LoadedSystem loaded = requirePointer(system, "system")->selectTerms(comparison->terms);
    const Forces forces = readForces(*comparison, loaded.system.atomCount());
    reference::ExternalOptions options{.toleranceFactor = convertNonzero(comparison->tolerance).value_or(1),
                                       .accuracy = convertNonzero(comparison->accuracy)};
    options.getAtomLabel = [&loaded](std::size_t atom) { return formatAtomLabel(loaded.labels, atom); };
    return std::make_unique<OwnedVerdict>(
        reference::judgeExternalForces(loaded.system, selectFrame(loaded, *comparison), forces, options));
  });
}

void pairbench_destroy_verdict(pairbench_verdict* verdict) { delete static_cast<OwnedVerdict*>(verdict); }
