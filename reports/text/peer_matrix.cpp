#include "reports/text/peer_matrix.h"

#include <algorithm>

#include "reports/record/format.h"

namespace pairbench::reports {
namespace {

std::string formatPeerCopy(const Acceptance& sender, const std::string& receiverId) {
  const auto copy = std::ranges::find(sender.peerCopies, receiverId, &PeerCopy::to);
  if (copy == sender.peerCopies.end()) return "-";
  if (!copy->gbPerSecond) return "no access";
  return copy->corruptWordCount > 0 ? "corrupt" : formatNumber(copy->gbPerSecond);
}

}  // namespace

std::vector<Section> makePeerMatrixSections(std::span<const Acceptance> acceptances) {
  bool anyAccess = false;
  for (const Acceptance& test : acceptances) {
    if (test.host != acceptances.front().host) return {};
    for (const PeerCopy& copy : test.peerCopies) anyAccess |= copy.gbPerSecond.has_value();
  }
  if (!anyAccess) return {};
  Section section{.title = "Peer-to-peer copies in GB/s", .columns = {{"From / to"}}};
  for (const Acceptance& sender : acceptances) {
    section.columns.push_back({sender.device.id, ColumnKind::Number});
    Row& row = section.rows.emplace_back(Row{sender.device.id});
    for (const Acceptance& receiver : acceptances) row.push_back(formatPeerCopy(sender, receiver.device.id));
  }
  return {section};
}

}  // namespace pairbench::reports
