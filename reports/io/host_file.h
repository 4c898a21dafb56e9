// The host lists of --expect-hosts and --failed-hosts.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "reports/record/result.h"

namespace pairbench::reports {

/// Parses names separated by whitespace or commas, with `#` comments. Also reads the host files of Open MPI
/// (`user@name slots=4`) and MPICH (`name:4`). Throws InputError, naming `source`, if there is no name or an
/// invalid one.
std::vector<std::string> parseHosts(std::string_view text, const std::string& source);
std::vector<std::string> readHosts(const std::string& path);

/// The hosts that did not pass, one on each line.
std::string formatFailedHosts(const Result& result);

}  // namespace pairbench::reports
