// Devices and engines.
#include <memory>
#include <mutex>
#include <optional>

#include "capi/arguments.h"
#include "capi/status.h"
#include "capi/system.h"
#include "engine/device/discovery.h"
#include "engine/force_calculator.h"

using namespace pairbench;
using namespace pairbench::capi;

namespace {

/// A Device is used from one thread at a time.
struct SharedDevice {
  std::unique_ptr<Device> device;
  std::mutex mutex;
};

pairbench_device_info convertDeviceInfo(const DeviceInfo& info) {
  return {info.id.c_str(), info.name.c_str(),
          info.backend == Backend::Cuda ? PAIRBENCH_CUDA : PAIRBENCH_OPENCL};
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
struct pairbench_device {
  explicit pairbench_device(std::unique_ptr<Device> device) : shared(std::make_shared<SharedDevice>()) {
    shared->device = std::move(device);
  }

  std::shared_ptr<SharedDevice> shared;
};

/// The caller locks the device's mutex.
struct pairbench_engine {
  // NOLINTEND(readability-identifier-naming)
  pairbench_engine(std::shared_ptr<SharedDevice> sharedDevice, const LoadedSystem& loaded,
                   const EngineOptions& options)
      : shared(std::move(sharedDevice)),
        calculator(*shared->device, loaded.system, options),
        atomCount_(loaded.system.atomCount()),
        range_(loaded.system.interactions.range()),
        defaultBox_(tileBox(loaded.cell.frames.at(0).box, loaded.tiling)) {}

  void computeStep(const pairbench_step& step) {
    ForceCalculation calculation{
        .box = resolveBox(step.box),
        .writeMode = step.accumulate != 0 ? WriteMode::Accumulate : WriteMode::Overwrite,
        .computesEnergies = step.energies != nullptr};
    const auto positions =
        borrowArray("positions", step.positions, step.position_layout, calculation.positions);
    const auto forces = borrowArray("forces", step.forces, step.force_layout, calculation.forces);
    std::unique_ptr<Stream> stream;
    if ((positions || forces) && step.stream != calculator.stream().getNativeHandle()) {
      stream = prefixErrors("stream", [&] { return shared->device->borrowStream(step.stream); });
    }
    calculation.stream = stream.get();
    if (const std::optional<Energies> energies = calculator.compute(calculation)) {
      *step.energies = {energies->coulomb, energies->vdw};
      writeMatrix(energies->virial, step.energies->virial);
    }
  }

  std::shared_ptr<SharedDevice> shared;
  ForceCalculator calculator;

 private:
  /// Reduces and validates a box only when it changes, because that takes microseconds.
  Box resolveBox(const double* elements) {
    if (elements == nullptr) return defaultBox_;
    if (const Box box = readMatrix(elements); box != latestBox_) {
      reducedBox_ = reduceBoxArgument(box, range_);
      latestBox_ = box;
    }
    return reducedBox_;
  }

  /// Fills `array`, and returns the buffer that it refers to, if any.
  template <class Pointer>
  std::unique_ptr<Buffer> borrowArray(std::string_view name, Pointer address, const pairbench_layout& layout,
                                      VectorArray<Pointer>& array) const {
    array = {.host = address, .layout = convertLayout(name, address, layout, atomCount_)};
    if (layout.memory == PAIRBENCH_HOST || atomCount_ == 0) return nullptr;
    auto buffer = prefixErrors(name, [&] {
      return shared->device->borrowBuffer(const_cast<void*>(address),
                                          array.layout.computeExtentBytes(atomCount_));
    });
    array.buffer = buffer.get();
    return buffer;
  }

  std::size_t atomCount_;
  double range_;
  Box defaultBox_;
  std::optional<Box> latestBox_;
  Box reducedBox_{};
};

pairbench_status pairbench_list_devices(const pairbench_device_info** devices, size_t* count) {
  return runGuarded([&] {
    static const DeviceList list = listDevices();
    static const auto infos = [] {
      std::vector<pairbench_device_info> result(list.devices.size());
      std::ranges::transform(list.devices, result.begin(), convertDeviceInfo);
      return result;
    }();
    *requirePointer(devices, "devices") = infos.data();
    *requirePointer(count, "count") = infos.size();
  });
}

pairbench_status pairbench_open_device(const char* name, pairbench_device** device) {
  return createHandle(device, "device", [&] {
    return std::make_unique<pairbench_device>(
        prefixErrors("device", [&] { return openDevice(name != nullptr ? name : "auto"); }));
  });
}

pairbench_status pairbench_open_stream_device(pairbench_backend backend, void* stream,
                                              pairbench_device** device) {
  return createHandle(device, "device", [&] {
    if (const auto value = static_cast<unsigned>(backend); value > 1) {
      throw InputError(fmt::format("backend is {}, but must be PAIRBENCH_CUDA or PAIRBENCH_OPENCL", value));
    }
    return std::make_unique<pairbench_device>(prefixErrors("stream", [&] {
      return openDevice(
          getStreamContext(backend == PAIRBENCH_CUDA ? Backend::Cuda : Backend::OpenCl, stream));
    }));
  });
}

pairbench_status pairbench_get_device_info(const pairbench_device* device, pairbench_device_info* info) {
  return runGuarded([&] {
    *requirePointer(info, "info") =
        convertDeviceInfo(requirePointer(device, "device")->shared->device->info());
  });
}

void pairbench_destroy_device(pairbench_device* device) { delete device; }

pairbench_status pairbench_create_engine(pairbench_device* device, const pairbench_system* system,
                                         const pairbench_engine_options* options, pairbench_engine** engine) {
  return createHandle(engine, "engine", [&] {
    const auto [terms, deterministic] = options != nullptr ? *options : pairbench_engine_options{};
    const LoadedSystem loaded = requirePointer(system, "system")->selectTerms(terms);
    const std::scoped_lock lock(requirePointer(device, "device")->shared->mutex);
    return std::make_unique<pairbench_engine>(device->shared, loaded,
                                              EngineOptions{.deterministic = deterministic != 0});
  });
}

pairbench_status pairbench_compute_forces(pairbench_engine* engine, const pairbench_step* step) {
  return runGuarded([&] {
    const std::scoped_lock lock(requirePointer(engine, "engine")->shared->mutex);
    engine->computeStep(*requirePointer(step, "step"));
  });
}

pairbench_status pairbench_get_engine_stream(pairbench_engine* engine, void** stream) {
  return runGuarded([&] {
    const std::scoped_lock lock(requirePointer(engine, "engine")->shared->mutex);
    *requirePointer(stream, "stream") = engine->calculator.stream().getNativeHandle();
  });
}

void pairbench_destroy_engine(pairbench_engine* engine) {
  if (engine == nullptr) return;
  const std::shared_ptr<SharedDevice> shared = engine->shared;  // keeps the mutex alive
  const std::scoped_lock lock(shared->mutex);
  delete engine;
}
