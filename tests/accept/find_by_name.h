#pragma once

#include <algorithm>
#include <stdexcept>
#include <string>
#include <vector>

#include "reports/record/result.h"

namespace pairbench::test {

/// Returns the check, reading, measurement or series called `name`.
template <class Item>
Item findByName(const std::vector<Item>& items, const std::string& name) {
  const auto match = std::ranges::find(items, name, &Item::name);
  if (match == items.end()) throw std::out_of_range("no item is named " + name);
  return *match;
}

}  // namespace pairbench::test
