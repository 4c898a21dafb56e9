// The host's view of the potential's constants that it shares with the force kernel.
#pragma once

#include "engine/pairlist/layout.h"

namespace pairbench::kernels {

#define ALIGNED alignas(16)
#include "engine/nonbonded/kernels/layout.h"
#undef ALIGNED

}  // namespace pairbench::kernels
