#include "datasets/model/term_names.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <vector>

#include "engine/model/errors.h"
#include "support/strings.h"

namespace pairbench {
namespace {

struct TermName {
  std::string_view name;
  bool Terms::*member;
};

constexpr std::array kTermNames{TermName{"short-range", &Terms::shortRange},
                                TermName{"reciprocal", &Terms::reciprocal},
                                TermName{"one-four", &Terms::oneFour}};
constexpr Terms kAllTerms{.shortRange = true, .reciprocal = true, .oneFour = true};

}  // namespace

TermSelection parseTerms(std::string_view text) {
  if (trimAndLowercase(text) == "all") return {.terms = kAllTerms, .isAll = true};
  Terms terms{.shortRange = false};
  for (std::size_t begin = 0; begin <= text.size();) {
    const std::size_t end = std::min(text.find('+', begin), text.size());
    const std::string name = trimAndLowercase(text.substr(begin, end - begin));
    const auto match = std::ranges::find(kTermNames, name, &TermName::name);
    if (match == kTermNames.end()) {
      throw InputError(fmt::format(
          "terms is {:?}, but must be short-range, reciprocal, one-four, several joined by +, or all", text));
    }
    terms.*match->member = true;
    begin = end + 1;
  }
  return {.terms = terms};
}

std::string formatTerms(const Terms& terms) {
  if (terms == kAllTerms) return "all";
  std::vector<std::string_view> names;
  for (const auto& [name, member] : kTermNames) {
    if (terms.*member) names.push_back(name);
  }
  return fmt::to_string(fmt::join(names, "+"));
}

}  // namespace pairbench
