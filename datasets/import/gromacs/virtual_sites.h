// GROMACS's virtual sites, from the lines of a .top file or of `gmx dump`.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "datasets/import/gromacs/top_line.h"
#include "engine/model/virtual_site.h"

namespace pairbench::importing {

/// Reads a line of [ virtual_sites1 ] to [ virtual_sites4 ] or [ virtual_sitesn ]. `masses` has one element
/// for each atom of the molecule. Throws InputError, also if the line leaves its parameters for grompp to
/// derive.
VirtualSite readTopVirtualSite(const TopLine& line, std::span<const double> masses);

/// Appends an entry of the interaction list `function`, such as "VSITE3FD". `atoms` are the site and its
/// parents, and `parameters` are a, b and c as far as the function has them. VSITEN has one entry for each
/// parent.
void appendDumpVirtualSite(std::string_view function, std::span<const std::int32_t> atoms,
                           std::vector<double> parameters, const FileLocation& location,
                           std::vector<VirtualSite>& sites);

}  // namespace pairbench::importing
