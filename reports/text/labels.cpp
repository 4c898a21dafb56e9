#include "reports/text/labels.h"

#include <algorithm>
#include <map>
#include <set>

#include "reports/record/format.h"
#include "reports/record/keys.h"

namespace pairbench::reports {

LabelParts splitLabel(const std::string& label) {
  LabelParts parts;
  for (std::size_t start = 0, end = 0; end != std::string::npos; start = end + 2) {
    end = label.find(", ", start);
    parts.push_back(label.substr(start, end - start));
  }
  return parts;
}

DistinctLabels makeDistinctLabels(std::span<const LabelParts> items) {
  std::map<std::string, std::size_t> itemCounts;
  for (const LabelParts& parts : items) {
    for (const std::string& part : std::set<std::string>(parts.begin(), parts.end())) ++itemCounts[part];
  }
  DistinctLabels distinct;
  for (const LabelParts& parts : items) {
    std::string& label = distinct.labels.emplace_back();
    for (const std::string& part : parts) {
      if (&part == parts.data() || itemCounts[part] < items.size()) {
        appendItem(label, part);
      } else if (&parts == items.data()) {
        appendItem(distinct.common, part);
      }
    }
  }
  return distinct;
}

DistinctLabels makeScalingLabels(std::span<const ScalingSeries> allSeries, ScalingKind kind) {
  std::vector<LabelParts> items;
  for (const ScalingSeries& series : allSeries) {
    const Run& run = *series.back().run;
    Configuration configuration = run.configuration;
    LabelParts& parts = items.emplace_back(LabelParts{formatLabel(configuration.system)});
    if (kind == ScalingKind::Weak) {
      parts = {configuration.system.name + ", " + formatCount(run.atoms / configuration.domains, "atom") +
               " per domain"};
      configuration.system.pmeOrder = configuration.system.ljPmeOrder =
          std::nullopt;  // hides the grids, which vary
    }
    if (!configuration.devices.empty()) parts.push_back(makeModelKey(configuration.devices.front()));
    if (!run.version.empty()) parts.push_back("version " + run.version);
    const int deviceCount = series.back().deviceCount;
    parts.push_back(deviceCount == configuration.domains ? "one device per domain"
                                                         : formatCount(deviceCount, "shared device"));
    if (configuration.ranks > 1) parts.emplace_back("MPI ranks");
    const LabelParts settings = splitLabel(formatSettings(configuration));
    parts.insert(parts.end(), settings.begin() + 1, settings.end());  // the first is the number of domains
  }
  return makeDistinctLabels(items);
}

std::string formatModelLabel(const ModelResult& entry, std::span<const ModelResult> workload) {
  const bool hasOneVersion =
      std::ranges::count(workload, entry.version, &ModelResult::version) == std::ssize(workload);
  return hasOneVersion ? entry.model : entry.model + ", version " + entry.version;
}

}  // namespace pairbench::reports
