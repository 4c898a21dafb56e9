// A happens-before model of the host and the streams, with vector clocks. It detects data races.
#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "engine/device/device.h"

namespace pairbench::test {

/// Ends code whose wait was dropped, before a kernel runs on stale data or when it never stops enqueueing
/// commands.
struct StaleDataError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class ScheduleModel {
 public:
  /// For each stream, how many of its commands are known to be finished.
  using Clock = std::map<int, std::int64_t>;

  /// A position in a stream.
  struct Point {
    Clock clock;
    std::string description;
  };

  /// Bytes of a buffer, or of host memory if `buffer` is null.
  struct Range {
    const Buffer* buffer = nullptr;
    std::uintptr_t begin = 0, end = 0;
  };

  /// The `sequenceNumber`-th command of `stream`.
  struct Command {
    int stream = 0;
    std::int64_t sequenceNumber = 0;
    std::string description;
  };

  int addStream(std::string name);
  /// The command is ordered after everything that the host has waited for.
  Command enqueue(int stream, const std::string& operation);
  /// The same for a kernel. Throws StaleDataError if dropping a wait has already caused a race.
  Command enqueueKernel(int stream, const std::string& name);
  /// Declares an access of the stream's latest command.
  void recordAccess(const Command& command, const Range& range, Access access);
  void recordHostAccess(const Range& range, Access access);
  /// For memory that is being freed.
  void eraseAccesses(const Range& range);

  [[nodiscard]] Point getCurrentPoint(int stream) const;
  void recordStreamWait(int stream, const Point& point);
  void recordHostWait(const Point& point);
  [[nodiscard]] bool isCompleteOnHost(const Command& command) const {
    return includesCommand(host_, command);
  }

  /// The API call under test, which distinguishes kinds of wait.
  std::string activity;
  /// The kinds of wait seen, like "activity: nonlocal waits for local's upload".
  std::set<std::string> waits;
  /// Distinguishes more kinds: a wait for a copy or a fill also names the stream's latest kernel.
  bool namesKernelBeforeCopy = false;
  /// A kind that the model ignores, as if the code lacked it.
  std::string droppedWait;
  /// Pairs of conflicting accesses that are not ordered.
  std::set<std::string> races;

 private:
  struct Queue {
    std::string name;
    Clock clock;
    std::string lastCommand = "start", lastKernel = "start";
  };
  struct MemoryAccess {
    Command command;
    Range range;
    Access access{};
  };

  static bool includesCommand(const Clock& clock, const Command& command);
  void detectRaces(const Clock& clock, const std::string& accessor, const Range& range, Access access);
  void recordWait(const std::string& waiter, Clock& clock, const Point& point);

  std::vector<Queue> streams_;
  Clock host_;
  // Those that the host does not know to be complete. A list is never reallocated, so that operator delete
  // may call recordHostAccess().
  std::list<MemoryAccess> accesses_;
};

}  // namespace pairbench::test
