#include "reports/analysis/hosts.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "reports/record/format.h"
#include "support/strings.h"

namespace pairbench::reports {
namespace {

std::string normalizeHostName(std::string_view name) {
  if (name.ends_with('.')) name.remove_suffix(1);
  return toLowercase(name);
}

/// The `names` that are `name` with domain labels removed or added.
std::vector<std::string> findDomainVariants(const std::string& name, const std::set<std::string>& names) {
  std::vector<std::string> variants;
  for (std::size_t dot = name.find('.'); dot != std::string::npos; dot = name.find('.', dot + 1)) {
    if (names.contains(name.substr(0, dot))) variants.push_back(name.substr(0, dot));
  }
  const std::string prefix = name + '.';
  for (auto other = names.lower_bound(prefix); other != names.end() && other->starts_with(prefix); ++other)
    variants.push_back(*other);
  return variants;
}

/// Matches normalised names: first those that are equal, then those that differ by a domain.
class HostMatcher {
 public:
  HostMatcher(const std::vector<std::string>& expectedHosts, const std::vector<std::string>& presentHosts) {
    for (const std::string& host : presentHosts) unmatchedPresent_.insert(normalizeHostName(host));
    std::set<std::string> expectedNames;
    for (const std::string& host : expectedHosts) {
      const std::string name = normalizeHostName(host);
      if (!expectedNames.insert(name).second) continue;
      if (unmatchedPresent_.erase(name) > 0) {
        matches_[name] = {host};
      } else {
        inexactHosts_.push_back(host);
      }
    }
    for (const std::string& host : inexactHosts_) {
      for (const std::string& variant : findVariants(host)) matches_[variant].push_back(host);
    }
  }

  /// Null unless `presentHost` matches exactly one expected host.
  [[nodiscard]] const std::string* findExpectedHost(const std::string& presentHost) const {
    const auto found = matches_.find(normalizeHostName(presentHost));
    return found != matches_.end() && found->second.size() == 1 ? found->second.data() : nullptr;
  }

  [[nodiscard]] std::vector<Check> checkHosts() const {
    std::vector<Check> checks;
    for (const std::string& host : inexactHosts_) {
      const std::vector<std::string> variants = findVariants(host);
      if (std::ranges::any_of(variants,
                              [&](const std::string& name) { return findExpectedHost(name) != nullptr; }))
        continue;
      checks.push_back(makeHostCheck(
          host, Outcome::Failed,
          variants.empty() ? "no result for this expected host"
                           : fmt::format("the result of {} is ambiguous: it matches {} expected hosts",
                                         variants[0], matches_.at(variants[0]).size())));
    }
    return checks;
  }

 private:
  [[nodiscard]] std::vector<std::string> findVariants(const std::string& expectedHost) const {
    return findDomainVariants(normalizeHostName(expectedHost), unmatchedPresent_);
  }

  std::set<std::string> unmatchedPresent_;                   // equal to no expected host
  std::vector<std::string> inexactHosts_;                    // expected hosts that equal no present one
  std::map<std::string, std::vector<std::string>> matches_;  // the expected hosts of each present name
};

}  // namespace

Check makeHostCheck(const std::string& host, Outcome outcome, std::string detail, std::string_view subject) {
  Check check{.name = host, .outcome = outcome, .detail = std::move(detail), .host = host};
  appendItem(check.name, subject, " ");
  return check;
}

std::vector<Check> checkExpectedHosts(const std::vector<std::string>& expectedHosts,
                                      const std::vector<std::string>& presentHosts) {
  return HostMatcher(expectedHosts, presentHosts).checkHosts();
}

std::map<std::string, std::string> resolveNodeNames(const std::vector<std::string>& expectedHosts,
                                                    const std::vector<std::string>& presentHosts) {
  const HostMatcher matcher(expectedHosts, presentHosts);
  std::map<std::string, std::string> firstSpellings;
  std::map<std::string, std::string> names;
  for (const std::string& host : presentHosts) {
    const std::string* expected = matcher.findExpectedHost(host);
    names[host] = expected != nullptr
                      ? *expected
                      : firstSpellings.try_emplace(normalizeHostName(host), host).first->second;
  }
  return names;
}

}  // namespace pairbench::reports
