#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

#include "integrator.h"

static const char* kernel_source =
    "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
    "kernel void leapfrog(double time_step, int sample, global double* positions, global double* "
    "velocities,\n"
    "                     global const float* forces, global double* kinetic_energies) {\n"
    "  const size_t ion = get_global_id(0);\n"
    "  const double mass = positions[4 * ion + 3];\n"
    "  double kinetic_energy = 0;\n"
    "  for (int axis = 0; axis < 3; ++axis) {\n"
    "    const double half_kick = 0.5 * time_step * forces[4 * ion + axis] / mass;\n"
    "    const double velocity = velocities[3 * ion + axis] + half_kick;\n"
    "    kinetic_energy += 0.5 * mass * velocity * velocity;\n"
    "    velocities[3 * ion + axis] = velocity + half_kick;\n"
    "    positions[4 * ion + axis] += time_step * (velocity + half_kick);\n"
    "  }\n"
    "  if (sample >= 0) kinetic_energies[sample * get_global_size(0) + ion] = kinetic_energy;\n"
    "}\n";

static cl_kernel leapfrog;

static void check_opencl(cl_int status) {
  if (status == CL_SUCCESS) return;
  fprintf(stderr, "OpenCL: error %d\n", status);
  exit(3);
}

/* Returns the first GPU, or else the first device of any type. */
static cl_device_id find_device(void) {
  enum { max_platform_count = 16 };
  const cl_device_type types[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL};
  cl_platform_id platforms[max_platform_count];
  cl_uint platform_count = 0;
  cl_device_id device = NULL;
  check_opencl(clGetPlatformIDs(max_platform_count, platforms, &platform_count));
  for (int type = 0; type < 2; ++type) {
    for (cl_uint index = 0; index < platform_count && index < max_platform_count; ++index) {
      if (clGetDeviceIDs(platforms[index], types[type], 1, &device, NULL) == CL_SUCCESS) return device;
    }
  }
  check_opencl(CL_DEVICE_NOT_FOUND);
  return NULL;
}

static cl_mem create_array(cl_context context, size_t bytes, const void* contents) {
  cl_int status = CL_SUCCESS;
  cl_mem array =
      clCreateBuffer(context, contents ? CL_MEM_COPY_HOST_PTR : 0, bytes, (void*)contents, &status);
  check_opencl(status);
  return array;
}

integrator create_integrator(int ion_count, int sample_count, const double* positions,
                             const double* velocities) {
  const size_t count = ion_count;
  cl_int status = CL_SUCCESS;
  cl_device_id device = find_device();
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  check_opencl(status);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
  check_opencl(status);
  cl_program program = clCreateProgramWithSource(context, 1, &kernel_source, NULL, &status);
  check_opencl(status);
  check_opencl(clBuildProgram(program, 1, &device, "", NULL, NULL));
  leapfrog = clCreateKernel(program, "leapfrog", &status);
  check_opencl(status);

  const integrator self = {ion_count,
                           PAIRBENCH_OPENCL,
                           queue,
                           create_array(context, 4 * count * sizeof(double), positions),
                           create_array(context, 3 * count * sizeof(double), velocities),
                           create_array(context, 4 * count * sizeof(float), NULL),
                           create_array(context, sample_count * count * sizeof(double), NULL)};
  check_opencl(clSetKernelArg(leapfrog, 2, sizeof(cl_mem), &self.positions));
  check_opencl(clSetKernelArg(leapfrog, 3, sizeof(cl_mem), &self.velocities));
  check_opencl(clSetKernelArg(leapfrog, 4, sizeof(cl_mem), &self.forces));
  check_opencl(clSetKernelArg(leapfrog, 5, sizeof(cl_mem), &self.kinetic_energies));
  /* The kernel and the queue keep these alive. */
  check_opencl(clReleaseProgram(program));
  check_opencl(clReleaseContext(context));
  return self;
}

void advance_ions(const integrator* self, double time_step, int sample) {
  const size_t count = self->ion_count;
  check_opencl(clSetKernelArg(leapfrog, 0, sizeof time_step, &time_step));
  check_opencl(clSetKernelArg(leapfrog, 1, sizeof sample, &sample));
  check_opencl(clEnqueueNDRangeKernel(self->stream, leapfrog, 1, NULL, &count, NULL, 0, NULL, NULL));
}

void download_array(const integrator* self, void* array, void* host, size_t bytes) {
  check_opencl(clEnqueueReadBuffer(self->stream, array, CL_TRUE, 0, bytes, host, 0, NULL, NULL));
}

void destroy_integrator(const integrator* self) {
  check_opencl(clReleaseKernel(leapfrog));
  check_opencl(clReleaseMemObject(self->positions));
  check_opencl(clReleaseMemObject(self->velocities));
  check_opencl(clReleaseMemObject(self->forces));
  check_opencl(clReleaseMemObject(self->kinetic_energies));
  check_opencl(clReleaseCommandQueue(self->stream));
}
