#include "engine/vector_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>

#include "engine/model/errors.h"

namespace pairbench {
namespace {

constexpr std::size_t kMinParallelVectorCount = 20'000;
/// With kMaxAtoms, these keep an extent in bytes below 2^63.
constexpr std::size_t kMaxAtomStride = std::size_t{1} << 32;
constexpr std::size_t kMaxElementOffset = std::size_t{1} << 56;

template <class Element, class Vector>
void gatherElements(const void* source, const VectorLayout layout, std::span<Vector> destination) {
  const Element* first = static_cast<const Element*>(source) + layout.offset;
#pragma omp parallel for if (destination.size() > kMinParallelVectorCount)
  for (std::size_t atom = 0; atom < destination.size(); ++atom) {
    const Element* x = first + atom * layout.atomStride;
    destination[atom][0] = x[0];
    destination[atom][1] = x[layout.componentStride];
    destination[atom][2] = x[2 * layout.componentStride];
  }
}

template <class Element, class Vector>
void scatterElements(std::span<const Vector> source, void* destination, const VectorLayout layout,
                     WriteMode mode) {
  Element* first = static_cast<Element*>(destination) + layout.offset;
#pragma omp parallel for if (source.size() > kMinParallelVectorCount)
  for (std::size_t atom = 0; atom < source.size(); ++atom) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      Element& element = first[atom * layout.atomStride + axis * layout.componentStride];
      element = mode == WriteMode::Accumulate ? element + source[atom][axis] : source[atom][axis];
    }
  }
}

template <class Vector>
void gatherAnyType(const void* source, const VectorLayout& layout, std::span<Vector> destination) {
  if (layout.type == ScalarType::Float32) return gatherElements<float>(source, layout, destination);
  gatherElements<double>(source, layout, destination);
}

template <class Vector>
void scatterAnyType(std::span<const Vector> source, void* destination, const VectorLayout& layout,
                    WriteMode mode) {
  if (layout.type == ScalarType::Float32) return scatterElements<float>(source, destination, layout, mode);
  scatterElements<double>(source, destination, layout, mode);
}

}  // namespace

std::size_t VectorLayout::computeExtentBytes(std::size_t atomCount) const {
  if (atomCount == 0) return 0;
  return (offset + (atomCount - 1) * atomStride + 2 * componentStride + 1) * getElementBytes();
}

void validateVectorArray(std::string_view name, const void* address, const VectorLayout& layout,
                         std::size_t atomCount) {
  if (atomCount == 0) return;
  if (address == nullptr) throw InputError(fmt::format("{} is null", name));
  if (reinterpret_cast<std::uintptr_t>(address) % layout.getElementBytes() != 0) {
    throw InputError(
        fmt::format("{} is not aligned to its {}-byte elements", name, layout.getElementBytes()));
  }
  const auto [type, offset, atomStride, componentStride] = layout;
  if (atomStride > kMaxAtomStride || std::max(offset, componentStride) > kMaxElementOffset) {
    throw InputError(fmt::format("{} has a negative or too large offset ({}) or stride ({} and {} elements)",
                                 name, static_cast<std::ptrdiff_t>(offset),
                                 static_cast<std::ptrdiff_t>(atomStride),
                                 static_cast<std::ptrdiff_t>(componentStride)));
  }
  const bool atomsAreDisjoint = atomCount == 1 || atomStride > 2 * componentStride ||
                                (atomStride > 0 && componentStride > (atomCount - 1) * atomStride);
  if (componentStride == 0 || !atomsAreDisjoint) {
    throw InputError(
        fmt::format("{} has overlapping elements: its atom stride is {} and its component stride {}", name,
                    atomStride, componentStride));
  }
}

void gatherVectors(const void* source, const VectorLayout& layout, std::span<Vec3f> destination) {
  gatherAnyType(source, layout, destination);
}
void gatherVectors(const void* source, const VectorLayout& layout, std::span<Vec3d> destination) {
  gatherAnyType(source, layout, destination);
}
void scatterVectors(std::span<const Vec3f> source, void* destination, const VectorLayout& layout,
                    WriteMode mode) {
  scatterAnyType(source, destination, layout, mode);
}
void scatterVectors(std::span<const Vec3d> source, void* destination, const VectorLayout& layout,
                    WriteMode mode) {
  scatterAnyType(source, destination, layout, mode);
}

}  // namespace pairbench
