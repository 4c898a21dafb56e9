// Ends a step for the pair lists: copies their state to the step's report, and resets the per-step counters.

/// One thread calls this, after the step's prune kernels. The reset must also follow its force kernels.
/// `reports` may be null.
FUNCTION void writeReport(int reportIndex, bool resetsState, GLOBAL const Geometry* geometry,
                          GLOBAL LocalityState* localities, GLOBAL ListState* lists, GLOBAL Report* reports) {
  Report report = {{localities[0], localities[1]}, {lists[0], lists[1]}};
  UNROLLED for (int locality = 0; locality < 2; ++locality) {
    report.lists[locality].innerApproach = computeInnerApproach(geometry, localities, locality);
  }
  const float localDisplacement =
      report.lists[0].pruned ? 0 : uintAsFloat(report.localities[0].maxSincePrune);
  UNROLLED for (int locality = 0; locality < 2; ++locality) {
    LocalityState state = report.localities[locality];
    ListState list = report.lists[locality];
    if (list.pruned) {
      state.boxShiftPathAtPrune = geometry->boxShiftPath;
      state.localDisplacementAtPrune = localDisplacement;
      list.peakInnerBatches = max(list.peakInnerBatches, list.innerBatches);
      list.latestPairBatches = list.pairBatches;
    }
    report.lists[locality] = list;
    if (!resetsState) continue;
    state.maxSinceSearch = state.maxSincePrune = 0;
    list.innerBatches = list.pairBatches = list.pruned = 0;
    localities[locality] = state;
    lists[locality] = list;
  }
  if (reports) reports[reportIndex] = report;
}
