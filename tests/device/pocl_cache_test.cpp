// The program recovers from a corrupt PoCL cache, or names the cache in its error.
#include <gmock/gmock.h>

#include <filesystem>
#include <functional>

#include "engine/device/discovery.h"
#include "tests/device/test_kernels.h"
#include "tests/support/support.h"

namespace pairbench::test {
namespace {

/// PoCL reads POCL_CACHE_DIR once, so each use of the cache is a child process that runs
/// DISABLED_RunsAKernel.
class PoclCache : public testing::Test {
 protected:
  void SetUp() override {
    for (const Device* device : getTestDevices()) {
      if (device->info().driver.find("PoCL") != std::string::npos) deviceId = device->info().id;
    }
    if (deviceId.empty()) GTEST_SKIP() << "PoCL is not among the test devices";
  }

  [[nodiscard]] SubprocessResult runChildProcess() const {
    return runCommand({std::filesystem::read_symlink("/proc/self/exe"), "--gtest_also_run_disabled_tests",
                       "--gtest_filter=PoclCacheChild.*"},
                      {"POCL_CACHE_DIR=" + directory.path().string(), "POCL_KERNEL_CACHE=1",
                       "POCL_TEST_DEVICE=" + deviceId});
  }

  [[nodiscard]] std::vector<std::filesystem::path> findFiles(std::string_view extension) const {
    std::vector<std::filesystem::path> files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(directory.path())) {
      if (entry.path().extension() == extension) files.push_back(entry);
    }
    return files;
  }

  std::string deviceId;
  TemporaryDirectory directory;
};

TEST(PoclCacheChild, DISABLED_RunsAKernel) {
  const char* id = std::getenv("POCL_TEST_DEVICE");
  const auto device = openDevice(id != nullptr ? id : "opencl");
  const auto buffer = device->createBuffer(4);
  const auto stream = device->createStream("test", StreamPriority::Normal);
  stream->launch(device->compile("test", getTestKernelSource()).getKernel("affine"), {},
                 {Argument{}, writes(getFullRegion(*buffer)), byValue(Affine{5, 2, 1})});
  std::uint32_t word = 0;
  stream->download(&word, getFullRegion(*buffer));
  stream->synchronize();
  EXPECT_EQ(word, 7);
}

TEST_F(PoclCache, RecompilesCorruptFilesAndKeepsValidOnes) {
  const auto expectChildPasses = [&] {
    const SubprocessResult result = runChildProcess();
    EXPECT_THAT(result.out, testing::HasSubstr("[  PASSED  ] 1 test")) << result.err;
  };
  const auto deleteChecksums = [&] {
    for (const auto& file : findFiles(".pairbench-checksum")) std::filesystem::remove(file);
  };
  expectChildPasses();
  std::vector<std::filesystem::path> files = findFiles(".so");
  ASSERT_EQ(files.size(), 1);
  files.push_back(findFiles(".bc").at(0));

  const auto corruptFiles = [&](const std::function<std::string(std::string)>& corrupt) {
    for (const auto& file : files) writeFile(file, corrupt(readFile(file)));
  };
  {
    SCOPED_TRACE("zeros in the middle, which only the checksum reveals");
    corruptFiles(
        [](std::string bytes) { return bytes.replace(100, bytes.size() / 2, bytes.size() / 2, '\0'); });
    expectChildPasses();
  }
  for (const double keptFraction : {0.0, 0.5}) {
    SCOPED_TRACE("truncated, without a checksum");
    deleteChecksums();
    corruptFiles([&](const std::string& bytes) { return bytes.substr(0, keptFraction * bytes.size()); });
    expectChildPasses();
  }

  const std::array writeTimes = {last_write_time(files[0]), last_write_time(files[1])};
  expectChildPasses();
  deleteChecksums();
  expectChildPasses();
  EXPECT_THAT(writeTimes, testing::ElementsAre(last_write_time(files[0]), last_write_time(files[1])))
      << "a valid file was compiled again";
}

TEST_F(PoclCache, NamesADirectoryThatCannotBeCreated) {
  writeFile(directory / "file", "");
  const SubprocessResult result = runProgram({"devices"}, {"POCL_CACHE_DIR=" + directory / "file/cache"});
  EXPECT_THAT(result.out + result.err, testing::HasSubstr("PoCL cache " + directory / "file/cache"));
}

}  // namespace
}  // namespace pairbench::test
