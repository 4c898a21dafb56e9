// The tables of a fleet's nodes and devices.
#include "reports/record/format.h"
#include "reports/text/tables.h"

namespace pairbench::reports {

Section makeNodesSection(std::span<const NodeVerdict> nodes, std::size_t maxWarningCount) {
  Section section{.title = formatNodeCounts(nodes),
                  .columns = {{"Outcome", ColumnKind::Outcome}, {"Host"}, {"First cause"}}};
  std::size_t warningCount = 0;
  for (const Outcome outcome : {Outcome::Failed, Outcome::Warning}) {
    for (const NodeVerdict& node : nodes) {
      if (node.outcome == outcome && (outcome == Outcome::Failed || ++warningCount <= maxWarningCount))
        section.rows.push_back({formatOutcome(outcome), node.host, node.cause});
    }
  }
  if (warningCount > maxWarningCount) {
    section.notes.push_back(
        formatCount(static_cast<std::int64_t>(warningCount - maxWarningCount), "more node") +
        " passed with a warning; --verbose lists all");
  }
  return section;
}

Section makeDeviceGroupsSection(std::span<const DeviceGroup> groups) {
  using enum ColumnKind;
  Section section{
      .columns = {
          {"Devices", Number}, {"Nodes", Number}, {"Model"}, {"Driver"}, {"VBIOS"}, {"Power limit", Number}}};
  for (const DeviceGroup& group : groups) {
    section.rows.push_back({formatInteger(group.deviceCount), formatInteger(group.hostCount), group.model,
                            group.driver, group.vbios, group.powerLimit});
  }
  return section;
}

}  // namespace pairbench::reports
