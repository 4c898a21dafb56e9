#include "harness/accept/health/sysfs.h"

#include <linux/mempolicy.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <fstream>
#include <sstream>

#include "support/strings.h"

namespace pairbench::accept {
namespace {

bool preferNumaNode(int node) {
  constexpr int kBits = sizeof(unsigned long) * CHAR_BIT;
  std::vector<unsigned long> mask(node / kBits + 2);
  mask[node / kBits] = 1UL << (node % kBits);
  return syscall(SYS_set_mempolicy, MPOL_PREFERRED, mask.data(), mask.size() * kBits) == 0;
}

bool setCpuAffinity(const std::vector<int>& cpus) {
  cpu_set_t set;
  CPU_ZERO(&set);
  for (const int cpu : cpus) CPU_SET(cpu, &set);
  return sched_setaffinity(0, sizeof set, &set) == 0;
}

}  // namespace

std::filesystem::path getPciDirectory(const DeviceInfo& device) {
  return std::filesystem::path("/sys/bus/pci/devices") / device.pciAddress;
}

std::string readAttribute(const std::filesystem::path& file) {
  std::string text;
  std::getline(std::ifstream(file), text, '\0');
  return std::string(trimWhitespace(text));
}

std::optional<double> readNumber(const std::filesystem::path& file, std::string_view label) {
  const std::string text = readAttribute(file);
  const std::size_t start = text.find(label);
  double value = 0;
  if (start == std::string::npos || !(std::istringstream(text.substr(start + label.size())) >> value))
    return {};
  return value;
}

std::optional<std::uint64_t> readCount(const std::filesystem::path& file, std::string_view label) {
  const std::optional<double> value = readNumber(file, label);
  return value && *value >= 0 ? std::optional(static_cast<std::uint64_t>(*value)) : std::nullopt;
}

std::optional<std::uint64_t> readAvailableHostBytes(const std::filesystem::path& root) {
  const auto kibibytes = readCount(root / "proc/meminfo", "MemAvailable:");
  if (!kibibytes) return {};
  std::uint64_t bytes = *kibibytes * 1024;
  const std::string membership = readAttribute(root / "proc/self/cgroup");
  if (!membership.starts_with("0::/")) return bytes;
  for (std::filesystem::path group = membership.substr(4);; group = group.parent_path()) {
    const std::filesystem::path directory = root / "sys/fs/cgroup" / group;
    // The page cache can be reclaimed, so only anonymous memory counts as used.
    if (const auto limit = readCount(directory / "memory.max"))
      bytes = std::min(bytes,
                       *limit - std::min(*limit, readCount(directory / "memory.stat", "anon ").value_or(0)));
    if (!group.has_relative_path()) return bytes;
  }
}

std::vector<int> parseCpuList(std::string_view list) {
  std::vector<int> cpus;
  std::istringstream in{std::string(list)};
  for (int first = 0; in >> first; in.ignore()) {
    int last = first;
    if (in.peek() == '-') in.ignore() >> last;
    for (int cpu = first; cpu >= 0 && cpu <= last && cpu < CPU_SETSIZE; ++cpu) cpus.push_back(cpu);
  }
  return cpus;
}

std::optional<int> bindThreadToNumaNode(const std::filesystem::path& directory) {
  const int node = static_cast<int>(readNumber(directory / "numa_node").value_or(-1));
  if (node < 0) return {};
  // Containers may forbid a memory policy. Pages then come from the node of the thread that first uses them.
  const bool memoryBound = preferNumaNode(node);
  const bool threadBound = setCpuAffinity(parseCpuList(readAttribute(directory / "local_cpulist")));
  return memoryBound || threadBound ? std::optional(node) : std::nullopt;
}

}  // namespace pairbench::accept
