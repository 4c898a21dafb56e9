// Times steps of the built-in water with all terms through the C interface, as `pairbench run` times step_us:
// a kernel writes each step's positions from the trajectory, which is played forward and back. Build: nvcc
// -O2 time_c_steps.cu $(pkg-config --cflags --libs pairbench) Usage: time_c_steps TILE STEPS
#include <pairbench.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

__global__ void copyFrame(int count, const float* frame, float* positions) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < count) positions[index] = frame[index];
}

void checkStatus(pairbench_status status) {
  if (status == PAIRBENCH_OK) return;
  std::fprintf(stderr, "%s\n", pairbench_get_message());
  std::exit(status);
}

void checkStatus(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
  std::exit(3);
}

float* copyToDevice(const std::vector<float>& values) {
  float* array = nullptr;
  checkStatus(cudaMalloc(&array, values.size() * sizeof(float)));
  checkStatus(cudaMemcpy(array, values.data(), values.size() * sizeof(float), cudaMemcpyHostToDevice));
  return array;
}

/// Returns the median, over 5 passes after one to warm up, of the mean microseconds of `runStep`.
template <class Function>
double timeSteps(int stepCount, const Function& runStep) {
  std::vector<double> times;
  for (int pass = 0; pass < 6; ++pass) {
    checkStatus(cudaDeviceSynchronize());
    const auto start = std::chrono::steady_clock::now();
    for (int step = 0; step < stepCount; ++step) runStep(pass * stepCount + step);
    checkStatus(cudaDeviceSynchronize());
    const std::chrono::duration<double, std::micro> elapsed = std::chrono::steady_clock::now() - start;
    if (pass > 0) times.push_back(elapsed.count() / stepCount);
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return std::fputs("Usage: time_c_steps TILE STEPS\n", stderr), 2;
  pairbench_system_options options{};
  std::fill_n(options.tile, 3, std::atoi(argv[1]));
  pairbench_system* system = nullptr;
  pairbench_system_info info{};
  checkStatus(pairbench_load_system("water", &options, &system));
  checkStatus(pairbench_get_system_info(system, &info));

  const int valueCount = 3 * static_cast<int>(info.topology.atom_count);
  const int frameCount = static_cast<int>(info.frame_count);
  std::vector<float> hostFrame(valueCount);
  std::vector<float*> frames;
  for (int index = 0; index < frameCount; ++index) {
    checkStatus(pairbench_get_frame(system, index, hostFrame.data(), nullptr));
    frames.push_back(copyToDevice(hostFrame));
  }
  float* positions = copyToDevice(hostFrame);
  float* forces = copyToDevice(hostFrame);

  cudaStream_t callerStream = nullptr;
  void* engineStream = nullptr;
  pairbench_device* device = nullptr;
  pairbench_engine* engine = nullptr;
  const pairbench_engine_options engineOptions{"all"};
  checkStatus(cudaStreamCreateWithFlags(&callerStream, cudaStreamNonBlocking));
  checkStatus(pairbench_open_stream_device(PAIRBENCH_CUDA, callerStream, &device));
  checkStatus(pairbench_create_engine(device, system, &engineOptions, &engine));
  checkStatus(pairbench_get_engine_stream(engine, &engineStream));

  for (const cudaStream_t stream : {callerStream, static_cast<cudaStream_t>(engineStream)}) {
    const pairbench_step step{positions, {PAIRBENCH_DEVICE}, nullptr, forces, {PAIRBENCH_DEVICE}, 0, stream};
    const double stepUs = timeSteps(std::atoi(argv[2]), [&](int time) {
      const int frame = std::abs(time % (2 * frameCount - 2) - (frameCount - 1));
      copyFrame<<<(valueCount + 255) / 256, 256, 0, stream>>>(valueCount, frames[frame], positions);
      checkStatus(pairbench_compute_forces(engine, &step));
    });
    std::printf("C, %d atoms, on the %s stream: %.1f us\n", valueCount / 3,
                stream == callerStream ? "caller's" : "engine's", stepUs);
  }
  pairbench_destroy_engine(engine);
  pairbench_destroy_device(device);
  pairbench_destroy_system(system);
}
