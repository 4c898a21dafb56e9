#include "reports/record/parse.h"

#include <charconv>
#include <cmath>
#include <cstring>
#include <ctime>

namespace pairbench::reports {

std::optional<Quantity> parseQuantity(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || !std::isfinite(value)) return std::nullopt;
  text.remove_prefix(end - text.data());
  if (text.empty()) return Quantity{value};
  if (text.rfind(' ') != 0) return std::nullopt;
  return Quantity{value, std::string(text.substr(1))};
}

std::optional<double> parseTimestamp(const std::string& text) {
  std::tm fields{};
  const char* rest = strptime(text.c_str(), "%Y-%m-%d", &fields);
  if (rest != nullptr && *rest != '\0') rest = strptime(rest + 1, "%H:%M:%S", &fields);
  if (rest != nullptr && *rest == '.') rest += std::strspn(rest, ".0123456789");
  if (rest != nullptr && *rest != '\0') rest = strptime(rest, "%z", &fields);
  if (rest == nullptr || *rest != '\0') return std::nullopt;
  const long offsetSeconds = fields.tm_gmtoff;  // timegm() resets it
  return static_cast<double>(timegm(&fields) - offsetSeconds);
}

}  // namespace pairbench::reports
