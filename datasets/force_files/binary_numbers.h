// Decodes integers and IEEE 754 numbers of either byte order.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstring>
#include <vector>

#include "engine/model/system.h"

namespace pairbench {

template <class Number>
Number decodeNumber(const char* bytes, std::endian byteOrder) {
  std::array<char, sizeof(Number)> copy{};
  std::memcpy(copy.data(), bytes, copy.size());
  if (byteOrder != std::endian::native) std::ranges::reverse(copy);
  return std::bit_cast<Number>(copy);
}

/// The layout of an array of 3-vectors. Strides count numbers, not bytes.
struct VectorLayout {
  std::size_t numberSize = sizeof(float);  // or sizeof(double)
  std::endian byteOrder = std::endian::big;
  std::size_t vectorStride = 3;
  std::size_t componentStride = 1;
};

/// The caller checks that `bytes` holds `count` vectors.
inline std::vector<Vec3d> decodeVectors(const char* bytes, std::size_t count, const VectorLayout& layout) {
  std::vector<Vec3d> vectors(count);
  for (std::size_t index = 0; index < count; ++index) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const char* number =
          bytes + (index * layout.vectorStride + axis * layout.componentStride) * layout.numberSize;
      vectors[index][axis] = layout.numberSize == sizeof(float)
                                 ? decodeNumber<float>(number, layout.byteOrder)
                                 : decodeNumber<double>(number, layout.byteOrder);
    }
  }
  return vectors;
}

}  // namespace pairbench
