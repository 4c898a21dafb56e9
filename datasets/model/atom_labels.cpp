#include "datasets/model/atom_labels.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <limits>
#include <utility>

#include "engine/model/errors.h"
#include "engine/model/system.h"

namespace pairbench {

void NameList::append(std::string_view name) {
  static_assert(kMaxNameBytes * kMaxAtoms <= std::numeric_limits<std::uint32_t>::max());
  if (name.size() > kMaxNameBytes) {
    throw InputError(fmt::format("the name {:?}... has {} bytes: the limit is {}", name.substr(0, 16),
                                 name.size(), kMaxNameBytes));
  }
  if (std::cmp_greater_equal(size(), kMaxAtoms)) {
    throw InputError(fmt::format("too many names: the limit is {}", kMaxAtoms));
  }
  characters_ += name;
  endOffsets_.push_back(static_cast<std::uint32_t>(characters_.size()));
}

std::string_view NameList::operator[](std::size_t index) const {
  const std::uint32_t begin = index == 0 ? 0 : endOffsets_[index - 1];
  return std::string_view(characters_).substr(begin, endOffsets_[index] - begin);
}

std::string formatAtomLabel(const AtomLabels& labels, std::size_t atomIndex) {
  std::vector<std::string> parts;
  const auto addPart = [&](const auto& values) {
    if (!values.empty()) parts.push_back(fmt::format("{}", values[atomIndex % values.size()]));
  };
  addPart(labels.residueNames);
  addPart(labels.residueNumbers);
  addPart(labels.atomNames);
  std::erase(parts, "");
  return fmt::to_string(fmt::join(parts, " "));
}

}  // namespace pairbench
