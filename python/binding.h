// What the parts of the extension module share: handles, status checks and DLPack arrays.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <pairbench.h>

#include <memory>
#include <optional>
#include <string>

namespace pairbench::python {

namespace nb = nanobind;

template <class Handle>
using Owned = std::unique_ptr<Handle, void (*)(Handle*)>;

/// A C-contiguous host array that the Python layer has already validated.
template <class T>
using HostArray = nb::ndarray<const T, nb::c_contig, nb::device::cpu>;

template <class T>
const T* getDataOrNull(const std::optional<HostArray<T>>& array) {
  return array ? array->data() : nullptr;
}

struct SystemHandle {
  Owned<pairbench_system> handle;
  pairbench_system_info info;
};

/// Replaces invalid UTF-8, which a path or an excerpt of a file may contain.
nb::object decodeText(const char* text);
[[noreturn]] void raiseError(pairbench_status status, const std::string& message);
/// Raises the library's error, or issues its warning.
void checkStatus(pairbench_status status);

/// Releases the GIL for one call of the library. Unlike nb::gil_scoped_release, it is safe in a daemon thread
/// while the interpreter exits.
class LibraryCallScope {
 public:
  LibraryCallScope();
  LibraryCallScope(const LibraryCallScope&) = delete;
  LibraryCallScope& operator=(const LibraryCallScope&) = delete;
  ~LibraryCallScope();

 private:
  PyThreadState* threadState_;
};

/// Calls a function of the C interface without the GIL, and checks its status.
template <class... Parameters, class... Arguments>
void callLibrary(pairbench_status (*function)(Parameters...), Arguments... arguments) {
  pairbench_status status{};
  {
    const LibraryCallScope scope;
    status = function(arguments...);
  }
  checkStatus(status);
}

/// The same for a function whose last parameter receives a handle.
template <class Handle, class Function, class... Arguments>
Owned<Handle> createOwned(void (*destroy)(Handle*), Function function, Arguments... arguments) {
  Handle* handle = nullptr;
  try {
    callLibrary(function, arguments..., &handle);
  } catch (...) {
    destroy(handle);  // a warning filter can turn a success into an exception
    throw;
  }
  return {handle, destroy};
}

enum class ArrayAccess { Read, Write };

/// An N x 3 array of any DLPack producer. It keeps the memory alive.
struct VectorArgument {
  /// `source` is a NumPy array or a DLPack capsule. `deviceId` is the device that may hold it besides the
  /// host.
  VectorArgument(const std::string& name, nb::handle source, std::size_t atomCount, ArrayAccess access,
                 const std::string& deviceId = {});

  [[nodiscard]] void* data() const { return const_cast<void*>(array.data()); }

  nb::ndarray<nb::ro> array;
  pairbench_layout layout{};
};

void bindSystems(nb::module_& module);
void bindForces(nb::module_& module);

}  // namespace pairbench::python
