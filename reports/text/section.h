// A titled table with surrounding text, from which the terminal, Markdown and HTML formats are generated.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pairbench::reports {

enum class ColumnKind { Text, Number, Outcome };

struct Column {
  std::string heading;
  ColumnKind kind = ColumnKind::Text;
};

using Row = std::vector<std::string>;

/// Holds unescaped text. A column whose cells are all empty is omitted.
struct Section {
  std::string title;
  std::vector<std::string> lines;  // above the table
  std::vector<Column> columns;
  std::vector<Row> rows;
  std::vector<std::string> notes;  // below the table
};

/// The non-empty columns of a section's table, with `escape` applied to each cell.
struct EscapedTable {
  std::vector<ColumnKind> kinds;
  std::vector<Row> rows;  // row 0 has the headings; empty if the section has no rows
};
EscapedTable escapeTable(const Section& section, std::string (*escape)(std::string_view));

std::string toText(const Section& section);
std::string toMarkdown(const Section& section);
std::string escapeMarkdown(std::string_view text);

}  // namespace pairbench::reports
