#include "tests/device/doubles/thread_ranks.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <exception>
#include <map>
#include <stdexcept>
#include <thread>
#include <vector>

namespace pairbench::test {
namespace {

/// Only the running rank accesses the members other than `runningRank`.
struct ThreadJob {
  void waitForTurn(int rank) const {
    for (int running = runningRank; running != rank; running = runningRank) runningRank.wait(running);
  }
  void passTurn(int rank) {
    int next = (rank + 1) % static_cast<int>(hasEnded.size());
    while (next != rank && hasEnded[next]) next = (next + 1) % static_cast<int>(hasEnded.size());
    runningRank = next;
    runningRank.notify_all();
  }

  std::vector<bool> hasEnded;
  std::atomic<int> runningRank = 0;
  std::map<std::pair<int, int>, std::deque<std::vector<std::byte>>> messages;  // by sender and receiver
  std::size_t idleTurns = 0;
  std::exception_ptr firstError;
};

class ThreadCommunicator final : public Communicator {
 public:
  ThreadCommunicator(ThreadJob& job, int rank) : job_(job), rank_(rank) {}

  void exchange(std::span<const Outgoing> sends, std::span<const Incoming> receives) const override {
    for (const auto& [peer, bytes] : sends)
      job_.messages[{rank_, peer}].emplace_back(bytes.begin(), bytes.end());
    for (const auto& [peer, bytes] : receives) {
      auto& queue = job_.messages[{peer, rank_}];
      for (job_.idleTurns = 0; queue.empty(); job_.waitForTurn(rank_)) {
        if (++job_.idleTurns > 2 * job_.hasEnded.size()) throw std::logic_error("the ranks are deadlocked");
        job_.passTurn(rank_);
      }
      if (job_.firstError) throw std::runtime_error("another rank has failed, and freed what it exported");
      if (queue.front().size() != bytes.size()) throw std::logic_error("a message has an unexpected size");
      std::ranges::copy(queue.front(), bytes.begin());
      queue.pop_front();
    }
  }

  void allGather(std::span<const std::byte> local, std::span<std::byte> all) const override {
    std::vector<Outgoing> sends;
    std::vector<Incoming> receives;
    for (int peer = 0; peer < std::ssize(job_.hasEnded); ++peer) {
      sends.push_back({peer, local});
      receives.push_back({peer, all.subspan(peer * local.size(), local.size())});
    }
    exchange(sends, receives);
  }

  void sumOverRanks(std::span<std::uint32_t> values) const override {
    std::vector<std::uint32_t> all(values.size() * job_.hasEnded.size());
    allGather(std::as_bytes(values), std::as_writable_bytes(std::span(all)));
    std::ranges::fill(values, 0);
    for (std::size_t index = 0; index < all.size(); ++index) values[index % values.size()] += all[index];
  }

  [[nodiscard]] int getNodeId() const override { return 0; }
  [[nodiscard]] bool acceptsDeviceMemory() const override { return false; }

 private:
  ThreadJob& job_;
  int rank_;
};

}  // namespace

void runThreadRanks(int rankCount, const std::function<void(int, const Communicator&)>& work) {
  ThreadJob job{std::vector<bool>(rankCount)};
  {
    std::vector<std::jthread> threads;
    threads.reserve(rankCount);
    for (int rank = 0; rank < rankCount; ++rank) {
      threads.emplace_back([&, rank] {
        job.waitForTurn(rank);
        try {
          work(rank, ThreadCommunicator(job, rank));
        } catch (...) {
          if (!job.firstError) job.firstError = std::current_exception();
        }
        job.hasEnded[rank] = true;
        job.passTurn(rank);
      });
    }
  }
  if (job.firstError) std::rethrow_exception(job.firstError);
}

}  // namespace pairbench::test
