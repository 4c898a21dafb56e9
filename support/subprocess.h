#pragma once

#include <string>
#include <vector>

namespace pairbench {

struct SubprocessOptions {
  /// NAME=VALUE entries that extend or override this process's environment. The last entry for a name wins.
  std::vector<std::string> environment;
  /// If not empty, the child's standard output is closed once this text has been read from it.
  std::string stopMarker;
};

struct SubprocessResult {
  int status = -1;  // exit status, or 128 + N after signal N
  std::string out, err;
  bool stoppedAtMarker = false;  // `status` then usually reports SIGPIPE
};

/// Runs `command` without a shell, searching PATH for its first element, and waits for it to exit. Its
/// standard input is /dev/null. Throws std::system_error if it cannot be started.
SubprocessResult runSubprocess(std::vector<std::string> command, const SubprocessOptions& options = {});

}  // namespace pairbench
