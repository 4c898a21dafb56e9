// The outer-list search on the host: one thread per i-cluster, with vector instructions over each span.
#pragma once

#include <algorithm>
#include <array>

#include "engine/pairlist/host_kernels.h"

namespace pairbench::kernels {

inline constexpr uint kSpanFound = 8;

/// Up to 8 consecutive clusters, of which a search found some.
struct Span {
  uint firstEntry;
  uint found;  // four bits per cluster: kSpanFound or 0, and its entry flags >> ShiftBits
};

[[gnu::always_inline]] inline uint getFoundBits(uint found) { return found & 0x11111111U * kSpanFound; }

[[gnu::always_inline]] inline uint getEntry(Span span, uint offset) {
  return span.firstEntry +
         ((offset * ClusterSize + (span.found >> 4 * offset & (kSpanFound - 1))) << ShiftBits);
}

/// One vector store per run of found clusters, which can write 7 words past the last entry.
[[gnu::always_inline]] inline void writeRuns(const Span* spans, int spanCount, uint* __restrict entries) {
  for (int k = 0; k < spanCount; ++k) {
    for (Span span = spans[k]; getFoundBits(span.found) != 0;) {
      const uint skipped = findLowestBit(getFoundBits(span.found)) / 4;
      span.firstEntry += skipped * ClusterSize << ShiftBits;
      span.found >>= 4 * skipped;
#pragma GCC unroll 1  // GCC vectorises only a loop that it has not unrolled
      for (int offset = 0; offset < SpanClusters; ++offset) entries[offset] = getEntry(span, offset);
      const uint missing = getFoundBits(~span.found);
      entries += findLowestBit(missing) / 4;
      span.found &= 0U - missing;
    }
  }
}

/// The entries of the current task.
struct PendingSpans {
  std::array<Span, MaxTaskClusters> spans;  // each has at least one entry
  int count = 0;
};

[[gnu::always_inline]] inline void writeTask(TaskWriter& writer, PendingSpans& pending, bool hasNextTask) {
  const OuterTask task = allocateTask(&writer, hasNextTask);
  if (task.entryCount > 0)
    writeRuns(pending.spans.data(), pending.count, reinterpret_cast<uint*>(writer.quads + task.firstQuad));
  storeTask(&writer, task);
  beginNextTask(&writer, task.next);
  pending.count = 0;
}

[[gnu::always_inline]] inline void addSpan(TaskWriter& writer, PendingSpans& pending, Span span) {
  while (getFoundBits(span.found) != 0) {
    if (writer.task.entryCount == MaxTaskClusters) writeTask(writer, pending, true);
    Span fitting = span;
    while (writer.task.entryCount + countBits(getFoundBits(fitting.found)) > MaxTaskClusters)
      fitting.found ^= std::bit_floor(getFoundBits(fitting.found));
    pending.spans[pending.count++] = fitting;
    countEntries(&writer, countBits(getFoundBits(fitting.found)), span.firstEntry & ShiftMask);
    span.found ^= getFoundBits(fitting.found);
  }
}

/// Tests the first `count` clusters of a span. Reads all its bounds, even past the last cluster.
[[gnu::always_inline]] inline uint testSpan(const Grid& grid, const float* __restrict bounds,
                                            const Query& query, uint first, uint count) {
  uint found = 0;
#pragma GCC unroll 1
  for (int k = 0; k < SpanClusters; ++k) {
    const Bounds jBounds = loadBounds(&grid, 0, bounds + k, first);
    found |= ((isWithinRadius(&query, jBounds) ? kSpanFound : 0) | getEntryFlags(jBounds) >> ShiftBits)
             << 4 * k;
  }
  return count < SpanClusters ? found & ((1U << 4 * count) - 1) : found;
}

/// The first j-cluster that an i-cluster may list under one shift, in the order of columns and then clusters.
struct SearchStart {
  int x = -1, y = 0;
  uint cluster = 0;
};

/// The local list assigns a pair to the cluster whose column comes first, with the shift rounded to whole
/// columns; then to the odd shift index; then to the lower cluster index.
[[gnu::always_inline]] inline SearchStart findLocalStart(const Grid& grid, const IClusterSearch& search,
                                                         Shift shift, int shiftIndex) {
  const uint shiftedStart = shiftIndex % 2 == 1 ? 0 : ~0U;
  return {getCellIndex(&grid, 0, search.bounds.low.x) - static_cast<int>(rint(shift.x * grid.cellsPerNm[0])),
          getCellIndex(&grid, 1, search.bounds.low.y) - static_cast<int>(rint(shift.y * grid.cellsPerNm[1])),
          shiftIndex == 0 ? search.cluster : shiftedStart};
}

[[gnu::always_inline]] inline void searchShift(const Grid& grid, const uint* __restrict cells,
                                               const float* __restrict bounds, const Query& query,
                                               SearchStart start, int shiftIndex, TaskWriter& writer,
                                               PendingSpans& spans) {
  const ColumnRange columns = findColumnRange(&grid, &query);
  for (int x = std::max(columns.lowX, start.x); x <= columns.highX; ++x) {
    for (int y = x == start.x ? std::max(columns.lowY, start.y) : columns.lowY; y <= columns.highY; ++y) {
      ClusterRange range = findCandidateRange(&grid, cells, &query, x, y);
      if (x == start.x && y == start.y) range.first = std::max(range.first, start.cluster);
      for (uint first = range.first; first < range.end; first += SpanClusters) {
        addSpan(writer, spans,
                {first * ClusterSize << ShiftBits | shiftIndex,
                 testSpan(grid, bounds, query, first, range.end - first)});
      }
    }
  }
}

inline bool isNearCellFace(const Grid& grid, const Bounds& box, float radius) {
  return std::min({fmin(box.low.x, -box.high.x) - grid.low[0], fmin(box.low.y, -box.high.y) - grid.low[1],
                   fmin(box.low.z, -box.high.z) - grid.low[2]}) <= radius;
}

inline int getAtomOrZero(const SortedAtom& record) { return std::max(record.atom, 0); }

/// One item per i-cluster.
[[gnu::always_inline]] inline void listClusterPairs(
    int item, const Grid grid, const ListShape shape, const Geometry* __restrict geometry,
    const LocalityState* __restrict localities, const uint* __restrict cells, const float* __restrict bounds,
    const SortedAtom* __restrict xAtSearch, const uint* __restrict exclusionStart,
    ListState* __restrict lists, OuterTask* __restrict tasks, Quad* __restrict quads) {
  const uint index = item;
  const uint firstTasks = localities[shape.locality].clusterCount;
  if (index >= firstTasks) return;
  if (index == 0) lists[shape.locality].firstTasks = firstTasks;
  const IClusterSearch search = loadICluster(&grid, shape, bounds, index);

  uint exclusionCount = 0;
  const SortedAtom* iAtoms = xAtSearch + search.cluster * ClusterSize;
  for (int i = 0; i < ClusterSize; ++i) {
    if (const int atom = iAtoms[i].atom; atom >= 0)
      exclusionCount += exclusionStart[atom + 1] - exclusionStart[atom];
    if (index + 1 < firstTasks) __builtin_prefetch(exclusionStart + getAtomOrZero(iAtoms[ClusterSize + i]));
  }
  // The minimum covers the overshoot of writeRuns().
  TaskWriter writer{lists + shape.locality,
                    tasks,
                    quads,
                    shape,
                    firstTasks,
                    findTaskIndex(&grid, static_cast<int>(shape.locality), cells, search),
                    std::max<uint>(exclusionCount, SpanClusters),
                    makeEmptyTask(search.cluster, search.bounds.ljCode)};
  PendingSpans spans;
  const int shiftCount = isNearCellFace(grid, search.bounds, geometry->rlistOuter) ? geometry->shiftCount : 1;
  for (int shiftIndex = 0; shiftIndex < shiftCount; ++shiftIndex) {
    if (!isShiftInRange(&grid, geometry, search.bounds, shiftIndex)) continue;
    const SearchStart start = shape.locality == 0
                                  ? findLocalStart(grid, search, geometry->shifts[shiftIndex], shiftIndex)
                                  : SearchStart{};
    searchShift(grid, cells, bounds, makeQuery(geometry, search.bounds, shiftIndex), start, shiftIndex,
                writer, spans);
  }
  writeTask(writer, spans, false);
}

/// One item per i-atom of each task. One thread must run all items of a task.
[[gnu::always_inline]] inline void listExclusions(
    int item, const Grid grid, const ListShape shape, const SortedAtom* __restrict xAtSearch,
    const int* __restrict atomSlots, const uint* __restrict exclusionStart, const int* __restrict excluded,
    const ListState* __restrict lists, OuterTask* tasks, Quad* quads) {
  const uint index = item / ClusterSize;
  if (index >= getTaskCount(lists + shape.locality, shape)) return;
  OuterTask* task = tasks + index;
  const uint i = item % ClusterSize;
  const int atom = xAtSearch[task->cluster * ClusterSize + i].atom;
  if (atom < 0) return;
  auto* words = reinterpret_cast<uint*>(quads + task->firstQuad);
  if (index + 2 < lists[shape.locality].firstTasks) {
    // A cluster's atoms are scattered in the caller's order, so each would miss the cache.
    const int laterAtom = getAtomOrZero(xAtSearch[task[2].cluster * ClusterSize + i]);
    __builtin_prefetch(excluded +
                       exclusionStart[getAtomOrZero(xAtSearch[task[1].cluster * ClusterSize + i])]);
    __builtin_prefetch(exclusionStart + laterAtom);
    __builtin_prefetch(atomSlots + laterAtom);
    __builtin_prefetch(quads + task[1].firstQuad + task[1].entryCount * i / (4 * ClusterSize));
  }
  const uint count = task->entryCount;
  const uint end = exclusionStart[atom + 1];
  for (uint k = exclusionStart[atom]; k < end; ++k) {
    const int slot = findPartnerSlot(&grid, shape, atomSlots, excluded[k]);
    for (uint word = 0; word < 2 && slot >= 0; ++word) {
      for (uint shiftBits = task->shiftBits[word]; shiftBits != 0; shiftBits &= shiftBits - 1) {
        // Stored unconditionally, because a branch would be unpredictable.
        const uint pair = findExclusionWord(words, count, i, slot, 32 * word + findLowestBit(shiftBits));
        words[count + task->exclusionCount] = pair;
        task->exclusionCount += pair != NoExclusion;
      }
    }
  }
}

}  // namespace pairbench::kernels
