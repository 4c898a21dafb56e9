#pragma once

#include <cstdint>
#include <vector>

#include "datasets/import/amber/prmtop_file.h"
#include "engine/model/virtual_site.h"

namespace pairbench::importing {

/// Derives the extra points of four-site and five-site water from the bonds, as sander does. Throws
/// InputError for any other extra point.
std::vector<VirtualSite> readExtraPoints(const PrmtopFile& file, std::int32_t atomCount);

}  // namespace pairbench::importing
