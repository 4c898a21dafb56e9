// `pairbench devices` and `pairbench info`. Each returns the exit status.
#pragma once

#include <string>

#include "datasets/load.h"

namespace pairbench {

/// An empty path is not written.
struct InventoryOutputs {
  std::string json, prometheus;
};

int runDevicesCommand(const InventoryOutputs& paths);
int runInfoCommand(const std::string& system, const LoadOptions& options, const InventoryOutputs& paths);

}  // namespace pairbench
