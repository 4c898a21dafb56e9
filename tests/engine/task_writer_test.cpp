#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <span>
#include <vector>

#include "engine/pairlist/host_outer_list.h"

namespace pairbench::kernels {
namespace {

/// Full, empty and partial spans in ascending order, and the entries that they encode.
struct RandomSpans {
  std::vector<Span> spans;
  std::vector<uint> entries;

  explicit RandomSpans(std::mt19937& random) : spans(random() % 400) {
    const uint foundTenths = random() % 12;
    const uint shiftIndex = random() % NoShift;
    uint cluster = 0;
    for (Span& span : spans) {
      span = {cluster * ClusterSize << ShiftBits | shiftIndex, 0};
      for (uint offset = 0; offset < SpanClusters; ++offset, ++cluster) {
        const bool found = random() % 10 < foundTenths;
        const uint ljCode = random() % kSpanFound;
        span.found |= ((found ? kSpanFound : 0) | ljCode) << 4 * offset;
        if (found) entries.push_back((cluster * ClusterSize + ljCode) << ShiftBits | shiftIndex);
      }
    }
  }
};

TEST(TaskWriter, TasksHoldEveryEntryInOrderAndStayWithinTheirAllocation) {
  constexpr uint kTasks = 32;
  constexpr uint kQuads = 1024;
  constexpr uint kUnused = ~0U;
  std::mt19937 random(5);
  for (int iteration = 0; iteration < 300; ++iteration) {
    const RandomSpans input(random);
    ListState state{};
    std::vector<OuterTask> tasks(kTasks);
    std::vector<Quad> quads(kQuads, {{kUnused, kUnused, kUnused, kUnused}});
    TaskWriter writer{&state, tasks.data(), quads.data(), {0, kTasks, kQuads, 0}, 1};
    writer.wordsPerShift = SpanClusters + iteration % 3 * 5;
    PendingSpans pendingSpans{};
    threadAllocation = {};
    for (const Span span : input.spans) addSpan(writer, pendingSpans, span);
    writeTask(writer, pendingSpans, false);

    const std::span words(reinterpret_cast<const uint*>(quads.data()), 4 * quads.size());
    std::vector<uint> written;
    for (const OuterTask& task : std::span(tasks).first(1 + state.extraTasks)) {
      ASSERT_LE(task.entryCount, MaxTaskClusters);
      ASSERT_TRUE(task.next == 0 || task.entryCount == MaxTaskClusters);
      std::ranges::copy(words.subspan(4 * task.firstQuad, task.entryCount), std::back_inserter(written));
    }
    ASSERT_EQ(written, input.entries) << iteration;
    // Another thread's task may follow.
    const auto unallocated = words.subspan(4 * state.outerQuads);
    ASSERT_EQ(std::ranges::count(unallocated, kUnused), std::ssize(unallocated)) << iteration;
  }
}

}  // namespace
}  // namespace pairbench::kernels
