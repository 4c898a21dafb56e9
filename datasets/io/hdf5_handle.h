// RAII and error handling for the HDF5 C library. Private to datasets/io.
#pragma once

#include <hdf5.h>

#include <cstdint>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace pairbench::hdf5 {

using Shape = std::vector<hsize_t>;

/// Returns `status`, or throws InputError with the library's innermost message if it is negative.
hid_t checkStatus(hid_t status, std::string_view context = "HDF5");

/// Owns an HDF5 identifier of any kind.
class Handle {
 public:
  explicit Handle(hid_t id, std::string_view context = "HDF5") : id_(checkStatus(id, context)) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }

  hid_t operator*() const { return id_; }

 private:
  hid_t id_;
};

/// Disables the library's error printing and plugin loading. Returns a file access property list without file
/// locking, which fails on many network file systems.
Handle createFileAccessList();

Handle createDataspace(const Shape& shape);

template <typename Number>
hid_t getNativeType() {
  if constexpr (std::is_same_v<Number, double>) return H5T_NATIVE_DOUBLE;
  if constexpr (std::is_same_v<Number, float>) return H5T_NATIVE_FLOAT;
  if constexpr (std::is_same_v<Number, std::int64_t>) return H5T_NATIVE_INT64;
  if constexpr (std::is_same_v<Number, std::int32_t>) return H5T_NATIVE_INT32;
}

/// The dataspaces that select a rectangular block of a dataset.
struct Hyperslab {
  Hyperslab(hid_t dataset, const Shape& start, const Shape& count);
  Handle fileSpace;
  Handle memorySpace;
};

}  // namespace pairbench::hdf5
