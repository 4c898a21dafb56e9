#include "reports/io/host_file.h"

#include <arpa/inet.h>
#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "reports/analysis/node_verdicts.h"
#include "reports/record/format.h"
#include "support/errors.h"
#include "support/input_file.h"

namespace pairbench::reports {
namespace {

/// Splits at whitespace, except around `=`: "slots = 4" is one token.
std::vector<std::string> splitHostTokens(const std::string& line) {
  std::vector<std::string> tokens;
  std::istringstream stream(line);
  for (std::string token; stream >> token;) {
    if (!tokens.empty() && (token.starts_with('=') || tokens.back().ends_with('='))) {
      tokens.back() += token;
    } else {
      tokens.push_back(token);
    }
  }
  return tokens;
}

/// Removes a `user@` prefix and a `:slots` suffix.
std::string extractHostName(std::string entry) {
  entry.erase(0, entry.find('@') + 1);
  in6_addr address{};
  return inet_pton(AF_INET6, entry.c_str(), &address) == 1 ? entry : entry.substr(0, entry.find(':'));
}

void appendHostNames(const std::string& token, const std::string& location, std::vector<std::string>& hosts) {
  std::istringstream entries(token);
  for (std::string entry; std::getline(entries, entry, ',');) {
    const std::string name = extractHostName(entry);
    if (name.find('=') != std::string::npos) return;  // an attribute, whose value may contain commas
    if (std::ranges::any_of(name, [](char c) { return c < '!' || c > '~'; }))
      throw InputError(location + ": a host name must be ASCII; save the file as ASCII or UTF-8");
    if (name.find('[') != std::string::npos) {
      throw InputError(fmt::format("{}: {} is a range; expand it with `scontrol show hostnames`", location,
                                   name.substr(0, 80)));
    }
    if (!name.empty()) hosts.push_back(name);
  }
}

}  // namespace

std::vector<std::string> parseHosts(std::string_view text, const std::string& source) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::vector<std::string> hosts;
  for (int lineNumber = 1; !text.empty(); ++lineNumber) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(line.size());
    if (!text.empty()) text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
    const std::vector<std::string> tokens = splitHostTokens(std::string(line.substr(0, line.find('#'))));
    const std::string location = fmt::format("{}:{}", source, lineNumber);
    const std::size_t previousCount = hosts.size();
    for (const std::string& token : tokens) appendHostNames(token, location, hosts);
    if (hosts.size() == previousCount && !tokens.empty() && tokens[0] != ",")
      throw InputError(location + ": the line has no host name");
  }
  if (hosts.empty()) throw InputError(source + " contains no host name");
  return hosts;
}

std::vector<std::string> readHosts(const std::string& path) {
  constexpr std::size_t kMaxBytes = std::size_t{16} << 20;
  return parseHosts(readInput(path, kMaxBytes), path);
}

std::string formatFailedHosts(const Result& result) {
  std::string text;
  for (const NodeVerdict& node : evaluateNodes(result, collectFindings(result))) {
    if (node.outcome == Outcome::Failed) text += sanitizeText(node.host) + '\n';
  }
  return text;
}

}  // namespace pairbench::reports
