#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>

#include <algorithm>

#include "python/binding.h"

namespace pairbench::python {
namespace {

using Sizes = std::array<int, 3>;

/// Leaves `member` unchanged if `values` lacks `key`. A string points into `values`.
template <class T>
void readMember(const nb::dict& values, const char* key, T& member) {
  if (!values.contains(key)) return;
  if constexpr (std::is_array_v<T>) {
    std::ranges::copy(nb::cast<Sizes>(values[key]), member);
  } else {
    member = nb::cast<T>(values[key]);
  }
}

pairbench_system_options readOptions(const nb::dict& values) {
  pairbench_system_options options{.has_vdw_switch = values.contains("vdw_switch")};
  readMember(values, "coulomb", options.coulomb);
  readMember(values, "vdw", options.vdw);
  readMember(values, "cutoff", options.cutoff);
  readMember(values, "vdw_cutoff", options.vdw_cutoff);
  readMember(values, "vdw_switch", options.vdw_switch);
  readMember(values, "ewald_rtol", options.ewald_rtol);
  readMember(values, "pme_grid", options.pme_grid);
  readMember(values, "pme_spacing", options.pme_spacing);
  readMember(values, "pme_order", options.pme_order);
  readMember(values, "tile", options.tile);
  return options;
}

template <class Function, class Source>
SystemHandle createSystem(Function function, Source source, const nb::dict& values) {
  const pairbench_system_options options = readOptions(values);
  SystemHandle system{createOwned(pairbench_destroy_system, function, source, &options)};
  callLibrary(pairbench_get_system_info, system.handle.get(), &system.info);
  return system;
}

SystemHandle loadSystem(const nb::bytes& name, const nb::dict& options) {
  return createSystem(pairbench_load_system, name.c_str(), options);
}

/// `oneFourPairs` holds pairbench_one_four_pair records. `values` has the options and the other parameters.
SystemHandle buildSystem(nb::handle positions, const HostArray<double>& box, const HostArray<double>& charges,
                         const HostArray<std::int32_t>& species, const HostArray<double>& c6,
                         const HostArray<double>& c12, const HostArray<std::int32_t>& exclusions,
                         const HostArray<std::uint8_t>& oneFourPairs, const nb::dict& values) {
  const VectorArgument vectors("positions", positions, charges.size(), ArrayAccess::Read);
  pairbench_system_definition definition{
      .topology = {charges.size(), charges.data(), species.data(), c6.shape(0), c6.data(), c12.data(),
                   exclusions.shape(0), exclusions.data(),
                   oneFourPairs.size() / sizeof(pairbench_one_four_pair),
                   reinterpret_cast<const pairbench_one_four_pair*>(oneFourPairs.data())},
      .positions = vectors.data(),
      .position_layout = vectors.layout,
      .box = box.data()};
  readMember(values, "ewald_beta", definition.ewald_beta);
  readMember(values, "vdw_ewald_beta", definition.vdw_ewald_beta);
  readMember(values, "epsilon_r", definition.epsilon_r);
  readMember(values, "epsilon_rf", definition.epsilon_rf);
  readMember(values, "no_potential_shift", definition.no_potential_shift);
  return createSystem(pairbench_build_system, &definition, values);
}

SystemHandle importOpenmm(const char* systemXml, const char* stateXml, const nb::dict& values) {
  pairbench_openmm_input input{systemXml, stateXml};
  readMember(values, "coulomb_grid", input.coulomb_grid);
  readMember(values, "dispersion_grid", input.dispersion_grid);
  return createSystem(pairbench_import_openmm, &input, values);
}

/// Returns flat read-only NumPy views, which keep `owner` alive.
nb::dict getTopology(nb::handle owner) {
  const pairbench_topology& topology = nb::cast<const SystemHandle&>(owner).info.topology;
  nb::dict arrays;
  const auto addView = [&]<class T>(const char* key, const T* data, std::size_t count) {
    static const T kPlaceholder{};  // the data of an empty array may be null
    arrays[key] = nb::ndarray<nb::numpy, const T>(count > 0 ? data : &kPlaceholder, {count}, owner).cast();
  };
  addView("charges", topology.charges, topology.atom_count);
  addView("species", topology.species, topology.atom_count);
  addView("c6", topology.c6, topology.type_count * topology.type_count);
  addView("c12", topology.c12, topology.type_count * topology.type_count);
  addView("exclusions", topology.exclusions, 2 * topology.exclusion_count);
  addView("one_four_pairs", reinterpret_cast<const std::uint8_t*>(topology.one_four_pairs),
          topology.one_four_pair_count * sizeof(pairbench_one_four_pair));
  return arrays;
}

nb::tuple getInfo(const SystemHandle& system) {
  const pairbench_system_info& info = system.info;
  return nb::make_tuple(decodeText(info.name), info.frame_count, decodeText(info.physics),
                        decodeText(info.import_summary));
}

void readFrame(const SystemHandle& system, std::size_t index,
               const nb::ndarray<float, nb::c_contig>& positions,
               const nb::ndarray<double, nb::c_contig>& box) {
  if (positions.size() != 3 * system.info.topology.atom_count || box.size() != 9) {
    throw nb::value_error("positions and box do not have the sizes of this system's frames");
  }
  callLibrary(pairbench_get_frame, system.handle.get(), index, positions.data(), box.data());
}

void saveSystem(const SystemHandle& system, const nb::bytes& path) {
  callLibrary(pairbench_save_system, system.handle.get(), path.c_str());
}

}  // namespace

void bindSystems(nb::module_& module) {
  nb::class_<SystemHandle>(module, "System")
      .def("get_info", getInfo)
      .def("get_topology", getTopology)
      .def("read_frame", readFrame)
      .def("save", saveSystem);
  module.def("load_system", loadSystem);
  module.def("build_system", buildSystem);
  module.def("import_openmm", importOpenmm);
}

}  // namespace pairbench::python
