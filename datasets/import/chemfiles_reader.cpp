#include "datasets/import/chemfiles_reader.h"

#include <fmt/format.h>

#include "support/errors.h"

#ifdef PAIRBENCH_CHEMFILES
#include <chemfiles.h>

#include <algorithm>
#include <memory>

namespace pairbench::importing {
namespace {

template <typename Object>
auto adoptChemfilesObject(Object* object) {
  return std::unique_ptr<Object, void (*)(const void*)>(object, chfl_free);
}

template <typename Value>
std::optional<Value> getFrameProperty(const CHFL_FRAME* frame, const char* name,
                                      chfl_status (*get)(const CHFL_PROPERTY*, Value*)) {
  const auto property = adoptChemfilesObject(chfl_frame_get_property(frame, name));
  Value value{};
  return property && get(property.get(), &value) == CHFL_SUCCESS ? std::optional(value) : std::nullopt;
}

}  // namespace

bool hasChemfiles() { return true; }

Coordinates readWithChemfiles(const std::string& path, const char* format, const FrameRequest& request) {
  const auto checkCall = [&](bool succeeded) {
    if (!succeeded)
      throw InputError(fmt::format("{}: cannot read it as {}: {}", path, format, chfl_last_error()));
  };
  static thread_local std::string lastWarning;
  lastWarning.clear();
  chfl_set_warning_callback([](const char* text) { lastWarning = text; });
  const std::unique_ptr<CHFL_TRAJECTORY, void (*)(const CHFL_TRAJECTORY*)> file(
      chfl_trajectory_with_format(path.c_str(), 'r', format), chfl_trajectory_close);
  std::uint64_t storedFrameCount = 0;
  checkCall(file && chfl_trajectory_nsteps(file.get(), &storedFrameCount) == CHFL_SUCCESS);

  Coordinates coordinates{path, request};
  if (!lastWarning.empty()) {  // for example, a DCD file ends within a frame
    coordinates.assumed.insert(fmt::format("that {} is valid, despite this warning: {}", path, lastWarning));
  }
  std::vector<Vec3d> positions;
  const auto frame = adoptChemfilesObject(chfl_frame());
  std::uint64_t index = 0;
  for (; index < storedFrameCount && coordinates.trajectory.frames.size() < request.maxFrames; ++index) {
    checkCall(chfl_trajectory_read(file.get(), frame.get()) == CHFL_SUCCESS);
    // A TRR frame may contain only velocities or forces.
    if (!getFrameProperty(frame.get(), "has_positions", chfl_property_get_bool).value_or(true)) continue;
    chfl_vector3d* angstroms = nullptr;
    std::uint64_t atomCount = 0;
    checkCall(chfl_frame_positions(frame.get(), &angstroms, &atomCount) == CHFL_SUCCESS);
    coordinates.checkLimits(std::min<std::size_t>(storedFrameCount, request.maxFrames), atomCount);
    positions.resize(atomCount);
    for (std::size_t i = 0; i < 3 * atomCount; ++i)
      positions[i / 3][i % 3] = angstroms[i / 3][i % 3] / kAngstromsPerNm;
    const auto cell = adoptChemfilesObject(chfl_cell_from_frame(frame.get()));
    chfl_vector3d columns[3];
    checkCall(cell && chfl_cell_matrix(cell.get(), columns) == CHFL_SUCCESS);
    Box box;
    for (std::size_t i = 0; i < 9; ++i) box[i / 3][i % 3] = columns[i % 3][i / 3] / kAngstromsPerNm;
    // Programs disagree on the unit of a DCD file's time step.
    const bool hasTime = std::string_view(format) != "DCD";
    coordinates.addFrame(
        box, positions,
        hasTime ? getFrameProperty(frame.get(), "time", chfl_property_get_double) : std::nullopt);
  }
  coordinates.hasMoreFrames = index < storedFrameCount;
  return coordinates;
}

}  // namespace pairbench::importing

#else

namespace pairbench::importing {

bool hasChemfiles() { return false; }

Coordinates readWithChemfiles(const std::string& path, const char* format, const FrameRequest& /*request*/) {
  throw InputError(fmt::format(
      "{}: this build cannot read {} files. Build with chemfiles (chemfiles-lib on conda-forge), or convert "
      "the trajectory to H5MD, AMBER NetCDF or .gro",
      path, format));
}

}  // namespace pairbench::importing

#endif
