// Ownership, errors and queries for OpenCL's C API.
#pragma once

#include <CL/cl.h>
#include <CL/cl_ext.h>

#include <memory>
#include <string>
#include <type_traits>
#include <vector>

namespace pairbench::opencl {

struct Release {
  void operator()(cl_context handle) const { clReleaseContext(handle); }
  void operator()(cl_command_queue handle) const { clReleaseCommandQueue(handle); }
  void operator()(cl_mem handle) const { clReleaseMemObject(handle); }
  void operator()(cl_program handle) const { clReleaseProgram(handle); }
  void operator()(cl_kernel handle) const { clReleaseKernel(handle); }
  void operator()(cl_event handle) const { clReleaseEvent(handle); }
};
template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;
template <class Handle>
using Shared = std::shared_ptr<std::remove_pointer_t<Handle>>;

[[noreturn]] void throwError(cl_int status, const std::string& call, const std::string& details = {});

inline void check(cl_int status, const char* call) {
  if (status != CL_SUCCESS) throwError(status, call);
}

/// Calls a function that returns a new handle, and its status through the last argument.
template <class Function, class... Arguments>
auto createHandle(const std::string& call, Function function, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  auto* handle = function(arguments..., &status);
  if (status != CL_SUCCESS) throwError(status, call);
  return Owned<decltype(handle)>(handle);
}

/// Calls a clGet...Info function, given all but its last three arguments. Strips the terminator of a string.
template <class Value, class Function, class... Arguments>
Value queryInfo(const char* call, Function function, Arguments... arguments) {
  Value value{};
  if constexpr (std::is_same_v<Value, std::string>) {
    std::size_t size = 0;
    check(function(arguments..., 0, nullptr, &size), call);
    value.resize(size + 1);
    check(function(arguments..., size, value.data(), nullptr), call);
    value.resize(value.find('\0'));
  } else {
    check(function(arguments..., sizeof(Value), &value, nullptr),
          call);  // NOLINT(bugprone-sizeof-expression)
  }
  return value;
}

template <class Value>
Value getProperty(cl_device_id device, cl_device_info name) {
  return queryInfo<Value>("clGetDeviceInfo", clGetDeviceInfo, device, name);
}

/// For the queries of extensions, which fail where the driver lacks them.
template <class Value>
bool tryGetProperty(cl_device_id device, cl_device_info name, Value& value) {
  return clGetDeviceInfo(device, name, sizeof value, &value, nullptr) == CL_SUCCESS;
}

/// As queryInfo(), for a property that is an array.
template <class Element, class Function, class... Arguments>
std::vector<Element> queryArray(const char* call, Function function, Arguments... arguments) {
  std::size_t bytes = 0;
  check(function(arguments..., 0, nullptr, &bytes), call);
  std::vector<Element> values(bytes / sizeof(Element));  // NOLINT(bugprone-sizeof-expression)
  check(function(arguments..., bytes, values.data(), nullptr), call);
  return values;
}

}  // namespace pairbench::opencl

#define OPENCL_QUERY_ARRAY(Element, name, ...) \
  ::pairbench::opencl::queryArray<Element>(#name, name, __VA_ARGS__)
#define OPENCL_CALL(name, ...) ::pairbench::opencl::check(name(__VA_ARGS__), #name)
#define OPENCL_CREATE(name, ...) ::pairbench::opencl::createHandle(#name, name, __VA_ARGS__)
#define OPENCL_QUERY(Value, name, ...) ::pairbench::opencl::queryInfo<Value>(#name, name, __VA_ARGS__)
