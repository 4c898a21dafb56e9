// Results and baselines as JSON. docs/results.md describes the fields.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "reports/analysis/baseline.h"
#include "reports/record/result.h"

namespace pairbench::reports {

std::string toJson(const Result& result);
std::string toJson(const Baseline& baseline);

/// These throw InputError, naming the source and the field.
Result parseResult(std::string_view json, const std::string& source);
Result readResult(const std::string& path);
/// Takes a baseline, or a result to make one from.
Baseline parseBaseline(std::string_view json, const std::string& source);
Baseline readBaseline(const std::string& path);

/// Reads in parallel, and reads a file that is named twice once. A file that is missing, damaged or no result
/// gives a result with an error, so that one broken node does not abort a fleet's comparison. Throws
/// InputError if that is true of every file.
std::vector<StoredResult> readResults(std::span<const std::string> files);

/// The JSON Schema of a result, with those of a baseline and a minimal record under "$defs".
std::string generateResultSchema();

/// Returns a JSON string literal. Each invalid UTF-8 byte becomes U+FFFD.
std::string quoteJsonString(std::string_view text);

}  // namespace pairbench::reports
