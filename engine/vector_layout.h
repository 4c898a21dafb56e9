// The layout of a caller's array of positions or forces, and copies to and from such arrays on the host.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "engine/model/system.h"

namespace pairbench {

enum class ScalarType { Float32, Float64 };

/// Component k of atom i is element `offset + i * atomStride + k * componentStride`. So an array of float4
/// has the strides 4 and 1, and separate x, y and z arrays of length n have 1 and n.
struct VectorLayout {
  ScalarType type = ScalarType::Float32;
  std::size_t offset = 0;
  std::size_t atomStride = 3;
  std::size_t componentStride = 1;

  [[nodiscard]] std::size_t getElementBytes() const {
    return type == ScalarType::Float32 ? sizeof(float) : sizeof(double);
  }
  /// Returns the bytes from the start of the array to the end of its last component.
  [[nodiscard]] std::size_t computeExtentBytes(std::size_t atomCount) const;
};

/// Throws InputError, starting with `name`, if `address` is null or misaligned, or if components overlap.
void validateVectorArray(std::string_view name, const void* address, const VectorLayout& layout,
                         std::size_t atomCount);

void gatherVectors(const void* source, const VectorLayout& layout, std::span<Vec3f> destination);
void gatherVectors(const void* source, const VectorLayout& layout, std::span<Vec3d> destination);

enum class WriteMode { Overwrite, Accumulate };

/// Leaves the elements between the components unchanged.
void scatterVectors(std::span<const Vec3f> source, void* destination, const VectorLayout& layout,
                    WriteMode mode);
void scatterVectors(std::span<const Vec3d> source, void* destination, const VectorLayout& layout,
                    WriteMode mode);

}  // namespace pairbench
