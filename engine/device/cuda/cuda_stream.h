#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "engine/device/cuda/cuda_context.h"
#include "engine/device/stream_validator.h"

namespace pairbench::cuda {

/// Every command is first encoded as bytes. Outside a batch it is submitted immediately. A batch's bytes are
/// the key to a graph, which is captured when the same bytes occur for the second time.
class CudaStream final : public Stream {
 public:
  CudaStream(Context& context, StreamPriority priority);
  CudaStream(Context& context, CUstream borrowed);
  ~CudaStream() override;

  void upload(Region to, const void* from) override;
  void download(void* to, Region from) override;
  void copy(Region to, Region from) override;
  void fill(Region to, std::uint32_t word) override;
  void launch(Kernel& kernel, LaunchShape shape, const std::vector<Argument>& arguments) override;
  void record(Event& event) override;
  void waitFor(Event& event) override;
  void startTimer(Timer& timer) override;
  void stopTimer(Timer& timer) override;
  void beginBatch() override;
  void blockUntilFlush() override;
  void flush() override;
  void synchronize() override;
  [[nodiscard]] NativeHandle getNativeHandle() const override { return handle_.get(); }

  /// Called before memory is freed: synchronises the stream, and evicts the graphs that use the memory.
  void releaseMemory(const Buffer& memory) noexcept;
  void releaseMemory(std::span<const std::byte> pinnedMemory) noexcept;

 private:
  struct Command;
  struct Graph {
    Owned<CUgraphExec> executable;
    std::vector<std::uintptr_t> usedAddresses;  // of its Buffer objects and its host data
  };

  void addCopiedBuffer(const Buffer* buffer);
  void enqueueCopy(const Command& command, const Region& region);
  void appendBytes(const void* bytes, std::size_t count);
  void finishCommand(bool maySynchronize);
  void endBatch();
  void submit();
  void submitIndividually();
  void launchKernel(const Command& command);
  Owned<CUgraphExec> captureGraph();
  void synchronizeAndEvictGraphs(std::uintptr_t begin, std::uintptr_t end) noexcept;

  Context& context_;
  Owned<CUstream> handle_;
  StreamValidator validator_;
  bool isBorrowed_ = false;
  bool isBatching_ = false;
  bool isBlocked_ = false;
  // The commands not yet submitted.
  std::string encoded_;
  std::vector<std::uintptr_t> usedAddresses_;
  int commandCount_ = 0;
  bool maySynchronize_ = false;
  bool usesForeignMemory_ = false;
  std::vector<void*> parameters_;
  std::unordered_map<std::string, Graph> graphs_;
};

std::unique_ptr<Timer> createTimer(Context& context);

}  // namespace pairbench::cuda
