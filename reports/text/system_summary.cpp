#include "reports/text/system_summary.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

namespace pairbench::reports {
namespace {

constexpr double kOverlapDistanceNm = 0.05;  // a third of the H-O distance in a hydrogen bond

std::string formatBox(const Box& box) {
  if (box[1][0] == 0 && box[2][0] == 0 && box[2][1] == 0) {
    return fmt::format("{:g} x {:g} x {:g} nm", box[0][0], box[1][1], box[2][2]);
  }
  return fmt::format("a ({:g}), b ({:g}), c ({:g}) nm", fmt::join(box[0], ", "), fmt::join(box[1], ", "),
                     fmt::join(box[2], ", "));
}

std::string formatContact(const ClosestContact& contact) {
  return fmt::format(
      "{:.4g} nm, atoms {} and {}{}", contact.distanceNm, contact.atoms[0], contact.atoms[1],
      contact.distanceNm < kOverlapDistanceNm ? " (an overlap: is an exclusion missing?)" : "");
}

}  // namespace

std::string toText(const SystemSummary& summary) {
  std::string text;
  const auto addLine = [&text](std::string_view label, const auto& value) {
    text += fmt::format("{:<17}{}\n", label, value);
  };
  const SystemRecord& system = summary.system;
  const bool isTiled = system.tile != std::array{1, 1, 1};
  const auto& times = summary.timeRangePs;
  addLine("System", system.name);
  addLine("Checksum", system.checksum);
  addLine("Atoms", std::to_string(summary.atomCount) +
                       (isTiled ? fmt::format(" (tiled {})", fmt::join(system.tile, "x")) : ""));
  addLine("Types", summary.typeCount);
  addLine("Net charge", fmt::format("{:.4f} e", std::abs(summary.netCharge) < 5e-5 ? 0 : summary.netCharge));
  addLine("Exclusions", fmt::format("{} pairs", summary.exclusionCount));
  addLine("1-4 pairs",
          summary.oneFourPairCount ? std::to_string(*summary.oneFourPairCount) : "not in the file");
  addLine("Physics", system.physics);
  addLine("Box", formatBox(summary.box));
  addLine("Density", fmt::format("{:.4g} atoms/nm^3", summary.density));
  addLine("Closest contact", summary.contact ? formatContact(*summary.contact) : "none");
  addLine("Frames", std::to_string(summary.frameCount) +
                        (times ? fmt::format(", from {:g} to {:g} ps", times->front(), times->back()) : ""));
  addLine("Stored answer",
          summary.storedForcesSource ? fmt::format("{:?}", *summary.storedForcesSource) : "none");
  addLine("Device memory",
          fmt::format("about {:.0f} MB", std::ceil(static_cast<double>(summary.deviceBytes) / 1e6)));
  for (const std::string& note : summary.notes) addLine("Note", note);
  return text;
}

}  // namespace pairbench::reports
