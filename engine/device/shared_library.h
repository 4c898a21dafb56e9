#pragma once

#include <dlfcn.h>

#include <filesystem>
#include <string>

#include "support/errors.h"

namespace pairbench {

/// A vendor's library, loaded at run time and never unloaded, since such libraries start threads.
class SharedLibrary {
 public:
  explicit SharedLibrary(const std::string& name) : handle_(dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL)) {
    if (handle_ == nullptr) error_ = dlerror();
  }

  [[nodiscard]] bool isLoaded() const { return handle_ != nullptr; }
  [[nodiscard]] const std::string& getError() const { return error_; }

  /// Returns null if the library lacks `symbol`.
  template <class Pointer>
  [[nodiscard]] Pointer find(const char* symbol) const {
    return isLoaded() ? reinterpret_cast<Pointer>(dlsym(handle_, symbol)) : nullptr;
  }

  template <class Pointer>
  void loadSymbol(Pointer& function, const char* symbol) const {
    function = find<Pointer>(symbol);
    if (function == nullptr)
      throw DeviceError(std::string("the library is too old: it lacks the symbol ") + symbol);
  }

  /// The path of the file that defines `symbol`.
  [[nodiscard]] std::filesystem::path getSymbolPath(const char* symbol) const {
    Dl_info info{};
    return dladdr(find<void*>(symbol), &info) != 0 ? info.dli_fname : "";
  }

 private:
  void* handle_;
  std::string error_;
};

}  // namespace pairbench
