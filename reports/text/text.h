// A result as terminal text and as Markdown.
#pragma once

#include <string>

#include "reports/record/result.h"

namespace pairbench::reports {

enum class Detail {
  Verdict,   // the verdict, and a fleet's failed nodes
  Overview,  // as Normal, but with one compact table for several runs of one system, if all passed
  Normal,    // summary tables, and the details of a single record or of the first failures
  Verbose    // also the phases of every run, and every finding of a fleet
};

/// "PASSED" or "FAILED", with the reason or with a fleet's counts of nodes.
std::string formatVerdictLine(const Result& result);
/// Tables for a terminal. The verdict is the last line. For a fleet, the count of passed nodes is the first.
std::string toText(const Result& result, Detail detail = Detail::Normal);
/// The same tables for a CI job summary. The verdict comes first.
std::string toMarkdown(const Result& result, Detail detail = Detail::Normal);

}  // namespace pairbench::reports
