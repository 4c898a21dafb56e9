// Atom and residue names. They do not affect forces or checksums.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace pairbench {

inline constexpr std::size_t kMaxNameBytes = 64;

/// A list of short strings in one allocation, at 4 bytes of overhead per string.
class NameList {
 public:
  /// Throws InputError if `name` is longer than kMaxNameBytes or the list already has kMaxAtoms names.
  void append(std::string_view name);

  [[nodiscard]] std::size_t size() const { return endOffsets_.size(); }
  [[nodiscard]] bool empty() const { return endOffsets_.empty(); }
  [[nodiscard]] std::string_view operator[](std::size_t index) const;
  bool operator==(const NameList&) const = default;

 private:
  std::string characters_;
  std::vector<std::uint32_t> endOffsets_;
};

/// Each member has one entry per atom, or is empty if unknown.
struct AtomLabels {
  NameList atomNames;
  NameList residueNames;
  std::vector<std::int32_t> residueNumbers;

  bool operator==(const AtomLabels&) const = default;
};

/// Returns the known labels of an atom, such as "SOL 12 OW", or "" if there are none. `atomIndex` may be an
/// index into the tiled system.
std::string formatAtomLabel(const AtomLabels& labels, std::size_t atomIndex);

}  // namespace pairbench
