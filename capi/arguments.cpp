#include "capi/arguments.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "datasets/model/frame_conversion.h"
#include "engine/model/validate.h"

namespace pairbench::capi {

VectorLayout convertLayout(std::string_view name, const void* array, const pairbench_layout& layout,
                           std::size_t atomCount) {
  // A C caller can store any integer in an enum.
  const auto memory = static_cast<unsigned>(layout.memory);
  const auto type = static_cast<unsigned>(layout.type);
  if (memory > 1 || type > 1) {
    throw InputError(
        fmt::format("the layout of {} has an unknown memory ({}) or type ({})", name, memory, type));
  }
  const VectorLayout result{layout.type == PAIRBENCH_FLOAT32 ? ScalarType::Float32 : ScalarType::Float64,
                            layout.offset, layout.atom_stride != 0 ? layout.atom_stride : 3,
                            layout.component_stride != 0 ? layout.component_stride : 1};
  validateVectorArray(name, array, result, atomCount);
  return result;
}

VectorLayout convertHostLayout(std::string_view name, const void* array, const pairbench_layout& layout,
                               std::size_t atomCount) {
  if (layout.memory == PAIRBENCH_DEVICE) throw InputError(fmt::format("{} must be in host memory", name));
  return convertLayout(name, array, layout, atomCount);
}

std::vector<Vec3d> readHostVectors(std::string_view name, const void* array, const pairbench_layout& layout,
                                   std::size_t atomCount) {
  const VectorLayout converted = convertHostLayout(name, array, layout, atomCount);
  std::vector<Vec3d> vectors(atomCount);
  gatherVectors(array, converted, vectors);
  for (std::size_t atom = 0; atom < atomCount; ++atom) {
    if (std::ranges::all_of(vectors[atom], [](double value) { return std::isfinite(value); })) continue;
    throw InputError(
        fmt::format("{} is not finite for atom {}: ({})", name, atom, fmt::join(vectors[atom], ", ")));
  }
  return vectors;
}

Matrix3d readMatrix(const double* elements) {
  Matrix3d matrix;
  for (int row = 0; row < 3; ++row) std::copy_n(elements + 3 * row, 3, matrix[row].begin());
  return matrix;
}

void writeMatrix(const Matrix3d& matrix, double* elements) {
  for (int row = 0; row < 3; ++row) std::ranges::copy(matrix[row], elements + 3 * row);
}

Box reduceBoxArgument(const Box& box, double range) {
  return prefixErrors("box", [&] {
    const Box reduced = validateAndReduceBox(box);
    validate(reduced, range);
    return reduced;
  });
}

Frame readFrame(const Box& box, const void* positions, const pairbench_layout& layout,
                std::size_t atomCount) {
  Frame frame = makeFrame(box, readHostVectors("positions", positions, layout, atomCount));
  prefixErrors("positions", [&] { validate(frame.positions); });
  return frame;
}

}  // namespace pairbench::capi
