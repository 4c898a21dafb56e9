// Reads the groups that pairbench adds to H5MD. Private to datasets/io.
#pragma once

#include <fmt/format.h>

#include <array>
#include <vector>

#include "datasets/io/dataset_units.h"
#include "datasets/io/hdf5_node.h"
#include "datasets/model/dataset.h"

namespace pairbench::hdf5 {

/// The version of the H5MD module `nonbonded` that is written.
inline constexpr std::array<std::int32_t, 2> kFormatVersion{1, 1};

/// Throws unless every attribute and child of `/parameters/nonbonded` is part of the format or an annotation.
/// An ignored parameter would silently take its default.
void rejectUnknownParameters(const Node& parameters);

/// Throws if `group` has a child whose name starts with `prefix` and is not in `knownNames`. Call it when the
/// optional dataset `expectedPath` is absent, because that child is then probably its misspelling.
void rejectMisnamedChild(const Node& group, std::string_view prefix, std::string_view expectedPath,
                         std::initializer_list<std::string_view> knownNames = {});

/// Reads the interactions, grid settings, time step, source and 1-4 pairs into `dataset`.
void readParameters(const Node& root, const Node& parameters, const DatasetUnit& positionUnit,
                    Dataset& dataset);

/// Reads `/reference`.
StoredForces readStoredForces(const Node& group);

/// Reads the attributes <prefix>grid, <prefix>spacing and <prefix>order, and validates them.
PmeSettings readPmeSettings(const Node& group, const std::string& prefix);

/// Checks that `dataset` is empty or has `kColumnCount` columns, and allocates its rows.
template <typename Number, std::size_t kColumnCount>
std::vector<std::array<Number, kColumnCount>> allocateRows(const Node& dataset, hsize_t maxRowCount) {
  const Shape shape = dataset.getShape();
  dataset.requireShape(shape == Shape{0} || (shape.size() == 2 && shape[1] == kColumnCount),
                       fmt::format("N x {}", kColumnCount));
  if (shape[0] > maxRowCount)
    dataset.throwError(fmt::format("has {} rows: the limit is {}", shape[0], maxRowCount));
  dataset.requireStored(shape);
  return std::vector<std::array<Number, kColumnCount>>(shape[0]);
}

std::vector<AtomPair> readAtomPairs(const Node& dataset, hsize_t maxPairCount);

}  // namespace pairbench::hdf5
