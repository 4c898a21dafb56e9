/* Constant-energy dynamics of molten NaCl with PME. Positions and forces stay on the GPU from the first step
 * to the last. The program reports the energy drift, and verifies the last step's forces. Usage: molten_salt
 * [STEPS [IONS_PER_EDGE]] */
#include <math.h>
#include <pairbench.h>
#include <stdio.h>
#include <stdlib.h>

#include "integrator.h"

enum { sample_count = 100 };
static const double time_step = 0.002;      /* ps */
static const double lattice_spacing = 0.33; /* nm: the density of the liquid */
static const double initial_temperature =
    4000; /* K: about half goes into potential energy as the crystal melts */
static const double gas_constant = 0.00831446; /* kJ/mol/K */

/* Na and Cl. */
static const double masses[2] = {22.990, 35.453}; /* u */
static const double sigmas[2] = {0.235, 0.440};   /* nm */
static const double epsilons[2] = {0.544, 0.418}; /* kJ/mol */

static const pairbench_layout position_layout = {.type = PAIRBENCH_FLOAT64, .atom_stride = 4};
static const pairbench_layout force_layout = {.type = PAIRBENCH_FLOAT32, .atom_stride = 4};

static void check_status(pairbench_status status) {
  if (status == PAIRBENCH_OK) return;
  fprintf(stderr, "pairbench: %s\n", pairbench_get_message());
  exit((int)status);
}

static void* allocate_array(size_t count, size_t element_bytes) {
  void* array = calloc(count, element_bytes);
  if (array) return array;
  fprintf(stderr, "out of memory\n");
  exit(3);
}

/* Fills in a rock-salt lattice with random velocities, and returns its system. */
static pairbench_system* build_salt(int ions_per_edge, double* positions, double* velocities) {
  const int ion_count = ions_per_edge * ions_per_edge * ions_per_edge;
  double* charges = allocate_array(ion_count, sizeof(double));
  int32_t* species = allocate_array(ion_count, sizeof(int32_t));
  for (int ion = 0; ion < ion_count; ++ion) {
    const int site[3] = {ion % ions_per_edge, ion / ions_per_edge % ions_per_edge,
                         ion / ions_per_edge / ions_per_edge};
    species[ion] = (site[0] + site[1] + site[2]) % 2;
    charges[ion] = species[ion] == 0 ? 1 : -1;
    const double mass = masses[species[ion]];
    positions[4 * ion + 3] = mass;
    for (int axis = 0; axis < 3; ++axis) {
      positions[4 * ion + axis] = lattice_spacing * site[axis];
      velocities[3 * ion + axis] =
          (2.0 * rand() / RAND_MAX - 1) * sqrt(3 * gas_constant * initial_temperature / mass);
    }
  }

  double c6[2][2];
  double c12[2][2];
  for (int i = 0; i < 2; ++i) {
    for (int j = 0; j < 2; ++j) {
      const double sigma6 = pow((sigmas[i] + sigmas[j]) / 2, 6);
      c6[i][j] = 4 * sqrt(epsilons[i] * epsilons[j]) * sigma6;
      c12[i][j] = c6[i][j] * sigma6;
    }
  }

  const double edge = lattice_spacing * ions_per_edge;
  const double box[9] = {edge, 0, 0, 0, edge, 0, 0, 0, edge};
  const pairbench_system_definition definition = {.topology = {.atom_count = ion_count,
                                                               .charges = charges,
                                                               .species = species,
                                                               .type_count = 2,
                                                               .c6 = c6[0],
                                                               .c12 = c12[0]},
                                                  .positions = positions,
                                                  .position_layout = position_layout,
                                                  .box = box};
  const pairbench_system_options options = {
      .coulomb = "pme", .vdw = "potential-switch", .cutoff = 1.0, .vdw_switch = 0.9, .pme_order = 5};
  pairbench_system* system = NULL;
  check_status(pairbench_build_system(&definition, &options, &system));
  free(charges);
  free(species);
  return system;
}

/* Melts the crystal for a fifth of `step_count` steps, and then samples the potential energy over
 * `step_count`. */
static void run_dynamics(const pairbench_system* system, const integrator* ions, int step_count,
                         double* energies) {
  const pairbench_engine_options options = {.terms = "all"};
  pairbench_device* device = NULL;
  pairbench_engine* engine = NULL;
  check_status(pairbench_open_stream_device(ions->backend, ions->stream, &device));
  check_status(pairbench_create_engine(device, system, &options, &engine));

  pairbench_step step = {.positions = ions->positions,
                         .position_layout = position_layout,
                         .forces = ions->forces,
                         .force_layout = force_layout,
                         .stream = ions->stream};
  step.position_layout.memory = step.force_layout.memory = PAIRBENCH_DEVICE;
  const int sample_interval = step_count / sample_count;
  for (int index = -step_count / 5; index < step_count; ++index) {
    const int sample = index >= 0 && index % sample_interval == 0 ? index / sample_interval : -1;
    pairbench_energies potential;
    step.energies = sample >= 0 ? &potential : NULL;
    check_status(pairbench_compute_forces(engine, &step));
    advance_ions(ions, time_step, sample);
    if (sample >= 0) energies[sample] = potential.coulomb + potential.vdw;
  }
  step.energies = NULL;
  check_status(pairbench_compute_forces(engine, &step)); /* for the last positions */

  pairbench_destroy_engine(engine);
  pairbench_destroy_device(device);
}

/* Adds the kinetic energies to `energies`. Returns whether the total varies by under 0.1 % of the kinetic
 * energy. */
static int report_energy(const integrator* ions, int step_count, double* energies) {
  const size_t value_count = (size_t)sample_count * ions->ion_count;
  double* kinetic = allocate_array(value_count, sizeof(double));
  download_array(ions, ions->kinetic_energies, kinetic, value_count * sizeof(double));
  double mean_kinetic = 0;
  for (size_t index = 0; index < value_count; ++index) {
    energies[index / ions->ion_count] += kinetic[index];
    mean_kinetic += kinetic[index] / sample_count;
  }
  free(kinetic);

  double mean = 0;
  for (int sample = 0; sample < sample_count; ++sample) mean += energies[sample] / sample_count;
  double covariance = 0;
  double time_variance = 0;
  double energy_variance = 0;
  for (int sample = 0; sample < sample_count; ++sample) {
    const double time = (sample - 0.5 * (sample_count - 1)) * time_step * step_count / sample_count;
    covariance += time * (energies[sample] - mean) / sample_count;
    time_variance += time * time / sample_count;
    energy_variance += pow(energies[sample] - mean, 2) / sample_count;
  }
  printf("%d ions, %d steps at %.0f K\n", ions->ion_count, step_count,
         mean_kinetic / (1.5 * gas_constant * ions->ion_count));
  printf("Total energy per ion: mean %.4f kJ/mol, standard deviation %.2g kJ/mol, drift %.2g kJ/mol/ps\n",
         mean / ions->ion_count, sqrt(energy_variance) / ions->ion_count,
         covariance / time_variance / ions->ion_count);
  return sqrt(energy_variance) < 1e-3 * mean_kinetic;
}

static int verify_last_step(const pairbench_system* system, const integrator* ions, double* positions) {
  const size_t value_count = 4 * (size_t)ions->ion_count;
  float* forces = allocate_array(value_count, sizeof(float));
  download_array(ions, ions->positions, positions, value_count * sizeof(double));
  download_array(ions, ions->forces, forces, value_count * sizeof(float));
  const pairbench_comparison comparison = {.terms = "all",
                                           .positions = positions,
                                           .position_layout = position_layout,
                                           .forces = forces,
                                           .force_layout = force_layout};
  pairbench_verdict* verdict = NULL;
  check_status(pairbench_verify_forces(system, &comparison, &verdict));
  const int passed = verdict->passed;
  printf("Relative RMS force error in the last step: %.2g, %s\n", verdict->relative_rms_error,
         passed ? "passed" : verdict->reason);
  pairbench_destroy_verdict(verdict);
  free(forces);
  return passed;
}

int main(int argc, char** argv) {
  const long step_count = argc > 1 ? strtol(argv[1], NULL, 10) : 10000;
  const long ions_per_edge = argc > 2 ? strtol(argv[2], NULL, 10) : 10;
  if (step_count < 1 || step_count > 1000000000 || step_count % sample_count != 0 || ions_per_edge < 8 ||
      ions_per_edge > 100 || ions_per_edge % 2 != 0) {
    fprintf(
        stderr,
        "Usage: molten_salt [STEPS [IONS_PER_EDGE]]: a multiple of %d, and an even number from 8 to 100\n",
        sample_count);
    return 2;
  }
  const int ion_count = (int)(ions_per_edge * ions_per_edge * ions_per_edge);
  double* positions = allocate_array(ion_count, 4 * sizeof(double));
  double* velocities = allocate_array(ion_count, 3 * sizeof(double));
  pairbench_system* system = build_salt((int)ions_per_edge, positions, velocities);
  const integrator ions = create_integrator(ion_count, sample_count, positions, velocities);

  double energies[sample_count] = {0};
  run_dynamics(system, &ions, (int)step_count, energies);
  const int conserves_energy = report_energy(&ions, (int)step_count, energies);
  const int has_correct_forces = verify_last_step(system, &ions, positions);

  destroy_integrator(&ions);
  pairbench_destroy_system(system);
  free(positions);
  free(velocities);
  return conserves_energy && has_correct_forces ? 0 : 1;
}
