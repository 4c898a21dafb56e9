// The `unit` attributes of HDF5 datasets, and the detection of missing ones. Private to datasets/io.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "datasets/io/hdf5_node.h"
#include "engine/model/system.h"

namespace pairbench::hdf5 {

struct DatasetUnit {
  std::string datasetPath;
  std::optional<std::string> text;  // empty if the file states no unit
  double factor = 1;                // to the target unit
};

/// Reads the attribute `unit` (or `units`) of `dataset`, or else of the first of `groups` that has one.
DatasetUnit readUnit(const Node& dataset, std::string_view targetUnit,
                     std::initializer_list<const Node*> groups = {});

/// Throws if one of `units` is not the default and another is not stated: that one could be in either unit.
void rejectMixedUnits(const std::vector<DatasetUnit>& units);

/// For a frame whose file does not state its length unit. Throws if the values appear to be in Angstrom.
void rejectLikelyAngstrom(const System& system, const Frame& frame);

}  // namespace pairbench::hdf5
