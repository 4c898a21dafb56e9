#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <map>

#include "reports/io/fields.h"
#include "reports/io/json.h"
#include "reports/io/output_formats.h"

namespace pairbench::reports {

// Each run is a process, and each stream of each domain a thread.
std::string toTrace(const Result& result) {
  std::vector<std::string> events;
  std::size_t lastId = 0;  // Perfetto merges threads with equal IDs, even across processes
  for (const Run& run : result.runs) {
    const std::size_t processId = ++lastId;
    const auto addNameEvent = [&](const char* scope, std::size_t threadId, const std::string& text) {
      events.push_back(fmt::format(R"({{"ph":"M","name":"{}_name","pid":{},"tid":{},"args":{{"name":{}}}}})",
                                   scope, processId, threadId, quoteJsonString(text)));
    };
    addNameEvent("process", processId,
                 formatLabel(run.configuration) + " on " + formatDevices(run.configuration));

    std::map<std::pair<int, std::string>, std::size_t> threadIds;
    double origin = INFINITY;
    for (const Span& span : run.timeline) {
      threadIds.try_emplace({span.domain, span.stream});
      origin = std::fmin(origin, span.startUs);
    }
    for (auto& [stream, threadId] : threadIds) {
      threadId = ++lastId;
      addNameEvent("thread", threadId, fmt::format("domain {} {}", stream.first, stream.second));
    }
    for (const Span& span : run.timeline) {
      if (!std::isfinite(span.startUs - origin + span.durationUs)) continue;
      events.push_back(fmt::format(
          R"({{"ph":"X","name":{},"cat":"{}","pid":{},"tid":{},"ts":{:.3f},"dur":{:.3f},"args":{{"step":{},"bytes":{}}}}})",
          quoteJsonString(span.name), getEnumName(span.activity), processId,
          threadIds.at({span.domain, span.stream}), span.startUs - origin, span.durationUs, span.step,
          span.bytes));
    }
  }
  return fmt::format("{{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n{}\n]}}\n", fmt::join(events, ",\n"));
}

}  // namespace pairbench::reports
