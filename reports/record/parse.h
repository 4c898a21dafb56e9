// Reads the values that records store as text.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace pairbench::reports {

struct Quantity {
  double value = 0;
  std::string unit;
};

/// Parses a finite number with an optional one-word unit, as in a HealthReading: "700 W", "3".
std::optional<Quantity> parseQuantity(std::string_view text);

/// Returns the seconds since the epoch of an ISO 8601 date, which may have a time and a UTC offset.
std::optional<double> parseTimestamp(const std::string& text);

}  // namespace pairbench::reports
