// HTML fragments that the page's sections share.
#pragma once

#include <string>
#include <vector>

#include "reports/text/section.h"

namespace pairbench::reports {

/// All but the first rows of a long table are collapsed.
std::string toHtml(const Section& section);
/// "48 of the 100 charts are shown." Empty if totalCount <= shownCount.
std::string renderTruncationNote(std::size_t shownCount, std::size_t totalCount,
                                 const std::string& pluralNoun);
/// Lays charts out in two columns. Collapses all but the first few, and truncates a long list.
std::string renderChartGrid(const std::vector<std::string>& charts);

}  // namespace pairbench::reports
