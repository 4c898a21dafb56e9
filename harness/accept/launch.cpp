#include "harness/accept/launch.h"

#include <cstdlib>

#include "harness/common/ranks.h"

namespace pairbench::accept {

Launch detectLaunch() {
  const auto isSet = [](const char* name) { return std::getenv(name) != nullptr; };
  Launch launch;
  // mpirun starts its daemons with srun, and may pass one node's Slurm variables to every rank.
  launch.isSrunTask = isSet("SLURM_STEP_NUM_TASKS") && isSet("SLURM_PROCID") && !isSet("SLURM_PTY_PORT") &&
                      !isSet("OMPI_COMM_WORLD_SIZE") && !isSet("MPI_LOCALRANKID");
  if (const char* name = std::getenv("SLURMD_NODENAME"); name != nullptr && launch.isSrunTask)
    launch.nodeName = name;
  if (countLaunchedProcesses() <= 1) return launch;
  launch.mode = Ranks::canInitializeMpi() ? LaunchMode::Mpi : LaunchMode::Independent;
  for (const char* name : {"SLURM_LOCALID", "MPI_LOCALRANKID", "OMPI_COMM_WORLD_LOCAL_RANK"})
    launch.nodeLocalIndex = getIntegerVariable(name).value_or(launch.nodeLocalIndex);
  return launch;
}

}  // namespace pairbench::accept
