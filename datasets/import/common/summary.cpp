#include "datasets/import/common/summary.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/errors.h"

namespace pairbench::importing {

void reportOmittedTerms(const std::set<std::string>& terms, Summary& summary) {
  if (terms.empty()) return;
  summary.omitted.push_back(fmt::format("terms that are not nonbonded: {}", fmt::join(terms, ", ")));
}

void readOptionalData(std::string_view description, Summary& summary, const std::function<void()>& read) {
  try {
    read();
  } catch (const InputError& error) {
    summary.omitted.push_back(fmt::format("{} ({})", description, error.what()));
  }
}

}  // namespace pairbench::importing
