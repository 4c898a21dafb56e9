#include "datasets/io/hdf5_handle.h"

#include <fmt/format.h>

#include <string>

#include "engine/model/errors.h"

namespace pairbench::hdf5 {

hid_t checkStatus(hid_t status, std::string_view context) {
  if (status >= 0) return status;
  std::string reason = "unknown error";
  const auto copyInnermostMessage = [](unsigned depth, const H5E_error2_t* error, void* message) {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(message) = error->desc;
    return herr_t{0};
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, copyInnermostMessage, &reason);
  throw InputError(fmt::format("{}: {}", context, reason));
}

Handle createFileAccessList() {
  H5dont_atexit();  // the library's exit handler crashes on a file that it failed to close
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  checkStatus(H5PLset_loading_state(0));
  Handle access(H5Pcreate(H5P_FILE_ACCESS));
  checkStatus(H5Pset_fapl_sec2(*access));
  checkStatus(H5Pset_file_locking(*access, false, true));
  return access;
}

Handle createDataspace(const Shape& shape) {
  return Handle(H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr));
}

Hyperslab::Hyperslab(hid_t dataset, const Shape& start, const Shape& count)
    : fileSpace(H5Dget_space(dataset)), memorySpace(createDataspace(count)) {
  checkStatus(H5Sselect_hyperslab(*fileSpace, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr));
}

}  // namespace pairbench::hdf5
