#include <memory>

#include "harness/cli/options.h"
#include "harness/verify/forces_command.h"

namespace pairbench::cli {
namespace {

Action declareForces(CLI::App& app) {
  auto request = std::make_shared<WriteForcesRequest>();
  addSystemArgument(app, request->system);
  app.add_option("-o,--output", request->destination, "The forces file to write")
      ->type_name("OUT.h5")
      ->check(requireNonEmpty())
      ->required();
  app.add_option("--frame", request->frame, "A zero-based frame index")
      ->check(requireRange(0, kMaxFrames - 1))
      ->capture_default_str();
  addForceOptions(app, *request);
  return [request] { return runForcesCommand(*request, getCommandLine()); };
}

const Command kForcesCommand("forces", "Write one frame's forces, energies and virial to a file",
                             declareForces);

}  // namespace
}  // namespace pairbench::cli
