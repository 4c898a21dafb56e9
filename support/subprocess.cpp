#include "support/subprocess.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <string_view>
#include <system_error>

namespace pairbench {
namespace {

using CaptureStream = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

CaptureStream adoptCaptureStream(std::FILE* stream) {
  if (stream == nullptr) throw std::system_error(errno, std::generic_category(), "cannot capture output");
  return {stream, std::fclose};
}

/// Appends to `text` until the end of the stream or a non-empty `marker`. Returns whether it found `marker`.
bool readUntilMarker(std::FILE* stream, std::string_view marker, std::string& text) {
  constexpr std::size_t kBlockSize = 1 << 16;
  for (;;) {
    const std::size_t start = text.size();
    text.resize(start + kBlockSize);
    text.resize(start + std::fread(text.data() + start, 1, kBlockSize, stream));
    if (text.size() < start + kBlockSize) return false;
    if (!marker.empty() && text.find(marker, start - std::min(start, marker.size())) != std::string::npos) {
      return true;
    }
  }
}

std::vector<std::string> mergeEnvironment(const std::vector<std::string>& overrides) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) entries.emplace_back(*entry);
  for (const std::string& entry : overrides) {
    const std::string prefix = entry.substr(0, entry.find('=') + 1);
    std::erase_if(entries, [&](const std::string& other) { return other.starts_with(prefix); });
    entries.push_back(entry);
  }
  return entries;
}

std::vector<char*> makeNullTerminatedArray(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

}  // namespace

SubprocessResult runSubprocess(std::vector<std::string> command, const SubprocessOptions& options) {
  std::vector<std::string> environment = mergeEnvironment(options.environment);
  const std::vector<char*> argv = makeNullTerminatedArray(command);
  const std::vector<char*> envp = makeNullTerminatedArray(environment);

  std::array<int, 2> pipeEnds{};
  CaptureStream reader =
      adoptCaptureStream(pipe2(pipeEnds.data(), O_CLOEXEC) == 0 ? fdopen(pipeEnds[0], "r") : nullptr);
  CaptureStream writer = adoptCaptureStream(fdopen(pipeEnds[1], "w"));
  // Standard error goes to a file, because a second pipe could fill while the first one is being read.
  const CaptureStream errorFile = adoptCaptureStream(std::tmpfile());

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, pipeEnds[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, fileno(errorFile.get()), STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, command.at(0).c_str(), &actions, nullptr, argv.data(), envp.data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot run " + command[0]);
  writer.reset();

  SubprocessResult result;
  result.stoppedAtMarker = readUntilMarker(reader.get(), options.stopMarker, result.out);
  reader.reset();  // a child that is still running fails on its next write
  int status = 0;
  if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0) {
    throw std::system_error(errno, std::generic_category(), "cannot wait for " + command[0]);
  }
  result.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  if (std::fseek(errorFile.get(), 0, SEEK_SET) == 0) readUntilMarker(errorFile.get(), {}, result.err);
  return result;
}

}  // namespace pairbench
