#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "engine/device/backends.h"
#include "engine/device/opencl/opencl_platforms.h"
#include "engine/device/opencl/opencl_stream.h"
#include "engine/device/opencl/pocl_cache.h"
#include "engine/device/program_cache.h"
#include "support/errors.h"

namespace pairbench {
namespace opencl {
namespace {

/// OpenCL has no empty buffers.
std::size_t getAllocationSize(std::size_t bytes) { return std::max<std::size_t>(bytes, 16); }

Owned<cl_mem> allocate(Context& context, cl_mem_flags flags, std::size_t bytes) {
  context.blocker.unblockAll();
  return createHandle(fmt::format("clCreateBuffer of {} bytes", bytes), clCreateBuffer, context.handle.get(),
                      CL_MEM_READ_WRITE | flags, getAllocationSize(bytes), nullptr);
}

class OpenClDeviceMemory final : public OpenClBuffer {
 public:
  OpenClDeviceMemory(Context& context, std::size_t bytes, std::size_t& allocatedBytes)
      : context_(context), allocatedBytes_(allocatedBytes) {
    memory = allocate(context, 0, bytes);
    size = bytes;
    allocatedBytes_ += size;
  }
  ~OpenClDeviceMemory() override {
    context_.blocker.unblockAll();
    allocatedBytes_ -= size;
  }

 private:
  Context& context_;
  std::size_t& allocatedBytes_;
};

/// A buffer in host memory that stays mapped. Drivers recognise its address in a copy, and use DMA.
class OpenClPinnedMemory final : public PinnedMemory {
 public:
  OpenClPinnedMemory(Context& context, cl_command_queue queue, std::size_t size)
      : context_(context), queue_(queue), memory_(allocate(context, CL_MEM_ALLOC_HOST_PTR, size)) {
    cl_int status = CL_SUCCESS;
    void* mapped = clEnqueueMapBuffer(queue_, memory_.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                      getAllocationSize(size), 0, nullptr, nullptr, &status);
    if (status != CL_SUCCESS) throwError(status, fmt::format("clEnqueueMapBuffer of {} bytes", size));
    bytes_ = {static_cast<std::byte*>(mapped), size};
    context_.pinned.add(bytes_);
  }
  ~OpenClPinnedMemory() override {
    context_.blocker.unblockAll();
    // When an exception unwinds its owner, copies may still be in flight.
    for (cl_command_queue queue : context_.queues) clFinish(queue);
    context_.pinned.remove(bytes_);
    clEnqueueUnmapMemObject(queue_, memory_.get(), bytes_.data(), 0, nullptr, nullptr);
    clFinish(queue_);
  }

  std::span<std::byte> bytes() override { return bytes_; }
  Buffer* getDeviceView() override { return nullptr; }

 private:
  Context& context_;
  cl_command_queue queue_;
  Owned<cl_mem> memory_;
  std::span<std::byte> bytes_;
};

class OpenClProgram final : public Program {
 public:
  OpenClProgram(Owned<cl_program> program, cl_device_id device, std::string_view name,
                const std::string& flags)
      : program_(std::move(program)) {
    const cl_int status = clBuildProgram(program_.get(), 1, &device, flags.c_str(), nullptr, nullptr);
    log_ = OPENCL_QUERY(std::string, clGetProgramBuildInfo, program_.get(), device, CL_PROGRAM_BUILD_LOG);
    if (status != CL_SUCCESS) throwError(status, fmt::format("clBuildProgram of {}", name), log_);
  }

  [[nodiscard]] const std::string& log() const { return log_; }

  /// A program has one binary for each device of its context. Those of the other devices are empty.
  [[nodiscard]] std::string getBinary() const {
    const auto sizes =
        OPENCL_QUERY_ARRAY(std::size_t, clGetProgramInfo, program_.get(), CL_PROGRAM_BINARY_SIZES);
    const auto largest = std::ranges::max_element(sizes);
    std::string bytes(*largest, '\0');
    std::vector<char*> targets(sizes.size());
    targets[largest - sizes.begin()] = bytes.data();
    OPENCL_CALL(clGetProgramInfo, program_.get(), CL_PROGRAM_BINARIES, targets.size() * sizeof(char*),
                targets.data(), nullptr);
    return bytes;
  }

  Kernel& getKernel(const std::string& name) override {
    OpenClKernel& kernel = kernels_[name];
    if (kernel.handle) return kernel;
    kernel.symbol = name;
    kernel.handle = createHandle("clCreateKernel of " + name, clCreateKernel, program_.get(), name.c_str());
    kernel.parameterCount = OPENCL_QUERY(cl_uint, clGetKernelInfo, kernel.handle.get(), CL_KERNEL_NUM_ARGS);
    return kernel;
  }

 private:
  Owned<cl_program> program_;
  std::string log_;
  std::map<std::string, OpenClKernel> kernels_;
};

class OpenClProgramBuilder final : public ProgramBuilder {
 public:
  OpenClProgramBuilder(Context& context, Implementation implementation, bool hasKhronosSubgroups,
                       bool logWarnings)
      : context_(context),
        implementation_(implementation),
        hasKhronosSubgroups_(hasKhronosSubgroups),
        logWarnings_(logWarnings) {}

  [[nodiscard]] std::string_view getSourceExtension() const override { return "cl"; }
  [[nodiscard]] std::optional<std::string> describeCompiler(const std::string& source) const override {
    if (!providesBinaries()) return {};
    return getBuildFlags(source);
  }

  BuildResult compileSource(std::string_view name, const std::string& source, bool /*verbose*/) override {
    const char* text = source.c_str();
    auto program = buildProgram(
        OPENCL_CREATE(clCreateProgramWithSource, context_.handle.get(), 1, &text, nullptr), name, source);
    BuildResult result;
    result.log = program->log();
    if (providesBinaries()) {
      result.binary = program->getBinary();
      result.dumpFiles[implementation_ == Implementation::Nvidia ? "cl.ptx" : "bin"] = result.binary;
    }
    result.program = std::move(program);
    return result;
  }

  std::unique_ptr<Program> loadBinary(std::string_view name, const std::string& source,
                                      const std::string& binary) override {
    const std::size_t size = binary.size();
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
    return buildProgram(OPENCL_CREATE(clCreateProgramWithBinary, context_.handle.get(), 1, &context_.device,
                                      &size, &bytes, nullptr),
                        name, source);
  }

 private:
  /// PoCL has its own cache, and querying a binary makes it compile every kernel again.
  [[nodiscard]] bool providesBinaries() const { return implementation_ != Implementation::Pocl; }

  [[nodiscard]] std::string getBuildFlags(const std::string& source) const {
    // -cl-fast-relaxed-math would let the compiler assume that there is no NaN.
    const bool usesVersion3 =
        hasKhronosSubgroups_ && source.find("#define REQUIRES_OPENCL_C_3") != std::string::npos;
    std::string flags = fmt::format("-cl-std=CL{} -cl-denorms-are-zero", usesVersion3 ? "3.0" : "1.2");
    constexpr std::string_view kRegisterLimit = "#define MAX_REGISTERS ";
    if (const auto position = source.find(kRegisterLimit);
        position != std::string::npos && implementation_ == Implementation::Nvidia) {
      flags += fmt::format(" -DREGISTERS_ARE_LIMITED -cl-nv-maxrregcount={}",
                           std::stoi(source.substr(position + kRegisterLimit.size())));
    }
    if (!logWarnings_) return flags + " -w";
    return implementation_ == Implementation::Nvidia ? flags + " -cl-nv-verbose" : flags;
  }

  std::unique_ptr<OpenClProgram> buildProgram(Owned<cl_program> handle, std::string_view name,
                                              const std::string& source) {
    context_.blocker.unblockAll();
    return std::make_unique<OpenClProgram>(std::move(handle), context_.device, name, getBuildFlags(source));
  }

  Context& context_;
  Implementation implementation_;
  bool hasKhronosSubgroups_;
  bool logWarnings_;
};

Owned<cl_context> retainOrCreateContext(cl_context borrowed, const DeviceHandles& handles) {
  if (borrowed != nullptr) {
    OPENCL_CALL(clRetainContext, borrowed);
    return Owned<cl_context>(borrowed);
  }
  const std::array<cl_context_properties, 3> properties = {
      CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(handles.platform), 0};
  return OPENCL_CREATE(clCreateContext, properties.data(), 1, &handles.device, nullptr, nullptr);
}

void requireUsableMemory(const Context& context, cl_mem memory, std::size_t bytes) {
  if (memory == nullptr) throw InputError("the cl_mem is null");
  if (OPENCL_QUERY(cl_context, clGetMemObjectInfo, memory, CL_MEM_CONTEXT) != context.handle.get())
    throw InputError("the cl_mem belongs to another OpenCL context");
  if (OPENCL_QUERY(cl_mem_object_type, clGetMemObjectInfo, memory, CL_MEM_TYPE) != CL_MEM_OBJECT_BUFFER)
    throw InputError("the cl_mem is not a buffer");
  if (const auto size = OPENCL_QUERY(std::size_t, clGetMemObjectInfo, memory, CL_MEM_SIZE); size < bytes)
    throw InputError(fmt::format("the cl_mem has {} bytes, but {} bytes are required", size, bytes));
}

class OpenClDevice final : public Device {
 public:
  OpenClDevice(DeviceInfo info, const DeviceHandles& handles, const DeviceOptions& options,
               cl_context borrowedContext)
      : info_(std::move(info)),
        programs_(info_, options,
                  std::make_unique<OpenClProgramBuilder>(
                      context_, handles.implementation,
                      info_.capabilities.subgroupApi == SubgroupApi::Khronos, options.buildLog != nullptr)) {
    const bool isPocl = handles.implementation == Implementation::Pocl;
    if (isPocl) poclCacheGuard_.emplace(getPoclCacheDirectory());
    context_.device = handles.device;
    context_.handle = retainOrCreateContext(borrowedContext, handles);
    // NVIDIA's driver busy-waits already, and a CPU device needs the core.
    context_.pollToWait = info_.kind == DeviceKind::Gpu && handles.implementation != Implementation::Nvidia;
    context_.serializeLaunches = isPocl;
    mapQueue_ = OPENCL_CREATE(clCreateCommandQueue, context_.handle.get(), handles.device, 0);
  }

  [[nodiscard]] const DeviceInfo& info() const override { return info_; }
  [[nodiscard]] std::size_t allocatedBytes() const override { return allocatedBytes_; }

  std::unique_ptr<Buffer> createBuffer(std::size_t bytes) override {
    // Drivers allocate at first use, where the failure would not name its cause.
    const std::size_t capacity = info_.capabilities.memoryBytes;
    if (bytes > capacity - allocatedBytes_) {
      throw DeviceError(fmt::format("clCreateBuffer of {} bytes failed: out of memory, with {} of {} in use",
                                    bytes, allocatedBytes_, capacity));
    }
    return std::make_unique<OpenClDeviceMemory>(context_, bytes, allocatedBytes_);
  }
  std::unique_ptr<PinnedMemory> createPinnedMemory(std::size_t bytes) override {
    return std::make_unique<OpenClPinnedMemory>(context_, mapQueue_.get(), bytes);
  }
  std::unique_ptr<Stream> createStream(std::string_view /*name*/, StreamPriority /*priority*/) override {
    return opencl::createStream(context_);
  }
  std::unique_ptr<Event> createEvent() override { return opencl::createEvent(context_); }
  std::unique_ptr<Timer> createTimer() override { return opencl::createTimer(context_); }

  [[nodiscard]] NativeContext getNativeContext() const override {
    return {Backend::OpenCl, context_.handle.get(), context_.device};
  }
  std::unique_ptr<Buffer> borrowBuffer(NativeHandle memory, std::size_t bytes) override {
    auto buffer = std::make_unique<OpenClBuffer>();
    if (bytes == 0) return buffer;
    auto* handle = static_cast<cl_mem>(memory);
    requireUsableMemory(context_, handle, bytes);
    OPENCL_CALL(clRetainMemObject, handle);
    buffer->memory.reset(handle);
    buffer->size = bytes;
    return buffer;
  }
  std::unique_ptr<Stream> borrowStream(NativeHandle stream) override {
    return opencl::borrowStream(context_, static_cast<cl_command_queue>(stream));
  }
  bool enablePeerAccess(const Device& peer) override {
    return peer.getNativeContext().context == context_.handle.get();
  }
  Ipc* getIpc() override { return nullptr; }

  Program& compile(std::string_view name, const std::string& source) override {
    return programs_.getProgram(name, source);
  }

 private:
  DeviceInfo info_;
  std::optional<PoclCacheGuard> poclCacheGuard_;
  Context context_;
  Owned<cl_command_queue> mapQueue_;
  std::size_t allocatedBytes_ = 0;
  ProgramCache programs_;
};

}  // namespace
}  // namespace opencl

std::unique_ptr<Device> openOpenClDevice(const DeviceInfo& info, int index, const DeviceOptions& options,
                                         NativeHandle context) {
  return std::make_unique<opencl::OpenClDevice>(info, opencl::getDeviceHandles(index), options,
                                                static_cast<cl_context>(context));
}

}  // namespace pairbench
