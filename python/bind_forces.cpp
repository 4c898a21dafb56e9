#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include <cstdint>
#include <span>

#include "python/binding.h"

namespace pairbench::python {
namespace {

using OptionalDoubles = std::optional<HostArray<double>>;

struct DeviceHandle {
  Owned<pairbench_device> handle;
  std::string id;
};

struct EngineHandle {
  Owned<pairbench_engine> handle;
  std::string deviceId;
  std::size_t atomCount;
};

nb::list listDevices() {
  const pairbench_device_info* devices = nullptr;
  std::size_t count = 0;
  callLibrary(pairbench_list_devices, &devices, &count);
  nb::list result;
  for (const auto& device : std::span(devices, count))
    result.append(nb::make_tuple(device.id, decodeText(device.name)));
  return result;
}

DeviceHandle openDevice(const char* name) {
  auto device = createOwned(pairbench_destroy_device, pairbench_open_device, name);
  pairbench_device_info info{};
  callLibrary(pairbench_get_device_info, device.get(), &info);
  return {std::move(device), info.id};
}

EngineHandle createEngine(const DeviceHandle& device, const SystemHandle& system, const char* terms,
                          bool deterministic) {
  const pairbench_engine_options options{terms, deterministic};
  return {createOwned(pairbench_destroy_engine, pairbench_create_engine, device.handle.get(),
                      system.handle.get(), &options),
          device.id, system.info.topology.atom_count};
}

nb::tuple convertValues(std::span<const double> values) {
  nb::list list;
  for (const double value : values) list.append(value);
  return nb::tuple(list);
}

nb::tuple convertEnergies(const pairbench_energies& energies) {
  return nb::make_tuple(energies.coulomb, energies.vdw, convertValues(energies.virial));
}

pairbench_step makeStep(const VectorArgument& positions, const VectorArgument& forces,
                        const OptionalDoubles& box, pairbench_energies* energies) {
  return {.positions = positions.data(),
          .position_layout = positions.layout,
          .box = getDataOrNull(box),
          .forces = forces.data(),
          .force_layout = forces.layout,
          .energies = energies};
}

nb::object computeForces(const EngineHandle& engine, nb::handle positions, nb::handle forces,
                         const OptionalDoubles& box, bool accumulate, bool computesEnergies,
                         std::uintptr_t stream) {
  const VectorArgument input("positions", positions, engine.atomCount, ArrayAccess::Read, engine.deviceId);
  const VectorArgument output("forces", forces, engine.atomCount, ArrayAccess::Write, engine.deviceId);
  pairbench_energies energies{};
  pairbench_step step = makeStep(input, output, box, computesEnergies ? &energies : nullptr);
  step.accumulate = accumulate;
  step.stream = reinterpret_cast<void*>(stream);  // NOLINT(performance-no-int-to-ptr)
  callLibrary(pairbench_compute_forces, engine.handle.get(), &step);
  return computesEnergies ? nb::object(convertEnergies(energies)) : nb::none();
}

nb::tuple computeReference(const SystemHandle& system, const char* terms, nb::handle positions,
                           nb::handle forces, const OptionalDoubles& box) {
  const std::size_t atomCount = system.info.topology.atom_count;
  const VectorArgument input("positions", positions, atomCount, ArrayAccess::Read);
  const VectorArgument output("forces", forces, atomCount, ArrayAccess::Write);
  pairbench_energies energies{};
  const pairbench_step step = makeStep(input, output, box, &energies);
  callLibrary(pairbench_compute_reference, system.handle.get(), terms, &step);
  return convertEnergies(energies);
}

/// The tuples have the fields of the classes in _verification.py.
nb::tuple convertVerdict(const pairbench_verdict& verdict) {
  nb::list checks;
  for (const pairbench_check& check : std::span(verdict.checks, verdict.check_count)) {
    checks.append(nb::make_tuple(check.name, check.passed != 0, check.error, check.tolerance,
                                 decodeText(check.detail)));
  }
  nb::list atoms;
  for (const pairbench_atom_error& atom : std::span(verdict.worst_atoms, verdict.worst_atom_count)) {
    atoms.append(nb::make_tuple(atom.atom, atom.passed != 0, convertValues(atom.force),
                                convertValues(atom.expected), atom.error, atom.tolerance,
                                decodeText(atom.diagnosis)));
  }
  return nb::make_tuple(verdict.passed != 0, decodeText(verdict.reason), verdict.relative_rms_error, checks,
                        atoms);
}

nb::tuple verifyForces(const SystemHandle& system, const char* terms, nb::handle positions, nb::handle forces,
                       const OptionalDoubles& box, const OptionalDoubles& coulomb, const OptionalDoubles& vdw,
                       const OptionalDoubles& virial, double tolerance, double accuracy) {
  const std::size_t atomCount = system.info.topology.atom_count;
  const VectorArgument frame("positions", positions, atomCount, ArrayAccess::Read);
  const VectorArgument subject("forces", forces, atomCount, ArrayAccess::Read);
  const pairbench_comparison comparison{.terms = terms,
                                        .positions = frame.data(),
                                        .position_layout = frame.layout,
                                        .box = getDataOrNull(box),
                                        .forces = subject.data(),
                                        .force_layout = subject.layout,
                                        .energy_coulomb = getDataOrNull(coulomb),
                                        .energy_vdw = getDataOrNull(vdw),
                                        .virial = getDataOrNull(virial),
                                        .tolerance = tolerance,
                                        .accuracy = accuracy};
  return convertVerdict(
      *createOwned(pairbench_destroy_verdict, pairbench_verify_forces, system.handle.get(), &comparison));
}

}  // namespace

void bindForces(nb::module_& module) {
  nb::class_<DeviceHandle>(module, "Device").def_ro("id", &DeviceHandle::id);
  nb::class_<EngineHandle>(module, "Engine").def("compute", computeForces);
  module.def("list_devices", listDevices);
  module.def("open_device", openDevice);
  module.def("create_engine", createEngine);
  module.def("compute_reference", computeReference);
  module.def("verify_forces", verifyForces);
}

}  // namespace pairbench::python
