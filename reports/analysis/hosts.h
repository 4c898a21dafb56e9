#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "reports/record/result.h"

namespace pairbench::reports {

/// An overall check of one node. Its name is `host`, followed by `subject`.
Check makeHostCheck(const std::string& host, Outcome outcome, std::string detail,
                    std::string_view subject = "");

/// Returns a failed check for each of `expectedHosts` with no name of its own in `presentHosts`. Letter case
/// is ignored. A name also matches its extension by a domain, unless it would match several expected hosts.
std::vector<Check> checkExpectedHosts(const std::vector<std::string>& expectedHosts,
                                      const std::vector<std::string>& presentHosts);

/// Maps each of `presentHosts` to the expected host that it matches, or else to its first spelling.
std::map<std::string, std::string> resolveNodeNames(const std::vector<std::string>& expectedHosts,
                                                    const std::vector<std::string>& presentHosts);

}  // namespace pairbench::reports
