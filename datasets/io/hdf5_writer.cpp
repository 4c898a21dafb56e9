#include "datasets/io/hdf5_writer.h"

#include <algorithm>
#include <string>

namespace pairbench::hdf5 {

Handle createUntimedCreationList(hid_t listClass) {
  Handle creation(H5Pcreate(listClass));
  checkStatus(H5Pset_obj_track_times(*creation, false));
  return creation;
}

Handle createFixedStringType(std::size_t width) {
  Handle type(H5Tcopy(H5T_C_S1));
  checkStatus(H5Tset_size(*type, width));
  checkStatus(H5Tset_strpad(*type, H5T_STR_NULLPAD));
  return type;
}

Handle addGroup(const Handle& parent, const char* name) {
  return Handle(
      H5Gcreate2(*parent, name, H5P_DEFAULT, *createUntimedCreationList(H5P_GROUP_CREATE), H5P_DEFAULT));
}

void addAttribute(const Handle& owner, const char* name, hid_t type, const Shape& shape, const void* values) {
  const Handle attribute(H5Acreate2(*owner, name, type, *createDataspace(shape), H5P_DEFAULT, H5P_DEFAULT));
  checkStatus(H5Awrite(*attribute, type, values));
}

void addStringAttribute(const Handle& owner, const char* name, std::string_view text) {
  const Handle type(H5Tcopy(H5T_C_S1));
  checkStatus(H5Tset_size(*type, H5T_VARIABLE));
  checkStatus(H5Tset_cset(*type, H5T_CSET_UTF8));
  const std::string terminated(text);
  const char* pointer = terminated.c_str();
  addAttribute(owner, name, *type, {}, static_cast<const void*>(&pointer));
}

void addFixedStringAttribute(const Handle& owner, const char* name, std::string_view text,
                             const Shape& shape) {
  const Handle type = createFixedStringType(text.size() / (shape.empty() ? 1 : shape[0]));
  addAttribute(owner, name, *type, shape, text.data());
}

Handle addTypedDataset(const Handle& parent, const char* name, hid_t type, const Shape& shape,
                       const void* values) {
  Handle dataset(H5Dcreate2(*parent, name, type, *createDataspace(shape), H5P_DEFAULT,
                            *createUntimedCreationList(H5P_DATASET_CREATE), H5P_DEFAULT));
  if (values != nullptr) checkStatus(H5Dwrite(*dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
  return dataset;
}

void addNameDataset(const Handle& parent, const char* name, const NameList& names) {
  if (names.empty()) return;
  std::size_t width = 1;
  for (std::size_t index = 0; index < names.size(); ++index) width = std::max(width, names[index].size());
  std::string padded(names.size() * width, '\0');
  for (std::size_t index = 0; index < names.size(); ++index) names[index].copy(&padded[index * width], width);
  const Handle type = createFixedStringType(width);
  checkStatus(H5Tset_cset(*type, H5T_CSET_UTF8));
  addTypedDataset(parent, name, *type, {names.size()}, padded.data());
}

}  // namespace pairbench::hdf5
