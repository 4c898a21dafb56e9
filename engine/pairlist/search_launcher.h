// Runs the search kernels on the device, or on host threads with the host copies of their arrays.
#pragma once

#include <omp.h>

#include <algorithm>
#include <cstring>

#include "engine/model/system.h"
#include "engine/pairlist/host_kernels.h"
#include "engine/runtime/launch.h"

namespace pairbench {

template <class T>
T toHostArgument(const T& value) {
  return value;
}
template <class T>
T* toHostArgument(const SliceArgument<T>& argument) {
  return argument.slice.hostBase;
}
inline float* toHostArgument(const SliceArgument<Vec3f>& argument) { return argument.slice.hostBase->data(); }

template <auto HostKernel, class... Arguments>
#if defined(__x86_64__) && !defined(__clang__)
[[gnu::target_clones("arch=x86-64-v3", "default")]]
#endif
static void
runHostItems(int first, int end, Arguments... arguments) {
  for (int item = first; item < end; ++item) HostKernel(item, arguments...);
}

class SearchLauncher {
 public:
  /// With a null `program` the kernels run on the host, and `stream` is not used.
  SearchLauncher(Program* program, Stream& stream) : program_(program), stream_(stream) {}

  template <auto HostKernel, class... Arguments>
  void run(const char* name, int itemCount, const Arguments&... arguments) const {
    if (itemCount == 0) return;
    if (program_) {
      launch(stream_, program_->getKernel(name), makeLaunchShape(itemCount, kernels::ItemGroupSize),
             arguments...);
    } else {
      runOnHost<HostKernel>(itemCount, arguments...);
    }
  }

  template <auto HostKernel, class... Arguments>
  static void runOnHost(int itemCount, const Arguments&... arguments) {
    const int chunkSize = (itemCount / 2048 + 1) * kernels::ClusterSize;  // listExclusions needs whole tasks
#pragma omp parallel if (itemCount > 64)
    {
      // Block allocation wastes a few per cent of a long list, and a short list does not need it.
      kernels::threadAllocation = {
          static_cast<std::uint32_t>(itemCount > 30'000 ? itemCount / (4 * omp_get_num_threads()) : 0)};
#pragma omp for schedule(dynamic)
      for (int first = 0; first < itemCount; first += chunkSize) {
        runHostItems<HostKernel>(first, std::min(first + chunkSize, itemCount), toHostArgument(arguments)...);
      }
    }
  }

  template <class T>
  void fillBytes(const Slice<T>& slice, std::uint8_t value) const {
    const std::size_t size = slice.region.bytes;
    if (size == 0) return;
    if (program_) {
      stream_.fill(slice.region, 0x01010101U * value);
      return;
    }
    constexpr std::size_t kChunkBytes = 1 << 18;
    auto* bytes = reinterpret_cast<std::byte*>(slice.host);
#pragma omp parallel for if (size > kChunkBytes)
    for (std::size_t first = 0; first < size; first += kChunkBytes) {
      std::memset(bytes + first, value, std::min(kChunkBytes, size - first));
    }
  }

 private:
  Program* program_;
  Stream& stream_;
};

}  // namespace pairbench
