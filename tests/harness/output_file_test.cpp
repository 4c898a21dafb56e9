#include "support/output_file.h"

#include <gmock/gmock.h>
#include <sys/stat.h>

#include <filesystem>
#include <thread>

#include "support/errors.h"
#include "tests/support/support.h"

namespace pairbench::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(OutputFile, AppearsOnlyWhenCommitted) {
  const TemporaryDirectory directory;
  writeOutput(directory / "a", "first");
  OutputFile(directory / "a").write("abandoned");
  checkWritable(directory / "b");
  EXPECT_EQ(readFile(directory / "a"), "first");
  EXPECT_EQ(std::distance(fs::directory_iterator(directory.path()), {}), 1);
  EXPECT_THAT([&] { checkWritable(directory / "no/b"); },
              ThrowsMessage<InputError>(HasSubstr("No such file or directory")));
  EXPECT_THAT([&] { checkWritable(directory.path()); },
              ThrowsMessage<InputError>(HasSubstr("Is a directory")));
}

TEST(OutputFile, KeepsLinksPermissionsAndPipes) {
  const TemporaryDirectory directory;
  writeFile(directory / "target", "old");
  fs::permissions(directory / "target", fs::perms(0640));
  fs::create_symlink("target", directory / "link");
  writeOutput(directory / "link", "new");
  EXPECT_EQ(readFile(directory / "target"), "new");
  EXPECT_EQ(fs::status(directory / "target").permissions(), fs::perms(0640));

  ASSERT_EQ(mkfifo((directory / "pipe").c_str(), 0600), 0);
  const std::jthread writer([&] { writeOutput(directory / "pipe", "through"); });
  EXPECT_EQ(readFile(directory / "pipe"), "through");
  EXPECT_TRUE(fs::is_fifo(directory / "pipe"));
}

TEST(OutputFile, FollowsAChainOfDanglingLinksAndRejectsALoop) {
  const TemporaryDirectory directory;
  fs::create_symlink("second", directory / "first");
  fs::create_symlink("target", directory / "second");
  writeOutput(directory / "first", "new");
  EXPECT_EQ(readFile(directory / "target"), "new");
  EXPECT_TRUE(fs::is_symlink(directory / "second"));
  fs::create_symlink("loop", directory / "loop");
  EXPECT_THROW(checkWritable(directory / "loop"), InputError);
}

}  // namespace
}  // namespace pairbench::test
