// The syntax of a prmtop file: sections of Fortran columns, each after a %FLAG and a %FORMAT line.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "datasets/import/common/text.h"

namespace pairbench::importing {

/// Indexes the sections, and parses one only on request. The SourceFile must outlive it.
class PrmtopFile {
 public:
  explicit PrmtopFile(const SourceFile& source);

  [[nodiscard]] bool hasSection(std::string_view flag) const;
  [[nodiscard]] bool hasNonzeroValue(std::string_view flag) const;
  /// Returns a reader at the section's %FLAG line. Throws if the section is missing.
  [[nodiscard]] const LineReader& getSection(std::string_view flag) const;

  /// These throw unless the section has `count` values.
  [[nodiscard]] std::vector<double> readReals(std::string_view flag,
                                              std::optional<std::size_t> count = {}) const;
  [[nodiscard]] std::vector<std::int32_t> readIntegers(std::string_view flag,
                                                       std::optional<std::size_t> count, std::int64_t min,
                                                       std::int64_t max) const;
  [[nodiscard]] Words readNames(std::string_view flag, std::size_t count) const;

 private:
  template <typename Value, typename Split, typename Parse>
  std::vector<Value> readValues(std::string_view flag, std::optional<std::size_t> count, Split split,
                                Parse parse) const;

  std::string name_;
  std::map<std::string, LineReader> sections_;
};

}  // namespace pairbench::importing
