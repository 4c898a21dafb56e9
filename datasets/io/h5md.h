// Reads the particle data that H5MD defines. Private to datasets/io.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "datasets/io/dataset_units.h"
#include "datasets/io/hdf5_node.h"
#include "datasets/model/dataset.h"

namespace pairbench::h5md {

/// Returns `/particles/system`, or else the only group in `/particles` that has positions.
hdf5::Node getParticleGroup(const hdf5::Node& root);

/// How the element `id` relates to the rows of the positions. A later enumerator takes precedence across
/// frames.
enum class IdOrder { RowIndex, Ascending, Permuted };

struct ParticleFrames {
  Trajectory trajectory;  // in nm and ps, with reduced boxes, sorted by id; the positions are not validated
  bool hasMoreFrames = false;
  hdf5::DatasetUnit positionUnit, boxUnit;
  IdOrder idOrder = IdOrder::RowIndex;

  [[nodiscard]] bool hasLengthUnit() const { return positionUnit.text && boxUnit.text; }
};

/// Reads the first `maxFrames` frames. The size limits apply to those frames only.
ParticleFrames readFrames(const hdf5::Node& particles, std::size_t maxFrames);

/// Returns the row indices in ascending order of `ids`. Throws, naming `dataset`, if an id is negative or
/// repeated.
std::vector<std::int32_t> sortRowsById(std::span<const std::int64_t> ids, const hdf5::Node& dataset);

template <typename Value>
std::vector<Value> gatherRows(std::span<const Value> values, const std::vector<std::int32_t>& rows) {
  std::vector<Value> gathered;
  gathered.reserve(rows.size());
  for (const std::int32_t row : rows) gathered.push_back(values[row]);
  return gathered;
}

}  // namespace pairbench::h5md
