// The commands devices, accept and baseline, run as subprocesses.
#include <gmock/gmock.h>

#include <filesystem>

#include "reports/analysis/verdict.h"
#include "reports/io/json.h"
#include "tests/support/support.h"

namespace pairbench::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

/// Returns environment variables that hide every device from both back ends.
std::vector<std::string> makeEnvironmentWithoutDevices(const TemporaryDirectory& emptyDirectory) {
  return {"CUDA_VISIBLE_DEVICES=-1", "OCL_ICD_VENDORS=" + emptyDirectory.path().string(),
          "OCL_ICD_FILENAMES="};
}

/// The slowdown limit is at its maximum, because these tests use real timers on a machine that may be loaded.
std::vector<std::string> makeAcceptArguments(std::vector<std::string> extraArguments,
                                             const std::string& duration = "0.1s") {
  extraArguments.insert(extraArguments.begin(),
                        {"accept", "argon", "--device", getDeviceIds().front(), "--duration", duration,
                         "--memory", "1", "--max-slowdown", "1000"});
  return extraArguments;
}

void writePassingResult(const std::string& path) {
  reports::Result result = reports::startResult("earlier");
  result.complete = true;
  result.acceptances.push_back(
      {.host = "earlier", .complete = true, .checks = {{"memory", reports::Outcome::Passed}}});
  ASSERT_EQ(reports::getExitStatus(result), 0);
  writeFile(path, reports::toJson(result));
}

TEST(DevicesCommand, ListsDevicesOrExplainsWhyThereAreNone) {
  const SubprocessResult listed = runProgram({"devices", "--json", "-"});
  EXPECT_EQ(listed.status, 0);
  EXPECT_THAT(listed.out, HasSubstr(R"("id": ")" + getDeviceIds().front()));
  EXPECT_THAT(listed.err, HasSubstr("--device auto"));

  const TemporaryDirectory emptyDirectory;
  const SubprocessResult none = runProgram({"devices"}, makeEnvironmentWithoutDevices(emptyDirectory));
  EXPECT_EQ(none.status, 3);
  EXPECT_THAT(none.out, AllOf(HasSubstr("cuda is unavailable"), HasSubstr("opencl is unavailable")));
}

TEST(AcceptCommand, UsageErrorChangesNoFile) {
  const TemporaryDirectory directory;
  writeFile(directory / "result.json", "earlier");
  const std::vector<std::vector<std::string>> cases = {{"--baseline", directory / "missing.json"},
                                                       {"--baseline", directory / "result.json"},
                                                       {"--baseline", ""},
                                                       {"--duration", "0"},
                                                       {"--duration", "nan"},
                                                       {"--duration", "3 weeks"},
                                                       {"--expect-devices", "0"},
                                                       {"--device", "reference"},
                                                       {"--device", "cuda:first"},
                                                       {"--level", "long"},
                                                       {"--level", "health", "--duration", "1s"},
                                                       {"--tile", "900"},
                                                       {"--host-name", std::string(256, 'a')},
                                                       {directory / "missing.h5"}};
  for (std::vector<std::string> arguments : cases) {
    arguments.insert(arguments.begin(),
                     {"accept", "--json", directory / "result.json", "--results-dir", directory / "nodes"});
    EXPECT_EQ(runProgram(arguments).status, 2) << arguments.back();
  }
  EXPECT_EQ(readFile(directory / "result.json"), "earlier");
  EXPECT_FALSE(std::filesystem::exists(directory / "nodes"));
}

TEST(AcceptCommand, NeverOverwritesItsInputs) {
  const TemporaryDirectory directory;
  const std::string system = directory / "system.h5";
  const std::string baseline = directory / "node.json";
  std::filesystem::copy_file("datasets/systems/argon.h5", system);
  std::filesystem::copy_file("tests/reports/data/baseline-v1.json", baseline);
  const std::vector<std::vector<std::string>> cases = {
      {"--json", system}, {"--html", baseline}, {"--results-dir", directory.path(), "--host-name", "node"}};
  for (std::vector<std::string> arguments : cases) {
    arguments.insert(arguments.begin(), {"accept", system, "--baseline", baseline});
    EXPECT_EQ(runProgram(arguments).status, 2) << arguments.back();
  }
  EXPECT_EQ(readFile(system), readFile("datasets/systems/argon.h5"));
  EXPECT_EQ(readFile(baseline), readFile("tests/reports/data/baseline-v1.json"));
}

TEST(AcceptCommand, WithoutDevicesFailsAndWritesItsResultInsideTheDirectory) {
  const TemporaryDirectory emptyDirectory;
  const TemporaryDirectory directory;
  EXPECT_EQ(runProgram({"accept", "--results-dir", directory / "new", "--host-name", "../a b"},
                       makeEnvironmentWithoutDevices(emptyDirectory))
                .status,
            3);
  const std::string file = directory / "new/%2E.%2Fa%20b.json";
  EXPECT_THAT(reports::evaluateVerdict(reports::readResult(file)).reason, HasSubstr("no GPU was found"));
  EXPECT_EQ(runProgram({"baseline", file}).status, 2);
}

TEST(AcceptCommand, PassesAndItsResultMakesABaseline) {
  const TemporaryDirectory directory;
  const SubprocessResult accepted =
      runProgram(makeAcceptArguments({"--expect-devices", "1", "--json", directory / "result.json"}));
  ASSERT_EQ(accepted.status, 0) << accepted.out << accepted.err;
  ASSERT_EQ(runProgram({"baseline", directory / "result.json", "-o", directory / "baseline.json"}).status, 0);
  EXPECT_EQ(reports::readBaseline(directory / "baseline.json").entries.size(),
            reports::readResult(directory / "result.json").acceptances.at(0).measurements.size());
  EXPECT_EQ(runProgram({"baseline", directory / "result.json", "-o", directory / "result.json"}).status, 2);
}

TEST(AcceptCommand, SignalLeavesNoEarlierPassInAnyFile) {
  // Sends the signal once the node's file, which is replaced last, no longer holds the earlier result.
  const std::string script = R"(signal=$1 file=$2; shift 2; "$@" &
      while grep -q earlier "$file" && kill -0 $!; do sleep 0.05; done; kill -$signal $!; wait $!)";
  for (const auto& [signal, status] : {std::pair{"TERM", 1}, {"KILL", 137}}) {
    const TemporaryDirectory directory;
    const std::string json = directory / "result.json";
    const std::string nodeJson = directory / "node.json";
    const std::string junit = directory / "result.xml";
    writePassingResult(json);
    writePassingResult(nodeJson);
    writeFile(junit, R"(<testsuites tests="1" failures="0"/>)");
    std::vector<std::string> command = makeAcceptArguments(
        {"--json", json, "--junit", junit, "--results-dir", directory.path(), "--host-name", "node"}, "10m");
    command.insert(command.begin(), {"sh", "-c", script, "sh", signal, nodeJson, getProgramPath()});
    EXPECT_EQ(runCommand(command).status, status);
    for (const std::string& file : {json, nodeJson})
      EXPECT_FALSE(reports::evaluateVerdict(reports::readResult(file)).passed) << file;
    EXPECT_THAT(readFile(junit), testing::ContainsRegex("<(failure|error) "));
  }
}

std::vector<std::string> makeSrunEnvironment(int taskIndex, int nodeLocalIndex, const std::string& nodeName) {
  return {"SLURM_STEP_NUM_TASKS=4", "SLURM_PROCID=" + std::to_string(taskIndex),
          "SLURM_LOCALID=" + std::to_string(nodeLocalIndex), "SLURMD_NODENAME=" + nodeName};
}

TEST(AcceptCommand, FirstTaskOfEachNodeWritesItsResultUnderPlainSrun) {
  const TemporaryDirectory directory;
  const auto runTask = [&](const std::vector<std::string>& environment, const std::string& json = "-") {
    return runCommand({"env", "-C", directory.path(), getProgramPath(), "accept", "--level", "health",
                       "--device", getDeviceIds().front(), "--json", json},
                      environment);
  };
  const SubprocessResult sharedReport = runTask(makeSrunEnvironment(2, 0, "node2"), "fleet.json");
  EXPECT_EQ(sharedReport.status, 2);
  EXPECT_THAT(sharedReport.err, HasSubstr("every node would write fleet.json"));
  EXPECT_EQ(runTask(makeSrunEnvironment(1, 1, "node1")).status, 0) << "the second task of its node";
  std::vector<std::string> interactive = makeSrunEnvironment(0, 0, "node1");
  interactive.emplace_back("SLURM_PTY_PORT=1");
  EXPECT_THAT(runTask(interactive).out, HasSubstr(R"("level": "health")"));
  EXPECT_TRUE(std::filesystem::is_empty(directory.path()));

  EXPECT_EQ(runTask(makeSrunEnvironment(0, 0, "node1")).status, 0);
  EXPECT_EQ(runTask(makeSrunEnvironment(2, 0, "node2"), "node2.json").status, 0);
  for (const std::string host : {"node1", "node2"}) {
    const reports::Result result = reports::readResult(directory / ("accept-results/" + host + ".json"));
    EXPECT_EQ(result.acceptances.at(0).host, host);
    EXPECT_EQ(reports::getExitStatus(result), 0);
  }
}

TEST(AcceptCommand, FleetVerdictNamesTheFailedNode) {
  if (!canRunRanks()) GTEST_SKIP() << "MPI is not available";
  const TemporaryDirectory directory;
  const std::vector<std::string> outputs = {"--results-dir", directory / "nodes", "--json",
                                            directory / "fleet.json"};
  // Two ranks on a healthy node, and one on a node that lacks the device.
  std::vector<std::string> arguments = makeAcceptArguments(outputs);
  arguments.insert(arguments.end(), {"--host-name", "good", ":", "-n", "1", getProgramPath(), "accept",
                                     "--device", "opencl:99", "--host-name", "bad"});
  arguments.insert(arguments.end(), outputs.begin(), outputs.end());
  EXPECT_EQ(runProgramOnRanks(2, arguments).status, 1);

  const reports::Result fleet = reports::readResult(directory / "fleet.json");
  ASSERT_EQ(fleet.acceptances.size(), 1);
  EXPECT_TRUE(reports::evaluateVerdict(fleet.acceptances[0]).passed);
  EXPECT_THAT(reports::evaluateVerdict(fleet).reason, AllOf(HasSubstr("bad"), HasSubstr("opencl:99")));
  EXPECT_EQ(reports::getExitStatus(reports::readResult(directory / "nodes/good.json")), 0);
  EXPECT_EQ(reports::getExitStatus(reports::readResult(directory / "nodes/bad.json")), 3);
}

TEST(AcceptCommand, FleetResultStaysPartialIfANodeDiesAfterRankZeroFinishes) {
  if (!canRunRanks()) GTEST_SKIP() << "MPI is not available";
  const TemporaryDirectory directory;
  // Stops node b once it has started, and kills it once node a has saved its complete result.
  const std::string script = R"(nodes=$1; shift; "$@" &
      until [ -s "$nodes/b.json" ] || ! kill -0 $!; do sleep 0.05; done; kill -STOP $!
      until grep -qs '^  "complete": true' "$nodes/a.json" || [ $((polls += 1)) -gt 3000 ]; do sleep 0.1; done
      sleep 0.3; kill -KILL $!; exit 1)";
  const std::string nodes = directory / "nodes";
  std::vector<std::string> arguments =
      makeAcceptArguments({"--results-dir", nodes, "--json", directory / "fleet.json", "--host-name", "a",
                           ":", "-n", "1", "sh", "-c", script, "sh", nodes, getProgramPath()});
  const std::vector<std::string> nodeB =
      makeAcceptArguments({"--results-dir", nodes, "--host-name", "b"}, "10m");
  arguments.insert(arguments.end(), nodeB.begin(), nodeB.end());
  EXPECT_NE(runProgramOnRanks(1, arguments).status, 0);

  EXPECT_EQ(reports::getExitStatus(reports::readResult(nodes + "/a.json")), 0);
  EXPECT_FALSE(reports::readResult(nodes + "/b.json").complete);
  const reports::Result fleet = reports::readResult(directory / "fleet.json");
  EXPECT_FALSE(fleet.complete);
  EXPECT_FALSE(reports::evaluateVerdict(fleet).passed);
}

}  // namespace
}  // namespace pairbench::test
