#include "datasets/import/common/source_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "support/errors.h"

namespace pairbench::importing {

SourceFile mapFile(const std::filesystem::path& path) {
  const auto checkSystemCall = [&](bool succeeded) {
    if (!succeeded) throw InputError(fmt::format("cannot read {}: {}", path.string(), std::strerror(errno)));
  };
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  checkSystemCall(descriptor >= 0);
  const std::unique_ptr<const int, void (*)(const int*)> closer(&descriptor, [](const int* d) { close(*d); });

  struct stat status {};
  checkSystemCall(fstat(descriptor, &status) == 0);
  if (!S_ISREG(status.st_mode)) throw InputError(fmt::format("{} is not a regular file", path.string()));
  const auto size = static_cast<std::size_t>(status.st_size);
  if (size == 0) return {path};
  void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  checkSystemCall(start != MAP_FAILED);
  return {path, {static_cast<const char*>(start), size}, std::shared_ptr<void>(start, [size](void* mapping) {
            munmap(mapping, size);
          })};
}

}  // namespace pairbench::importing
