#include "engine/device/program_cache.h"

#include <fmt/format.h>

#include <ostream>

#include "engine/device/kernel_cache.h"
#include "support/errors.h"
#include "support/output_file.h"

namespace pairbench {

Program& ProgramCache::getProgram(std::string_view name, const std::string& source) {
  std::unique_ptr<Program>& program = programsBySource_[source];
  if (!program) program = loadOrCompile(name, source);
  return *program;
}

std::unique_ptr<Program> ProgramCache::loadOrCompile(std::string_view name, const std::string& source) {
  // Only the compiler produces a log and dump files, so a request for them bypasses the disk cache.
  const bool verbose = options_.buildLog != nullptr || !options_.dumpDirectory.empty();
  const std::optional<std::string> compiler = builder_->describeCompiler(source);
  const KernelCache cache(compiler && !verbose ? options_.cacheDirectory : "");
  const std::string key = KernelCache::makeKey(device_, compiler.value_or(""), source);
  if (const auto binary = cache.load(key)) {
    try {
      return builder_->loadBinary(name, source, *binary);
    } catch (const DeviceError&) {  // NOLINT(bugprone-empty-catch)
      // The driver rejects the entry, which is replaced below.
    }
  }

  // The source is written first, so that it is available if compilation fails.
  writeDumpFile(name, source, builder_->getSourceExtension(), source);
  BuildResult result = builder_->compileSource(name, source, verbose);
  if (options_.buildLog != nullptr) {
    *options_.buildLog << fmt::format("Build log of {}:\n{}\n", name, result.log);
  }
  for (const auto& [extension, content] : result.dumpFiles) writeDumpFile(name, source, extension, content);
  cache.store(key, result.binary);
  return std::move(result.program);
}

// The digest of `source` distinguishes the variants of a program.
void ProgramCache::writeDumpFile(std::string_view name, std::string_view source, std::string_view extension,
                                 std::string_view content) const {
  if (options_.dumpDirectory.empty()) return;
  std::error_code ignored;  // writeOutput() reports a missing directory
  std::filesystem::create_directories(options_.dumpDirectory, ignored);
  writeOutput(options_.dumpDirectory / fmt::format("{}-{:.8}.{}", name, computeDigest(source), extension),
              content);
}

}  // namespace pairbench
