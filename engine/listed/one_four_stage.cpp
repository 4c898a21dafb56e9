#include "engine/listed/one_four_stage.h"

#include <cmath>

#include "engine/model/pair_table.h"

namespace pairbench {
namespace embedded {
std::string_view getOneFourSource();
}  // namespace embedded

OneFourStage::OneFourStage(Device& device, double chargeScale, double lengthScale)
    : ListedPairStage(device, "one-four", embedded::getOneFourSource()),
      chargeScale_(chargeScale),
      lengthScale_(lengthScale) {}

bool OneFourStage::setAtoms(const AtomSet& atoms, const TimedStream& stream) {
  const double coulombScale = chargeScale_ * chargeScale_;
  const double sixthPower = std::pow(lengthScale_, 6);
  auto table = buildPairTable<Entry>(
      atoms.size(), std::span(atoms.oneFourPairs),
      [&](const OneFourPair& pair) {
        const bool interacts = coulombScale * pair.chargeProduct != 0 || pair.c6 != 0 || pair.c12 != 0;
        return interacts ? pair.atoms : AtomPair{};
      },
      [&](const OneFourPair& pair, std::int32_t partner) {
        return Entry{partner, static_cast<float>(coulombScale * pair.chargeProduct),
                     static_cast<float>(sixthPower * pair.c6),
                     static_cast<float>(sixthPower * sixthPower * pair.c12)};
      });
  if (table.entries.empty()) return false;
  allocateOutput(atoms.size());
  start_.reserve(device(), table.start.size(), Placement::Device, 0);
  entries_.reserve(device(), table.entries.size(), Placement::Device, 0);
  stream.upload(Phase::AtomDataH2d,
                {Slice{start_.slice(0, table.start.size()).region, table.start.data()},
                 Slice{entries_.slice(0, table.entries.size()).region, table.entries.data()}});
  stream.stream().synchronize();
  return true;
}

ForceSource OneFourStage::enqueue(const StepPlan& plan, const AtomDataView& atoms,
                                  const TimedStream& stream) {
  return {enqueueKernel(Phase::OneFour, plan, atoms, stream, static_cast<float>(lengthScale_),
                        reads(start_.all()), reads(entries_.all()))};
}

}  // namespace pairbench
