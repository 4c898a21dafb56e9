#include "support/input_file.h"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "support/errors.h"

namespace pairbench {

namespace {

[[noreturn]] void throwReadError(const std::string& path, int errorCode) {
  throw InputError(fmt::format("cannot read {}: {}", path, std::generic_category().message(errorCode)));
}

}  // namespace

void requireInputExists(const std::string& path) {
  if (path != "-" && access(path.c_str(), F_OK) != 0) throwReadError(path, errno);
}

std::string readInput(const std::string& path, std::size_t maxBytes) {
  const auto close = [](std::FILE* file) {
    if (file != stdin) std::fclose(file);
  };
  const std::unique_ptr<std::FILE, decltype(close)> file(path == "-" ? stdin
                                                                     : std::fopen(path.c_str(), "rb"));
  std::string bytes;
  std::array<char, 65536> block{};
  while (file) {
    const std::size_t count = std::fread(block.data(), 1, block.size(), file.get());
    if (std::ferror(file.get()) != 0) break;
    if (count > maxBytes - bytes.size()) {
      throw InputError(fmt::format("{} is larger than the limit of {} MiB", path, maxBytes >> 20));
    }
    bytes.append(block.data(), count);
    if (count < block.size()) return bytes;
  }
  throwReadError(path, errno);
}

}  // namespace pairbench
