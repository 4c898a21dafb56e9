#include "datasets/force_files/decimal_parser.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <string>

namespace pairbench {
namespace {

constexpr int kMaxDecimalExponent = 300;

double getPowerOfTen(int exponent) {
  static const auto kPowers = [] {
    std::array<double, 2 * kMaxDecimalExponent + 1> powers{};
    for (int index = 0; index < std::ssize(powers); ++index)
      powers[index] = std::pow(10.0, index - kMaxDecimalExponent);
    return powers;
  }();
  return kPowers[std::clamp(exponent, -kMaxDecimalExponent, kMaxDecimalExponent) + kMaxDecimalExponent];
}

/// Returns floor(log10(magnitude)) for a positive, finite magnitude.
int computeDecade(double magnitude) {
  constexpr double kLog10Of2 = 0.30102999566398120;
  const auto decade = static_cast<int>(std::floor(std::ilogb(magnitude) * kLog10Of2));
  return magnitude >= getPowerOfTen(decade + 1) ? decade + 1 : decade;
}

}  // namespace

std::optional<double> DecimalParser::tryParse(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error != std::errc()) return std::nullopt;
  if (const std::size_t length = end - word.data(); length != word.size()) {
    if (word[length] != 'D' && word[length] != 'd') return std::nullopt;
    std::string standardForm(word);
    standardForm[length] = 'e';
    return tryParse(standardForm);
  }
  if (std::isfinite(value)) recordDigits(word);
  return value;
}

double DecimalParser::parse(const importing::FileLocation& location, std::string_view word,
                            std::string_view description) {
  const std::optional<double> value = tryParse(word);
  if (!value) {
    location.fail(fmt::format("{} must be a number, not {}", description, importing::quoteExcerpt(word)));
  }
  return *value;
}

void DecimalParser::recordDigits(std::string_view word) {
  constexpr std::size_t kMaxLength = 10'000;  // keeps the counts within int
  const auto clampLength = [&](std::ptrdiff_t length) {
    return static_cast<int>(std::min<std::size_t>(length, kMaxLength));
  };
  // Once the format is known to have double precision, more digits would not change any tolerance.
  if (maxDigitCount_ >= 16 && minLastDigitExponent_ <= -14) {
    latestDigitCount_ = clampLength(std::ssize(word) - 1);
    return;
  }
  const char* const end = word.end();
  const char* const mantissaEnd = std::find_if(word.begin(), end, [](char c) { return c > '9'; });
  const char* const point = std::find(word.begin(), mantissaEnd, '.');
  const char* const firstDigit = std::find_if(word.begin(), mantissaEnd, [](char c) { return c > '0'; });
  latestDigitCount_ =
      clampLength(mantissaEnd - firstDigit - (firstDigit < point && point != mantissaEnd ? 1 : 0));
  if (latestDigitCount_ == 0) return;

  std::int64_t exponent = 0;
  if (mantissaEnd != end) exponent = importing::tryParseInteger({mantissaEnd + 1, end}).value_or(0);
  const int decimalCount = point == mantissaEnd ? 0 : clampLength(mantissaEnd - point - 1);
  maxDigitCount_ = std::max(maxDigitCount_, latestDigitCount_);
  minLastDigitExponent_ = std::min(minLastDigitExponent_, static_cast<int>(exponent) - decimalCount);
}

double DecimalParser::computeRounding(double value) const {
  if (maxDigitCount_ == 0 || !std::isfinite(value)) return 0;
  // The first exponent is that of a format like %f, and the second that of %g or %e.
  int exponent = minLastDigitExponent_;
  if (value != 0) exponent = std::max(exponent, computeDecade(std::abs(value)) + 1 - maxDigitCount_);
  return getPowerOfTen(exponent) / 2;
}

void DecimalParser::setForceRounding(ForceFrame& frame) const {
  frame.forceRounding.reserve(frame.forces.force.size());
  for (const Vec3d& force : frame.forces.force) {
    double squaredRounding = 0;
    for (const double component : force) {
      const double rounding = computeRounding(component);
      squaredRounding += rounding * rounding;
    }
    frame.forceRounding.push_back(std::sqrt(squaredRounding));
  }
}

void DecimalParser::rejectTruncatedNumber(const importing::LineReader& lines,
                                          std::string_view fileBytes) const {
  if (lines.remainder().empty() && !importing::isWhitespace(fileBytes.back()) &&
      2 * latestDigitCount_ < maxDigitCount_) {
    lines.fail(
        "the file appears to be truncated within its last number. If it is complete, end it with a newline");
  }
}

}  // namespace pairbench
