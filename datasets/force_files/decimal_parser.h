// Parses decimal numbers, and infers the precision of the format that printed them.
#pragma once

#include <limits>
#include <optional>
#include <string_view>

#include "datasets/force_files/force_frame.h"
#include "datasets/import/common/text.h"

namespace pairbench {

/// One instance parses numbers of one printf format. `%g` drops trailing zeros, so the precision is that of
/// the longest numbers, and not that of each: "0" is no less precise than "1.23457".
class DecimalParser {
 public:
  /// Accepts NaN, infinity and Fortran's "1.5D+01". Returns nothing if `word` is not a number.
  std::optional<double> tryParse(std::string_view word);
  /// Throws InputError at `location` instead. `description` names the value.
  double parse(const importing::FileLocation& location, std::string_view word, std::string_view description);

  /// Returns a bound on the error from printing `value`: half a unit of its last digit.
  [[nodiscard]] double computeRounding(double value) const;
  /// Sets ForceFrame::forceRounding, for forces that this instance parsed and that are not yet scaled.
  void setForceRounding(ForceFrame& frame) const;
  /// Throws InputError if `lines` is at a last line without a terminator, and the number that was parsed last
  /// is much shorter than the others.
  void rejectTruncatedNumber(const importing::LineReader& lines, std::string_view fileBytes) const;

 private:
  void recordDigits(std::string_view word);

  int maxDigitCount_ = 0;                                       // significant digits
  int minLastDigitExponent_ = std::numeric_limits<int>::max();  // -2 for "1.25" and for "1.2e-1"
  int latestDigitCount_ = 0;
};

}  // namespace pairbench
