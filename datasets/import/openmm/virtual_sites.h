#pragma once

#include <vector>

#include "datasets/import/openmm/xml_file.h"

namespace pairbench::importing {

/// Reads the virtual sites among a System's particles. Throws InputError if one is invalid or unsupported.
std::vector<VirtualSite> readOpenmmVirtualSites(const XmlFile& xml, std::size_t atomCount);

}  // namespace pairbench::importing
