// The group /connectivity/virtual_sites. Private to datasets/io.
#pragma once

#include <vector>

#include "datasets/io/hdf5_node.h"
#include "engine/model/virtual_site.h"

namespace pairbench::hdf5 {

/// Returns an empty vector if the group is absent. validate(Dataset) checks the atom indices.
std::vector<VirtualSite> readVirtualSites(const Node& root);
/// Writes nothing if `sites` is empty.
void writeVirtualSites(const Handle& connectivity, const std::vector<VirtualSite>& sites);

}  // namespace pairbench::hdf5
