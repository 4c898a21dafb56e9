#include "harness/common/errors.h"

#include <cstdio>

namespace pairbench {

void printError(const reports::Error& error) {
  std::fprintf(stderr, "pairbench: %s\n", error.message.c_str());
}

}  // namespace pairbench
