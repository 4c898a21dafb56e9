// How this process was started: alone, as a rank of an MPI job, or as one of several unconnected tasks.
#pragma once

#include <string>

namespace pairbench::accept {

enum class LaunchMode {
  Single,
  /// One of several tasks that cannot form an MPI job, such as those of plain srun.
  Independent,
  Mpi
};

struct Launch {
  LaunchMode mode = LaunchMode::Single;
  bool isSrunTask = false;  // false in an interactive shell and in a batch script
  long nodeLocalIndex = 0;  // among the tasks of this node
  std::string nodeName;     // Slurm's name of this node; empty unless srun started this task
};

/// Reads the environment. Does not initialise MPI.
Launch detectLaunch();

}  // namespace pairbench::accept
