#include "harness/verify/system_record.h"

#include "datasets/model/term_names.h"

namespace pairbench {

reports::SystemRecord makeSystemRecord(const LoadedSystem& loaded) {
  const Interactions& interactions = loaded.system.interactions;
  reports::SystemRecord record{loaded.name, loaded.checksum, loaded.tiling.counts, describe(interactions)};
  record.terms = formatTerms(interactions.terms);
  record.cutoffNm = interactions.range();
  if (interactions.terms.reciprocal && interactions.coulomb == CoulombKind::Ewald) {
    record.pmeGrid = formatGridSize(interactions.pmeGrids.coulomb.size);
    record.pmeOrder = interactions.pmeGrids.coulomb.order;
  }
  if (interactions.terms.reciprocal && interactions.vdw == VdwKind::Ewald) {
    record.ljPmeGrid = formatGridSize(interactions.pmeGrids.dispersion.size);
    record.ljPmeOrder = interactions.pmeGrids.dispersion.order;
  }
  return record;
}

}  // namespace pairbench
