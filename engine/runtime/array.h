// Typed arrays in device memory, pinned host memory, or both.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>

#include "engine/device/device.h"

namespace pairbench {

enum class Placement { Device, Host, Both };

/// A range of elements in both copies of an array. The pointers of a copy that does not exist are null.
template <class T>
struct Slice {
  Region region;
  T* host = nullptr;
  T* hostBase = nullptr;  // kernels receive the start of the array

  [[nodiscard]] std::size_t size() const { return region.bytes / sizeof(T); }
  [[nodiscard]] std::span<T> hostSpan() const { return {host, size()}; }
  [[nodiscard]] Slice slice(std::size_t first, std::size_t count) const {
    return {{region.buffer, region.offset + first * sizeof(T), count * sizeof(T)},
            host ? host + first : nullptr,
            hostBase};
  }
};

template <class T>
class Array {
 public:
  /// Discards the contents.
  void allocate(Device& device, std::size_t capacity, Placement placement) {
    *this = {};  // free first, so that the old and new allocations need not fit together
    if (placement != Placement::Host) buffer_ = device.createBuffer(capacity * sizeof(T));
    if (placement != Placement::Device) pinned_ = device.createPinnedMemory(capacity * sizeof(T));
    capacity_ = capacity;
  }

  /// Reallocates, discarding the contents, if the capacity is below `count`. Returns whether it did.
  /// `growthMargin` is the fraction of extra capacity.
  bool reserve(Device& device, std::size_t count, Placement placement, double growthMargin = 0.03) {
    constexpr std::size_t kMinExtraElements = 8;
    if (capacity_ >= count && capacity_ > 0) return false;
    allocate(device, count + static_cast<std::size_t>(growthMargin * count) + kMinExtraElements, placement);
    return true;
  }

  /// Reserves, and copies `values` to the host copy.
  void assign(Device& device, std::span<const T> values, Placement placement) {
    reserve(device, values.size(), placement);
    std::ranges::copy(values, host());
  }

  [[nodiscard]] std::size_t capacity() const { return capacity_; }
  [[nodiscard]] T* host() const { return pinned_ ? reinterpret_cast<T*>(pinned_->bytes().data()) : nullptr; }
  /// The host copy as a kernel argument, or null if kernels cannot access host memory.
  [[nodiscard]] Buffer* getMappedHostBuffer() const { return pinned_->getDeviceView(); }

  [[nodiscard]] Slice<T> all() const { return {{buffer_.get(), 0, capacity_ * sizeof(T)}, host(), host()}; }
  [[nodiscard]] Slice<T> slice(std::size_t first, std::size_t count) const {
    return all().slice(first, count);
  }

 private:
  std::unique_ptr<Buffer> buffer_;
  std::unique_ptr<PinnedMemory> pinned_;
  std::size_t capacity_ = 0;
};

}  // namespace pairbench
