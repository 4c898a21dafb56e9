#include "harness/tools/import_command.h"

#include "datasets/io/files.h"
#include "harness/output/command_outputs.h"

namespace pairbench {

int runImportCommand(const importing::Options& options, const std::string& outputPath) {
  OutputPlan plan{.inputs = {options.inputs.begin(), options.inputs.end()},
                  .files = {{outputPath, FileKind::System}}};
  plan.inputs.emplace_back(options.frames.value_or(""));
  const CommandOutputs checkedBeforeImport(plan);

  const importing::ImportResult imported = importing::importSystem(options);
  // Included topologies and the contents of input directories are known only now.
  plan.inputs = imported.inputPaths;
  const CommandOutputs outputs(plan);
  writeSystemFile(outputPath, imported.dataset);
  outputs.print("Wrote " + outputPath + "\n" + importing::formatImportSummary(imported));
  return 0;
}

}  // namespace pairbench
