#pragma once

#include <set>
#include <string>

namespace pairbench::pme {

/// Returns the kernel source of transformRegisters(radix, values): a forward DFT, in place and in natural
/// order, for each of `radices`. It is straight-line code on the functions of kernels/complex.h.
std::string generateFftCodelets(const std::set<int>& radices);

}  // namespace pairbench::pme
