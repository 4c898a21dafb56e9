/* The MD code's side of the example: its own GPU memory, stream and kernel. A failure ends the process. */
#ifndef INTEGRATOR_H
#define INTEGRATOR_H

#include <pairbench.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  int ion_count;
  pairbench_backend backend;
  void* stream;
  /* In device memory. */
  void* positions;        /* double x, y, z and mass for each ion */
  void* velocities;       /* 3 doubles for each ion, half a step before the positions */
  void* forces;           /* 4 floats for each ion, the last unused */
  void* kinetic_energies; /* a double for each sample and ion */
} integrator;

/* Creates the stream and the arrays. */
integrator create_integrator(int ion_count, int sample_count, const double* positions,
                             const double* velocities);
/* Enqueues one leapfrog step. If sample >= 0, it also stores the kinetic energies at the time of the forces.
 */
void advance_ions(const integrator* self, double time_step, int sample);
/* Copies one of the arrays to the host, after the stream's earlier commands. */
void download_array(const integrator* self, void* array, void* host, size_t bytes);
void destroy_integrator(const integrator* self);

#ifdef __cplusplus
}
#endif

#endif
