// Combines stored results into one.
#pragma once

#include <string>
#include <vector>

#include "reports/record/result.h"

namespace pairbench::reports {

/// Sets the host of each input that has only an error to its file name, as in HOST.json, if that is one of
/// `expectedHosts` or, with none, if another input is named after its host.
void assignHostsOfUnreadableFiles(std::vector<StoredResult>& inputs,
                                  const std::vector<std::string>& expectedHosts);

/// The input itself or, if `compare`, `report` or an MPI `accept` made it, the results that it was made from.
std::vector<Source> getOriginalSources(const StoredResult& input);

/// Moves every record of `inputs` into `merged`, and marks it complete. An input's overall failures and
/// warnings become checks named after its host and file.
Result mergeResults(Result merged, std::vector<StoredResult> inputs);

}  // namespace pairbench::reports
