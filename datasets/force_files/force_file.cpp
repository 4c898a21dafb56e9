#include "datasets/force_files/force_file.h"

#include <fmt/format.h>
#include <sys/mman.h>

#include <utility>

#include "datasets/io/files.h"
#include "datasets/load.h"
#include "support/errors.h"

namespace pairbench {

Forces readMatchingForces(const std::filesystem::path& path, const System& system, TermCheck termCheck) {
  StoredForces stored = readForcesFile(path);
  if (const std::string mismatch = explainTermMismatch(stored, system);
      termCheck == TermCheck::Required && !mismatch.empty()) {
    throw InputError(fmt::format("{}: {}", path.string(), mismatch));
  }
  if (stored.forces.force.size() != system.atomCount()) {
    throw InputError(fmt::format("{} has forces for {} atoms, but the system has {}", path.string(),
                                 stored.forces.force.size(), system.atomCount()));
  }
  return std::move(stored.forces);
}

ForceFile::ForceFile(const std::filesystem::path& path, const System& system,
                     const std::optional<std::string>& units, TermCheck termCheck)
    : source_(importing::mapFile(path)), format_(detectForceFormat(source_)) {
  // The HDF5 signature may also follow a user block, as in MATLAB's files.
  if (format_ == ForceFormat::Columns && identifyHdf5File(path) != Hdf5FileKind::NotHdf5) {
    format_ = ForceFormat::Hdf5;
  }
  if (format_ != ForceFormat::Hdf5) {
    decoder_ = makeFrameDecoder(format_, source_, {system.atomCount(), units});
    return;
  }
  if (units && computeForceUnitFactor(*units) != 1) {
    throw InputError(fmt::format(
        "{}: --units does not apply to HDF5: set the `unit` attribute of /reference/force", source_.name));
  }
  hdf5Frame_.emplace().forces = readMatchingForces(path, system, termCheck);
}

std::optional<ForceFrame> ForceFile::readFrame() {
  if (!decoder_) return std::exchange(hdf5Frame_, std::nullopt);
  std::optional<ForceFrame> frame = decoder_->readFrame();
  // Evicts the pages that were read from the resident set. The mapping is read-only, so no data is lost.
  madvise(const_cast<char*>(source_.bytes.data()), source_.bytes.size(), MADV_DONTNEED);
  return frame;
}

}  // namespace pairbench
