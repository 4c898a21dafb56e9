// libFuzzer's entry point, which tests/import/fuzz builds and runs. The tests call the same code.
#include "tests/import/fuzz_target.h"

#include <cstdlib>
#include <tuple>

#include "datasets/force_files/force_format.h"
#include "datasets/import/amber/amber.h"
#include "datasets/import/file_format.h"
#include "datasets/import/gromacs/gromacs.h"
#include "datasets/import/gromacs/settings.h"
#include "datasets/import/lammps/lammps.h"
#include "datasets/import/openmm/openmm.h"
#include "engine/model/validate.h"
#include "support/errors.h"

namespace pairbench::test {
namespace {

void validateTopology(importing::Topology topology) {
  topology.system.interactions.ewaldBeta = 3;  // some formats have no settings
  validate(topology.system);
  importing::compactTypes(topology.system);
}

void validateMolecules(importing::MolecularSystem molecular) {
  // A short file can describe a valid system that exceeds the fuzzer's memory limit.
  if (molecular.atomCount + molecular.exclusionCount < 100'000)
    validateTopology(expandMolecules(std::move(molecular)));
}

}  // namespace

bool tryReadText(const std::string& name, std::string_view bytes) {
  using namespace importing;
  const SourceFile source{name, bytes};
  const PreprocessorOptions options{{}, [&](auto, const auto&) {
                                      return SourceFile{"included", getTextAfter(bytes, "\f")};
                                    }};
  Summary summary;
  MolecularSystem molecular;
  try {
    switch (detectFormat({name, getTextBefore(bytes, "\f")})) {
      case Format::Top:
        validateMolecules(readTop(source, options, summary));
        return true;
      case Format::Prmtop:
        validateTopology(readPrmtop(source, summary));
        return true;
      case Format::Dump:
        validateMolecules(readDump(source, getTextAfter(bytes, "\f"), summary));
        return true;
      case Format::OpenmmSystem:
        validateTopology(readOpenmmSystem(source, {}, summary));
        return true;
      case Format::LammpsScript: {
        const auto openFile = [&](std::string_view) {
          return SourceFile{"opened", getTextAfter(bytes, "\f")};
        };
        validateTopology(
            readLammpsInput({name, getTextBefore(bytes, "\f")}, {.openFile = openFile}, summary));
        return true;
      }
      case Format::Mdp:
        applySettings(readMdp(source), molecular, summary);
        std::ignore = readMdp(source).getFlagValues("define", "-D");
        return true;
      case Format::Gro:
        readGro(source, {kMaxFrames});
        return true;
      case Format::AmberRestart:
        readAmberRestart(source, {});
        return true;
      case Format::OpenmmState:
        readOpenmmState(source, {});
        return true;
      default:
        return false;
    }
  } catch (const InputError&) {
    return false;
  }
}

std::size_t tryReadForces(std::string_view bytes, std::size_t atomCount) {
  const importing::SourceFile source{"forces", bytes};
  try {
    const ForceFormat format = detectForceFormat(source);
    const auto units = format == ForceFormat::LammpsDump ? std::optional<std::string>("real") : std::nullopt;
    const auto decoder = makeFrameDecoder(format, source, {atomCount, units});
    std::size_t frameCount = 0;
    for (; decoder; ++frameCount) {
      const std::optional<ForceFrame> frame = decoder->readFrame();
      if (!frame) break;
      if (frame->forces.force.size() != atomCount) std::abort();
    }
    return frameCount;
  } catch (const InputError&) {
    return 0;
  }
}

}  // namespace pairbench::test

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static const char* const name = std::getenv("FUZZ_FILE_NAME");
  // The name of a force file starts with its atom count.
  if (const std::size_t atomCount = name != nullptr ? std::strtoul(name, nullptr, 10) : 0; atomCount > 0) {
    pairbench::test::tryReadForces({data, size}, atomCount);
    return 0;
  }
  pairbench::test::tryReadText(name != nullptr ? name : "input", {data, size});
  return 0;
}
