#include <stdio.h>
#include <stdlib.h>

#include "integrator.h"

static __global__ void leapfrog(int ion_count, double time_step, int sample, double* positions,
                                double* velocities, const float* forces, double* kinetic_energies) {
  const int ion = blockIdx.x * blockDim.x + threadIdx.x;
  if (ion >= ion_count) return;
  const double mass = positions[4 * ion + 3];
  double kinetic_energy = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const double half_kick = 0.5 * time_step * forces[4 * ion + axis] / mass;
    const double velocity = velocities[3 * ion + axis] + half_kick;
    kinetic_energy += 0.5 * mass * velocity * velocity;
    velocities[3 * ion + axis] = velocity + half_kick;
    positions[4 * ion + axis] += time_step * (velocity + half_kick);
  }
  if (sample >= 0) kinetic_energies[(size_t)sample * ion_count + ion] = kinetic_energy;
}

static void check_cuda(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(error));
  exit(3);
}

static void* create_array(cudaStream_t stream, size_t bytes, const void* contents) {
  void* array = NULL;
  check_cuda(cudaMalloc(&array, bytes));
  if (contents) check_cuda(cudaMemcpyAsync(array, contents, bytes, cudaMemcpyHostToDevice, stream));
  return array;
}

integrator create_integrator(int ion_count, int sample_count, const double* positions,
                             const double* velocities) {
  const size_t count = ion_count;
  cudaStream_t stream = NULL;
  check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  const integrator self = {ion_count,
                           PAIRBENCH_CUDA,
                           stream,
                           create_array(stream, 4 * count * sizeof(double), positions),
                           create_array(stream, 3 * count * sizeof(double), velocities),
                           create_array(stream, 4 * count * sizeof(float), NULL),
                           create_array(stream, sample_count * count * sizeof(double), NULL)};
  check_cuda(cudaStreamSynchronize(stream));
  return self;
}

void advance_ions(const integrator* self, double time_step, int sample) {
  const int block_size = 128;
  leapfrog<<<(self->ion_count + block_size - 1) / block_size, block_size, 0, (cudaStream_t)self->stream>>>(
      self->ion_count, time_step, sample, (double*)self->positions, (double*)self->velocities,
      (const float*)self->forces, (double*)self->kinetic_energies);
  check_cuda(cudaGetLastError());
}

void download_array(const integrator* self, void* array, void* host, size_t bytes) {
  check_cuda(cudaMemcpyAsync(host, array, bytes, cudaMemcpyDeviceToHost, (cudaStream_t)self->stream));
  check_cuda(cudaStreamSynchronize((cudaStream_t)self->stream));
}

void destroy_integrator(const integrator* self) {
  check_cuda(cudaFree(self->positions));
  check_cuda(cudaFree(self->velocities));
  check_cuda(cudaFree(self->forces));
  check_cuda(cudaFree(self->kinetic_energies));
  check_cuda(cudaStreamDestroy((cudaStream_t)self->stream));
}
