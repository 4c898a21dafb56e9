// One command of an input script, or one row of a data file's coefficients.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "datasets/import/common/text.h"

namespace pairbench::importing::lammps {

/// Its functions throw InputError with the file, the line and the command's name.
struct Command : FileLocation {
  std::string name;
  std::vector<std::string> arguments;

  [[nodiscard]] const std::string& getWord(std::size_t index) const;
  [[nodiscard]] double getReal(std::size_t index) const;
  [[nodiscard]] double getPositiveReal(std::size_t index) const;
  [[nodiscard]] int getInteger(std::size_t index, int min, int max) const;
  /// Accepts yes, on, true and 1, and their opposites.
  [[nodiscard]] bool getBoolean(std::size_t index) const;
  void requireArgumentCount(std::size_t min, std::size_t max) const;
  /// Throws for the unsupported argument at `index`. `advice` is appended, if there is any.
  [[noreturn]] void rejectArgument(std::size_t index, std::string_view advice = {}) const;
};

/// Whether `word` is in `list`, whose words are separated by spaces.
bool isListed(std::string_view word, std::string_view list);

/// Removes the suffix of an accelerator package, such as "/omp".
std::string_view removeAcceleratorSuffix(std::string_view style);

/// Indices from 0, without `end`.
struct IndexRange {
  std::int64_t begin = 0, end = 0;
};

/// Parses N, *, N*, *N or M*N, which count from 1 to `count`.
IndexRange parseRange(std::string_view word, std::int64_t count, std::string_view description,
                      const FileLocation& location);

/// The atom types or the dihedral types of a system.
struct TypeSet {
  std::string_view description;  // "an atom type"
  int count = 0;
  std::map<std::string, int, std::less<>> indexByLabel;

  /// Returns the index, from 0, of a type's number or label.
  [[nodiscard]] int parseType(std::string_view word, const FileLocation& location) const;
  /// Also accepts wildcards.
  [[nodiscard]] IndexRange parseTypes(std::string_view word, const FileLocation& location) const;
  void addLabel(std::string_view number, std::string_view label, const FileLocation& location);
};

}  // namespace pairbench::importing::lammps
