#include "python/binding.h"

#include <unistd.h>

#include <cstring>
#include <shared_mutex>

namespace pairbench::python {
namespace {

/// Each call of the library shares it. The exit takes it, so that no call runs while the drivers unload.
std::shared_mutex exitMutex;

std::string formatShape(const nb::ndarray<nb::ro>& array) {
  nb::list sizes;
  for (std::size_t axis = 0; axis < array.ndim(); ++axis) sizes.append(array.shape(axis));
  return nb::repr(nb::tuple(sizes)).c_str();
}

pairbench_memory selectMemory(const std::string& name, const nb::ndarray<nb::ro>& array,
                              const std::string& deviceId) {
  const int type = array.device_type();
  if (type == nb::device::cpu::value || type == nb::device::cuda_host::value) return PAIRBENCH_HOST;
  if (type == nb::device::cuda_managed::value && deviceId.starts_with("cuda:")) return PAIRBENCH_DEVICE;
  const std::string location = type == nb::device::cuda::value ? "cuda:" + std::to_string(array.device_id())
                                                               : "DLPack device type " + std::to_string(type);
  if (location == deviceId) return PAIRBENCH_DEVICE;
  raiseError(PAIRBENCH_INPUT_ERROR, name + " is on " + location + ", but must be on the host" +
                                        (deviceId.empty() ? "" : " or on the engine's device, " + deviceId));
}

}  // namespace

LibraryCallScope::LibraryCallScope() : threadState_(PyEval_SaveThread()) { exitMutex.lock_shared(); }

LibraryCallScope::~LibraryCallScope() {
  exitMutex.unlock_shared();
  try {
    PyEval_RestoreThread(threadState_);
  } catch (...) {
    // Before 3.14, an exiting interpreter ends this thread with pthread_exit(), whose unwinding would abort
    // the process. Block instead, as later versions do.
    while (true) pause();
  }
}

nb::object decodeText(const char* text) {
  PyObject* result =
      PyUnicode_DecodeUTF8(text, static_cast<Py_ssize_t>(std::strlen(text)), "backslashreplace");
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

void raiseError(pairbench_status status, const std::string& message) {
  const nb::object type = nb::module_::import_("pairbench._errors")
                              .attr(status == PAIRBENCH_INPUT_ERROR ? "InputError" : "DeviceError");
  PyErr_SetObject(type.ptr(), decodeText(message.c_str()).ptr());
  throw nb::python_error();
}

void checkStatus(pairbench_status status) {
  const char* message = pairbench_get_message();
  if (status != PAIRBENCH_OK) raiseError(status, message);
  if (*message != '\0') nb::module_::import_("warnings").attr("warn")(decodeText(message), nb::none(), 2);
}

VectorArgument::VectorArgument(const std::string& name, nb::handle source, std::size_t atomCount,
                               ArrayAccess access, const std::string& deviceId) {
  if (access == ArrayAccess::Read) {
    array = nb::cast<nb::ndarray<nb::ro>>(source, false);
  } else if (nb::ndarray<> writable; nb::try_cast(source, writable, false)) {
    array = nb::ndarray<nb::ro>(writable);
  } else {
    raiseError(PAIRBENCH_INPUT_ERROR, name + " is read-only");
  }
  const bool isDouble = array.dtype() == nb::dtype<double>();
  if (!isDouble && array.dtype() != nb::dtype<float>()) {
    throw nb::type_error((name + " must have the dtype float32 or float64").c_str());
  }
  if (array.ndim() != 2 || array.shape(0) != atomCount || array.shape(1) != 3) {
    raiseError(PAIRBENCH_INPUT_ERROR, name + " has the shape " + formatShape(array) + ", but must have (" +
                                          std::to_string(atomCount) + ", 3)");
  }
  layout = {selectMemory(name, array, deviceId), isDouble ? PAIRBENCH_FLOAT64 : PAIRBENCH_FLOAT32};
  if (atomCount == 0) return;
  // The stride of an axis of length 1 is arbitrary.
  const std::int64_t atomStride = atomCount > 1 ? array.stride(0) : 3;
  if (atomStride <= 0 || array.stride(1) <= 0) {
    raiseError(PAIRBENCH_INPUT_ERROR, name + " is reversed or broadcast: its strides must be positive");
  }
  layout.atom_stride = atomStride;
  layout.component_stride = array.stride(1);
}

}  // namespace pairbench::python

NB_MODULE(_core, module) {  // NOLINT
  // An engine in a user's global variable may outlive the module.
  nanobind::set_leak_warnings(false);
  Py_AtExit([] { pairbench::python::exitMutex.lock(); });
  module.def("get_version", &pairbench_get_version);
  pairbench::python::bindSystems(module);
  pairbench::python::bindForces(module);
}
