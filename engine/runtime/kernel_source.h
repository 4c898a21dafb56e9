#pragma once

#include <string_view>

namespace pairbench::embedded {

/// Returns the text of engine/runtime/kernels/prelude.h, which must precede a kernel's source.
std::string_view getKernelPrelude();

}  // namespace pairbench::embedded
