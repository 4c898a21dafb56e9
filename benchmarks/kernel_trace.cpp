// Records the duration of every CUDA kernel of another program. The driver loads this library if
// CUDA_INJECTION64_PATH names it. It writes a line for each launch, with the nanoseconds and the kernel's
// name, to the file that PAIRBENCH_KERNEL_TRACE names.
#include <cupti.h>

#include <cinttypes>
#include <cstdio>
#include <cstdlib>

namespace {

std::FILE* traceFile = nullptr;  // exit() closes it after the last records arrive

void CUPTIAPI allocateRecords(std::uint8_t** records, std::size_t* bytes, std::size_t* maxRecordCount) {
  *bytes = std::size_t{4} << 20;
  *records = new std::uint8_t[*bytes];
  *maxRecordCount = 0;  // no limit
}

void CUPTIAPI writeRecords(CUcontext, std::uint32_t, std::uint8_t* records, std::size_t,
                           std::size_t usedBytes) {
  for (CUpti_Activity* record = nullptr;
       cuptiActivityGetNextRecord(records, usedBytes, &record) == CUPTI_SUCCESS;) {
    if (record->kind != CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) continue;
    // Later versions of the record keep these members' offsets.
    const auto* kernel = reinterpret_cast<const CUpti_ActivityKernel9*>(record);
    std::fprintf(traceFile, "%" PRIu64 " %s\n", kernel->end - kernel->start, kernel->name);
  }
  delete[] records;
}

}  // namespace

/// Returns 1 on success.
extern "C" [[gnu::visibility("default")]] int
InitializeInjection() {  // NOLINT(readability-identifier-naming)
  const char* path = std::getenv("PAIRBENCH_KERNEL_TRACE");
  traceFile = path != nullptr ? std::fopen(path, "w") : nullptr;
  return traceFile != nullptr &&
         cuptiActivityRegisterCallbacks(allocateRecords, writeRecords) == CUPTI_SUCCESS &&
         cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) == CUPTI_SUCCESS &&
         std::atexit([] { cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED); }) == 0;
}
