#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <system_error>

#include "tests/support/support.h"

namespace pairbench::test {
namespace {

/// Khronos's OpenCL loader truncates this variable in place, which would hide devices from a child process.
const std::string kOpenClDrivers = [] {
  const char* files = std::getenv("OCL_ICD_FILENAMES");
  return files != nullptr ? std::string("OCL_ICD_FILENAMES=") + files : "";
}();

}  // namespace

TemporaryDirectory::TemporaryDirectory() {
  std::string pattern = std::filesystem::temp_directory_path() / "pairbench-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::system_error(errno, std::generic_category(), pattern);
  path_ = pattern;
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string readFile(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

void writeFile(const std::filesystem::path& path, std::string_view bytes) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << bytes << std::flush)) throw std::runtime_error("cannot write " + path.string());
}

std::string getProgramPath() {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename("pairbench");
}

SubprocessResult runCommand(const std::vector<std::string>& command,
                            const std::vector<std::string>& environment) {
  SubprocessOptions options{environment};
  if (!kOpenClDrivers.empty()) options.environment.insert(options.environment.begin(), kOpenClDrivers);
  try {
    return runSubprocess(command, options);
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::no_such_file_or_directory) throw;
    return {.status = 127, .err = error.what()};
  }
}

SubprocessResult runProgram(std::vector<std::string> arguments, const std::vector<std::string>& environment) {
  arguments.insert(arguments.begin(), getProgramPath());
  return runCommand(arguments, environment);
}

bool canRunRanks() {
#ifdef PAIRBENCH_BUILT_WITH_MPI
  return runCommand({"mpirun", "--version"}).status == 0;
#else
  return false;
#endif
}

SubprocessResult runProgramOnRanks(int ranks, const std::vector<std::string>& arguments,
                                   std::vector<std::string> environment) {
  // Open MPI's settings for a container with few cores, where tests may run as root.
  environment.insert(environment.end(),
                     {"OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
                      "OMPI_MCA_rmaps_base_oversubscribe=1", "OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self,vader",
                      "OMPI_MCA_mpi_yield_when_idle=1", "OMP_WAIT_POLICY=passive"});
  std::vector<std::string> command{"mpirun", "-n", std::to_string(ranks), getProgramPath()};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return runCommand(command, environment);
}

}  // namespace pairbench::test
