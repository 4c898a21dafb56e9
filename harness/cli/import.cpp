#include <memory>

#include "harness/cli/options.h"
#include "harness/tools/import_command.h"

namespace pairbench::cli {
namespace {

Action declareImport(CLI::App& app) {
  auto options = std::make_shared<importing::Options>();
  auto output = std::make_shared<std::string>();
  using Names = std::vector<std::string>;
  app.add_option_function<Names>(
         "FILE", [options](const Names& names) { options->inputs.assign(names.begin(), names.end()); },
         "In any order: .top, .gro and .mdp; .tpr; prmtop and inpcrd or rst7; OpenMM's System and "
         "State; a LAMMPS input script; or a directory, such as CHARMM-GUI's")
      ->required();
  app.add_option("-o,--output", *output, "The system file to write")
      ->required()
      ->check(requireNonEmpty())
      ->type_name("OUT.h5");
  app.add_option_function<std::string>(
         "--frames", [options](const std::string& name) { options->frames = name; },
         std::string("Read the frames from a trajectory: H5MD, AMBER NetCDF, .gro") +
             (importing::hasChemfiles() ? ", XTC, TRR or DCD"
                                        : " (this build lacks chemfiles, for XTC, TRR and DCD)"))
      ->type_name("FILE");
  app.add_option("--max-frames", options->maxFrames, "Read only the first N frames")
      ->check(requireRange(1, kMaxFrames))
      ->type_name("N");
  app.add_option_function<Names>(
         "-I,--include",
         [options](const Names& names) { options->includeDirectories.assign(names.begin(), names.end()); },
         "A directory to search for the includes of a .top file or a LAMMPS script")
      ->allow_extra_args(false)
      ->type_name("DIRECTORY");
  app.add_option("-D,--define", options->defines,
                 "Define a macro for a .top file, or a variable for a LAMMPS script")
      ->allow_extra_args(false)
      ->type_name("NAME[=VALUE]");
  app.add_option("--gmx", options->gmx, "The GROMACS program that reads a .tpr file")
      ->capture_default_str()
      ->type_name("PATH");
  addPhysicsOptions(app, options->physics);
  return [options, output] { return runImportCommand(*options, *output); };
}

const Command kImportCommand("import", "Convert GROMACS, AMBER, OpenMM or LAMMPS files to a system file",
                             declareImport);

}  // namespace
}  // namespace pairbench::cli
