#include "reports/text/section.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "reports/record/format.h"

namespace pairbench::reports {

EscapedTable escapeTable(const Section& section, std::string (*escape)(std::string_view)) {
  EscapedTable table;
  if (section.rows.empty()) return table;
  table.rows.resize(section.rows.size() + 1);
  for (std::size_t column = 0; column < section.columns.size(); ++column) {
    if (std::ranges::all_of(section.rows, [&](const Row& row) { return row.at(column).empty(); })) continue;
    table.kinds.push_back(section.columns[column].kind);
    table.rows[0].push_back(escape(section.columns[column].heading));
    for (std::size_t row = 1; row < table.rows.size(); ++row)
      table.rows[row].push_back(escape(section.rows[row - 1][column]));
  }
  return table;
}

std::string toText(const Section& section) {
  constexpr std::size_t kMaxColumnWidth = 60;  // a longer cell overflows, and does not widen its column
  std::string text = section.title.empty() ? "" : sanitizeText(section.title) + '\n';
  for (const std::string& line : section.lines) text += "  " + sanitizeText(line) + '\n';

  const EscapedTable table = escapeTable(section, sanitizeText);
  if (!section.lines.empty() && !table.rows.empty()) text += '\n';
  std::vector<std::size_t> widths(table.kinds.size());
  for (const Row& row : table.rows) {
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::clamp(countCodePoints(row[i]), widths[i], kMaxColumnWidth);
  }
  for (const Row& row : table.rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - std::min(widths[i], countCodePoints(row[i])), ' ');
      line += "  " + (table.kinds[i] == ColumnKind::Number ? padding + row[i] : row[i] + padding);
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  if (!section.notes.empty() && !table.rows.empty()) text += '\n';
  for (const std::string& note : section.notes) text += "  " + sanitizeText(note) + '\n';
  return text;
}

std::string escapeMarkdown(std::string_view text) {
  std::string escaped;
  for (const char c : sanitizeText(text)) {
    if (std::string_view("\\`*_[]<>&|#~$@!").find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

std::string toMarkdown(const Section& section) {
  std::string text = section.title.empty() ? "" : "### " + escapeMarkdown(section.title) + "\n\n";
  const auto addList = [&](const std::vector<std::string>& items) {
    for (const std::string& item : items) text += "- " + escapeMarkdown(item) + '\n';
    if (!items.empty()) text += '\n';
  };
  addList(section.lines);
  const EscapedTable table = escapeTable(section, escapeMarkdown);
  for (const Row& row : table.rows) {
    text += fmt::format("| {} |\n", fmt::join(row, " | "));
    if (&row != table.rows.data()) continue;
    for (const ColumnKind kind : table.kinds) text += kind == ColumnKind::Number ? "|--:" : "|---";
    text += "|\n";
  }
  if (!table.rows.empty()) text += '\n';
  addList(section.notes);
  return text;
}

}  // namespace pairbench::reports
