#include "reference/reference.h"

#include "reference/coordinate_rounding.h"
#include "reference/listed_pairs.h"
#include "reference/pme.h"
#include "reference/result_builder.h"
#include "reference/short_range.h"

namespace pairbench::reference {

ReferenceResult compute(const System& system, const Frame& frame, Threads threads, double positionRounding) {
  ReferenceResult result = validateAndMakeZeroResult(system, frame);
  const Interactions& interactions = system.interactions;
  const CoordinateRounding rounding(frame, interactions.range(), positionRounding);
  if (interactions.terms.shortRange) addShortRangePairs(system, frame, rounding, threads, result);
  if (interactions.terms.oneFour && !result.coincident) addOneFourPairs(system, frame, rounding, result);
  if (result.coincident) return {.coincident = result.coincident};
  if (interactions.terms.reciprocal) {
    for (const EwaldKernel& kernel : makeEwaldKernels(system)) {
      const PmeGrids& grids = interactions.pmeGrids;
      addPmeMesh(kernel, kernel.isCoulomb() ? grids.coulomb : grids.dispersion, frame, threads, result);
      kernel.addNetChargeTerm(frame.box, result);
    }
    addDistantExclusions(system, frame, rounding, result);
  }
  return result;
}

}  // namespace pairbench::reference
