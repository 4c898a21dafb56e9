#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>

namespace pairbench::importing {

/// Recovers full-precision charges from a .tpr file, because gmx dump prints six digits and some water models
/// have seven. Each atom's record starts with its mass and charge in states A and B, as big-endian floats or
/// doubles. Records are located by those four values in the dump's order, so a result always agrees with it.
class StoredCharges {
 public:
  using Record = std::array<double, 4>;

  explicit StoredCharges(std::string_view runInput) : remainder_(runInput) {}

  /// Returns the next atom's charge. That is the printed one if no record matches or if it rounds to the
  /// stored one.
  double findNextCharge(const Record& printed) {
    for (; !remainder_.empty(); remainder_.remove_prefix(1)) {
      if (const auto charge = matchRecord<float, std::uint32_t>(printed)) return *charge;
      if (const auto charge = matchRecord<double, std::uint64_t>(printed)) return *charge;
    }
    hasFoundAll_ = false;
    return printed[1];
  }

  [[nodiscard]] bool hasFoundAll() const { return hasFoundAll_; }

 private:
  template <typename Real, typename Bits>
  std::optional<double> matchRecord(const Record& printed) {
    std::array<Real, 4> stored{};
    if (remainder_.size() < sizeof(stored)) return {};
    for (std::size_t i = 0; i < stored.size(); ++i) {
      Bits bits = 0;
      for (const unsigned char byte : remainder_.substr(i * sizeof(Real), sizeof(Real)))
        bits = bits << 8 | byte;
      stored[i] = std::bit_cast<Real>(bits);
      if (!(std::abs(stored[i] - printed[i]) <= 5.001e-6 * std::abs(printed[i]))) return {};
    }
    remainder_.remove_prefix(sizeof(stored));
    return stored[1] == static_cast<Real>(printed[1]) ? printed[1] : stored[1];
  }

  std::string_view remainder_;
  bool hasFoundAll_ = true;
};

}  // namespace pairbench::importing
