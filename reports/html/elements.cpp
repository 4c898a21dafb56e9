#include "reports/html/elements.h"

#include <fmt/format.h>

#include <algorithm>

#include "reports/record/format.h"

namespace pairbench::reports {
namespace {

std::string renderTableRows(const EscapedTable& table, std::size_t first, std::size_t end) {
  std::string html = "<div class='wide'><table>";
  const auto addRow = [&](const Row& row, std::string_view tag) {
    html += "<tr>";
    for (std::size_t column = 0; column < row.size(); ++column) {
      constexpr std::size_t kMaxUnwrappedLength = 44;
      std::string style = row[column].size() > kMaxUnwrappedLength ? " class='long'" : "";
      if (table.kinds[column] == ColumnKind::Number) style = " class='number'";
      if (table.kinds[column] == ColumnKind::Outcome) style = " class='outcome " + row[column] + "'";
      html += fmt::format("<{0}{1}>{2}</{0}>", tag, style, row[column]);
    }
    html += "</tr>\n";
  };
  addRow(table.rows[0], "th");
  for (std::size_t row = first; row < end; ++row) addRow(table.rows[row], "td");
  return html + "</table></div>";
}

}  // namespace

std::string toHtml(const Section& section) {
  constexpr std::size_t kVisibleRowCount = 15;
  std::string html = section.title.empty() ? "" : "<h3>" + escapeMarkup(section.title) + "</h3>\n";
  for (const std::string& line : section.lines) html += "<p>" + escapeMarkup(line) + "</p>\n";
  if (const EscapedTable table = escapeTable(section, escapeMarkup); !table.rows.empty()) {
    const std::size_t end = table.rows.size();
    const std::size_t visibleEnd = end > 2 * kVisibleRowCount ? kVisibleRowCount + 1 : end;
    html += renderTableRows(table, 1, visibleEnd);
    if (visibleEnd < end) {
      html += fmt::format("<details><summary>{} more rows</summary>{}</details>\n",
                          formatInteger(static_cast<std::int64_t>(end - visibleEnd)),
                          renderTableRows(table, visibleEnd, end));
    }
  }
  for (const std::string& note : section.notes) html += "<p class='note'>" + escapeMarkup(note) + "</p>\n";
  return html;
}

std::string renderTruncationNote(std::size_t shownCount, std::size_t totalCount,
                                 const std::string& pluralNoun) {
  if (totalCount <= shownCount) return "";
  return fmt::format("<p class='note'>{} of the {} {} are shown.</p>", shownCount,
                     formatInteger(static_cast<std::int64_t>(totalCount)), pluralNoun);
}

std::string renderChartGrid(const std::vector<std::string>& charts) {
  constexpr std::size_t kVisibleCount = 6;
  constexpr std::size_t kMaxCharts = 48;
  if (charts.empty()) return "";
  std::string html = "<div class='charts'>";
  for (std::size_t i = 0; i < std::min(charts.size(), kMaxCharts); ++i) {
    if (i == kVisibleCount) html += "</div><details><summary>More charts</summary><div class='charts'>";
    html += charts[i];
  }
  return html + "</div>" + renderTruncationNote(kMaxCharts, charts.size(), "charts") +
         (charts.size() > kVisibleCount ? "</details>" : "");
}

}  // namespace pairbench::reports
