#include "harness/stepper/configuration.h"

#include <fmt/format.h>

#include <tuple>

#include "engine/model/errors.h"

namespace pairbench {

void validateConfiguration(const Configuration& configuration, const Interactions& interactions,
                           bool usesReference, int rankCount) {
  const int domainCount = configuration.domains;
  if (domainCount < 1 || domainCount > kMaxDomains) {
    throw InputError(fmt::format("{} domains: there can be 1 to {}", domainCount, kMaxDomains));
  }
  if (rankCount > 1 && usesReference) throw InputError("the reference runs in one process: leave out mpirun");
  if (rankCount > 1 && rankCount != domainCount) {
    throw InputError(
        fmt::format("{} domains on {} ranks: each rank takes one domain", domainCount, rankCount));
  }
  if (usesReference) return;
  std::ignore = ListSchedule(interactions.range(), configuration.lists);
  if (interactions.terms.reciprocal) {
    if (interactions.coulomb == CoulombKind::Ewald) validate(interactions.pmeGrids.coulomb);
    if (interactions.vdw == VdwKind::Ewald) validate(interactions.pmeGrids.dispersion);
  }
}

}  // namespace pairbench
