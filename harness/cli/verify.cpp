#include <fmt/format.h>

#include <charconv>
#include <memory>

#include "harness/cli/options.h"
#include "harness/verify/verify_command.h"
#include "support/errors.h"
#include "support/strings.h"

namespace pairbench::cli {
namespace {

void parseFrameOption(VerifyRequest& request, const std::string& text) {
  request.frames.isAll = toLowercase(text) == "all";
  if (request.frames.isAll) return;
  const auto [end, error] =
      std::from_chars(text.data(), text.data() + text.size(), request.frames.index.emplace());
  if (error != std::errc() || *end != '\0') {
    throw InputError(fmt::format("--frame: '{}' is neither a frame index nor `all`", text));
  }
}

/// Returns --forces.
CLI::Option* addForceFileOptions(CLI::App& app, ForceFileRequest& request) {
  CLI::Option* forces =
      addPathOption(app, "--forces", request.path,
                    "Verify this file instead of a device: TRR, a LAMMPS dump, AMBER NetCDF, .npy, "
                    "three columns of text, or HDF5");
  for (CLI::Option* option : {
           app.add_option("--subtract", request.subtractPath,
                          "Forces to subtract from --forces first, such as a rerun with bonded terms only")
               ->type_name("FILE")
               ->check(requireNonEmpty()),
           app.add_option(
                  "--units", request.units,
                  "The units of files that state none: LAMMPS's real, metal or lj, or a force unit such as "
                  "kcal/mol/Angstrom. .npy and columns default to kJ/mol/nm")
               ->type_name("NAME")
               ->check(requireNonEmpty()),
           app.add_option(
                  "--accuracy", request.accuracy,
                  "For another mesh method or grid: compare with the converged Ewald sum, and allow this RMS "
                  "error over the RMS force")
               ->check(requireRange(1e-12, reference::kMaxAccuracy)),
           addEnumOption(app, "--virtual-sites", request.virtualSites, reference::kVirtualSiteForcesNames,
                         "Whether the forces on virtual sites have been spread to their parents"),
       }) {
    option->needs(forces)->group("Force files");
  }
  return forces->group("Force files");
}

std::string lowercaseUnlessFile(const std::string& against) {
  const std::string lower = toLowercase(against);
  return isForcesFileName(lower) ? against : lower;
}

Action declareVerify(CLI::App& app) {
  auto request = std::make_shared<VerifyRequest>();
  addSystemArgument(app, request->systems);
  app.add_option("--against", request->against,
                 "reference, stored, a forces file, or a device such as opencl:0")
      ->transform(lowercaseUnlessFile)
      ->capture_default_str();
  CLI::Option* forces = addForceFileOptions(app, request->file);
  app.add_option_function<std::string>(
         "--frame", [request](const std::string& text) { parseFrameOption(*request, text); },
         "A zero-based frame index, or all frames in order, reusing pair lists as in a run. The default is "
         "0, or every frame of --forces")
      ->type_name("K|all");
  addForceOptions(app, *request);
  forces->excludes("--device");
  return [request] { return runVerifyCommand(*request, getCommandLine()); };
}

const Command kVerifyCommand("verify", "Verify the forces of a device or a file, atom by atom",
                             declareVerify);

}  // namespace
}  // namespace pairbench::cli
