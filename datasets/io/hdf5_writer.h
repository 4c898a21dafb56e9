// Creates HDF5 groups, datasets and attributes. Private to datasets/io.
#pragma once

#include <cstddef>
#include <string_view>

#include "datasets/io/hdf5_handle.h"
#include "datasets/model/atom_labels.h"

namespace pairbench::hdf5 {

/// Returns a creation property list without timestamps, so that equal content gives equal bytes.
Handle createUntimedCreationList(hid_t listClass);
Handle createFixedStringType(std::size_t width);

Handle addGroup(const Handle& parent, const char* name);

void addAttribute(const Handle& owner, const char* name, hid_t type, const Shape& shape, const void* values);
/// Variable-length, which h5py and MDAnalysis read as text.
void addStringAttribute(const Handle& owner, const char* name, std::string_view text);
/// Fixed-length, as H5MD requires. With a shape, `text` is that many strings of equal length.
void addFixedStringAttribute(const Handle& owner, const char* name, std::string_view text,
                             const Shape& shape = {});

template <typename Number>
void addNumberAttribute(const Handle& owner, const char* name, Number value) {
  addAttribute(owner, name, getNativeType<Number>(), {}, &value);
}

/// `values` may be null, to write them later.
Handle addTypedDataset(const Handle& parent, const char* name, hid_t type, const Shape& shape,
                       const void* values);

/// Writes UTF-8 strings of the length of the longest name. An empty list writes nothing.
void addNameDataset(const Handle& parent, const char* name, const NameList& names);

template <typename Number>
Handle addDataset(const Handle& parent, const char* name, const Shape& shape, const void* values,
                  std::string_view unit = {}) {
  Handle dataset = addTypedDataset(parent, name, getNativeType<Number>(), shape, values);
  if (!unit.empty()) addStringAttribute(dataset, "unit", unit);
  return dataset;
}

}  // namespace pairbench::hdf5
