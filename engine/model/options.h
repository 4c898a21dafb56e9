// How an engine runs, and what a step computes.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

namespace pairbench {

enum class StreamMode { Single, Dual, Priority };
enum class SearchMode { Device, Host };
/// Where the home atoms' positions and forces are kept.
enum class DataMode { Offload, Resident };
/// Whether the domains of a DomainSet exchange data through pinned host memory, or from device to device.
enum class HaloMode { Host, Device };

// The command-line spellings, in the order of the enumerators.
inline constexpr std::array<std::string_view, 3> kStreamModeNames = {"single", "dual", "priority"};
inline constexpr std::array<std::string_view, 2> kSearchModeNames = {"device", "host"};
inline constexpr std::array<std::string_view, 2> kDataModeNames = {"offload", "resident"};
inline constexpr std::array<std::string_view, 2> kHaloModeNames = {"host", "device"};

constexpr std::string_view getName(StreamMode mode) {
  return kStreamModeNames.at(static_cast<std::size_t>(mode));
}
constexpr std::string_view getName(SearchMode mode) {
  return kSearchModeNames.at(static_cast<std::size_t>(mode));
}
constexpr std::string_view getName(DataMode mode) {
  return kDataModeNames.at(static_cast<std::size_t>(mode));
}
constexpr std::string_view getName(HaloMode mode) {
  return kHaloModeNames.at(static_cast<std::size_t>(mode));
}

struct EngineOptions {
  StreamMode streams = StreamMode::Dual;
  SearchMode search = SearchMode::Device;
  DataMode data = DataMode::Offload;
  bool deterministic = false;
  bool vectorAtomics = true;            // use them if the device has them
  double initialListCapacityScale = 1;  // scales the first estimate of the list sizes; lists grow as needed
  /// With resident data and no halo, Engine::report() of the latest step returns once the pair lists are up
  /// to date, while the force kernels still run. It costs one more kernel launch.
  bool reportsEarly = false;
  std::optional<HaloMode> halo;  // if empty, it follows `data`

  [[nodiscard]] HaloMode getHaloMode() const {
    return halo.value_or(data == DataMode::Resident ? HaloMode::Device : HaloMode::Host);
  }
  /// As in MD codes, a host that integrates or sorts the atoms sends their charges and types with every
  /// search.
  [[nodiscard]] bool uploadsParametersAtSearch() const {
    return search == SearchMode::Host || data == DataMode::Offload;
  }
};

enum class Output {
  Forces,
  ForcesAndEnergies,
  /// Each force is replaced by (n, 0, 0), where n counts the atom's in-range pairs in this domain's lists.
  /// Without Terms::shortRange there are no lists, and n is 0.
  PairCounts,
};

/// Whether a step without a search rebuilds the inner list.
enum class PruneMode {
  IfNeeded,  // the device decides, which costs a kernel launch
  Always,
  Never,  // the step is invalid if atoms have exceeded the inner buffer
};

/// Pair-list buffers in nm: rlistInner and rlistOuter minus the cut-off. A halo must be rlistOuter wide.
struct ListBuffers {
  double inner = 0;
  double outer = 0;
};

}  // namespace pairbench
