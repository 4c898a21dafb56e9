#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace pairbench::importing {

/// The facts about an import that the user should check. Each entry continues its heading.
struct Summary {
  std::vector<std::string> read, assumed, omitted;
};

/// For readOptionalData().
inline constexpr std::string_view kVirtualSitesDescription =
    "constructions of virtual sites, which `verify` needs for forces that were spread to the parents";

/// Adds one entry to Summary::omitted that lists `terms`, if there are any.
void reportOmittedTerms(const std::set<std::string>& terms, Summary& summary);

/// Calls `read` for data that the short-range forces do not need. If it throws InputError, `description` and
/// the reason are added to Summary::omitted and the import continues.
void readOptionalData(std::string_view description, Summary& summary, const std::function<void()>& read);

}  // namespace pairbench::importing
