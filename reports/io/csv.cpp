#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <map>

#include "reports/io/fields.h"
#include "reports/io/output_formats.h"
#include "reports/record/keys.h"

namespace pairbench::reports {
namespace {

/// Rows of named cells. The columns are all the names, in the order of their first use.
class CsvTable {
 public:
  void startRow(const char* kind, const std::string& host, Outcome outcome, const std::string& reason) {
    rows_.emplace_back();
    setCell("kind", kind);
    setCell("host", host);
    setCell("passed", outcome == Outcome::NotChecked ? "" : fmt::to_string(outcome != Outcome::Failed));
    setCell("reason", reason);
  }
  void startRow(const char* kind, const std::string& host, const Verdict& verdict) {
    startRow(kind, host, verdict.passed ? Outcome::Passed : Outcome::Failed, verdict.reason);
  }

  void setCell(const std::string& name, std::string_view text) { getCell(name) = quoteCell(text); }
  template <class Number>
  requires std::is_arithmetic_v<Number>
  void setCell(const std::string& name, Number number) {
    getCell(name) = std::isfinite(static_cast<double>(number)) ? fmt::to_string(number)
                                                               : quoteCell(fmt::to_string(number));
  }
  template <class T>
  void setCell(const std::string& name, const std::optional<T>& value) {
    getCell(name).clear();
    if (value) setCell(name, *value);
  }

  std::string formatRows() {
    std::string text = fmt::format("{}\r\n", fmt::join(headers_, ","));
    for (std::vector<std::string>& row : rows_) {
      row.resize(headers_.size());
      text += fmt::format("{}\r\n", fmt::join(row, ","));
    }
    return text;
  }

 private:
  static std::string quoteCell(std::string_view raw) {
    std::string text = sanitizeText(raw);
    const std::size_t start = text.find_first_not_of(' ');
    // Spreadsheets evaluate a cell that starts like a formula, even in quotes.
    const bool isFormula = start != std::string::npos && text.find_first_of("=+-@") == start;
    if (!isFormula && text.find_first_of("\",;") == std::string::npos) return text;
    std::string quoted = isFormula ? "\"'" : "\"";
    for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
    return quoted + '"';
  }

  std::string& getCell(const std::string& name) {
    const auto [column, inserted] = columnIndices_.try_emplace(name, headers_.size());
    if (inserted) headers_.push_back(quoteCell(name));
    rows_.back().resize(headers_.size());
    return rows_.back()[column->second];
  }

  std::map<std::string, std::size_t> columnIndices_;
  std::vector<std::string> headers_;
  std::vector<std::vector<std::string>> rows_;
};

/// A field visitor that writes a cell for each scalar field, under its JSON name.
struct CellWriter {
  CsvTable& table;
  std::string prefix;

  template <class T>
  void operator()(const char* name, const T& member, const char* /*description*/) {
    if constexpr (std::is_enum_v<T>) {
      table.setCell(prefix + name, getEnumName(member));
    } else if constexpr (std::is_arithmetic_v<T> || std::same_as<T, std::string> ||
                         std::is_convertible_v<T, std::optional<double>>) {
      if (std::string_view(name) != "host") table.setCell(prefix + name, member);
    }
  }
  void visitDefaulted(const char* name, const auto& member, const char* description) {
    (*this)(name, member, description);
  }
  void visitDerived(const char* /*name*/, auto /*value*/, const char* /*description*/) {}
};

void addCells(CsvTable& table, const auto& record, std::string prefix = "") {
  CellWriter writer{table, std::move(prefix)};
  visitFields(writer, record);
}

void addSystemCells(CsvTable& table, const SystemRecord& system) {
  addCells(table, system, "system_");
  table.setCell("tile", fmt::format("{}", fmt::join(system.tile, "x")));
}

void addRunCells(CsvTable& table, const Run& run) {
  addSystemCells(table, run.configuration.system);
  table.setCell("devices", formatDevices(run.configuration));
  table.setCell("model", makeModelKey(run.configuration));
  addCells(table, run.configuration);
  addCells(table, run);
  table.setCell("relative_rms_error", run.verification.relativeRmsError);
  if (run.budget) addCells(table, *run.budget, "budget_");
  std::map<std::string, double> usByColumn;
  for (const PhaseTiming& phase : run.phases)
    usByColumn[phase.name + "_" + phase.locality + "_us"] += computeUsPerStep(phase, run);
  for (const auto& [name, us] : usByColumn) table.setCell(name, us);
}

}  // namespace

std::string toCsv(const Result& result) {
  CsvTable table;
  for (const Run& run : result.runs) {
    table.startRow("run", getHost(run, result), evaluateVerdict(run));
    addRunCells(table, run);
  }
  for (const Verification& verification : result.verifications) {
    table.startRow("verification", getHost(verification, result), evaluateVerdict(verification));
    addSystemCells(table, verification.system);
    addCells(table, verification);
    for (const Check& check : verification.checks) table.setCell("check_" + check.name, check.value);
  }
  for (const Acceptance& test : result.acceptances) {
    table.startRow("acceptance", test.host, evaluateVerdict(test));
    addCells(table, test.device, "device_");
    addCells(table, test);
    for (const Measurement& measurement : test.measurements)
      table.setCell(measurement.name + " (" + measurement.unit + ")", measurement.value);
    for (const auto& [name, value] : test.health) table.setCell("health_" + name, value.value_or("unknown"));
  }
  for (const Comparison& comparison : result.comparisons) {
    table.startRow("comparison", comparison.host, getOutcome(comparison), comparison.detail);
    addCells(table, comparison);
  }
  for (const ModelResult& entry : result.sideBySide) {
    for (const auto& [kind, values] :
         {std::pair{"side_by_side", &entry.measurements}, {"side_by_side_phase", &entry.phases}}) {
      for (const RelativeMeasurement& value : *values) {
        table.startRow(kind, "", Outcome::Passed, "");
        addCells(table, value);
        addCells(table, entry);
        if (!value.measurement.work.empty()) table.setCell("work", value.measurement.work);
      }
    }
  }
  for (const Finding& finding : collectOverallFindings(result)) {
    table.startRow("check", getHost(finding, result), finding.outcome, finding.reason);
    table.setCell("name", finding.subject);
  }
  return table.formatRows();
}

}  // namespace pairbench::reports
