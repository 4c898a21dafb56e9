#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>

namespace pairbench {

inline std::uintptr_t getAddress(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

/// The host memory that a device has pinned. A copy to or from pageable memory may synchronise the stream.
class PinnedRanges {
 public:
  void add(std::span<const std::byte> range) {
    endByBegin_[getAddress(range.data())] = getAddress(range.data()) + range.size();
  }
  void remove(std::span<const std::byte> range) { endByBegin_.erase(getAddress(range.data())); }
  [[nodiscard]] bool contains(const void* begin, std::size_t bytes) const {
    const auto next = endByBegin_.upper_bound(getAddress(begin));
    return next != endByBegin_.begin() && getAddress(begin) + bytes <= std::prev(next)->second;
  }

 private:
  std::map<std::uintptr_t, std::uintptr_t> endByBegin_;
};

}  // namespace pairbench
