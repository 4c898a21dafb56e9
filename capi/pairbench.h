/* The C99 interface of pairbench: systems, their nonbonded forces on a device, and force verification.
 *
 * Units are nm, e and kJ/mol. A box is 9 doubles: the vectors a = (ax, 0, 0), b = (bx, by, 0) and c.
 * In every struct that the caller fills, zero selects a member's default, and a null pointer to options
 * selects all defaults. Inputs are copied unless stated otherwise. All functions are thread-safe; calls on
 * the engines of one device run one at a time. No function changes the thread's current CUDA context. */
#ifndef PAIRBENCH_H
#define PAIRBENCH_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming) */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The values are the command's exit statuses. */
typedef enum pairbench_status {
  PAIRBENCH_OK = 0,
  PAIRBENCH_INPUT_ERROR = 2, /* an argument or a file is invalid; all handles remain usable */
  PAIRBENCH_DEVICE_ERROR = 3 /* a device, a driver or the environment failed, or memory ran out */
} pairbench_status;

/* Returns the message of this thread's latest call that returned a status, until the next such call. After
 * PAIRBENCH_OK it is a warning or, usually, empty. */
const char* pairbench_get_message(void);
const char* pairbench_get_version(void);

/* Arrays of positions and forces */

typedef enum pairbench_memory {
  PAIRBENCH_HOST = 0,
  PAIRBENCH_DEVICE = 1 /* the pointer is a CUDA device pointer, or a cl_mem */
} pairbench_memory;

typedef enum pairbench_type { PAIRBENCH_FLOAT32 = 0, PAIRBENCH_FLOAT64 = 1 } pairbench_type;

/* Component k of atom i is element offset + i * atom_stride + k * component_stride. Other elements are
 * neither read nor written. */
typedef struct pairbench_layout {
  pairbench_memory memory;
  pairbench_type type;
  size_t offset;
  size_t atom_stride;      /* default 3; 4 for float4 */
  size_t component_stride; /* default 1 */
} pairbench_layout;

/* Systems */

typedef struct pairbench_system pairbench_system;

/* Each member is the command-line option of that name. The default is the system's own setting. */
typedef struct pairbench_system_options {
  const char* coulomb; /* "pme", "reaction-field", "cutoff" or "none" */
  const char* vdw;     /* "cutoff", "force-switch", "potential-switch", "pme", and so on */
  double cutoff;
  double vdw_cutoff;
  double vdw_switch;
  int has_vdw_switch; /* nonzero to use vdw_switch even if it is 0 */
  double ewald_rtol;
  int pme_grid[3];
  double pme_spacing;
  int pme_order;
  int tile[3];
} pairbench_system_options;

/* Plain Coulomb and Lennard-Jones terms with no cut-off. The parameters include the force field's scale
 * factors. */
typedef struct pairbench_one_four_pair {
  int32_t atoms[2];
  double charge_product, c6, c12;
} pairbench_one_four_pair;

typedef struct pairbench_topology {
  size_t atom_count;
  const double* charges;
  const int32_t* species; /* for each atom, its row of c6 and c12 */
  size_t type_count;
  const double *c6, *c12; /* symmetric, type_count x type_count; the potential is c12 / r^12 - c6 / r^6 */
  size_t exclusion_count;
  const int32_t* exclusions; /* two atom indices for each exclusion; 1-4 pairs must be listed too */
  size_t one_four_pair_count;
  const pairbench_one_four_pair* one_four_pairs;
} pairbench_topology;

typedef struct pairbench_system_definition {
  pairbench_topology topology;
  const void* positions; /* in host memory */
  pairbench_layout position_layout;
  const double* box;     /* it also determines the PME grids */
  double ewald_beta;     /* 1/nm; an alternative to ewald_rtol */
  double vdw_ewald_beta; /* 1/nm; the default leaves 0.001 of the dispersion at the cut-off */
  double epsilon_r;      /* default 1 */
  double epsilon_rf;     /* default infinity */
  int no_potential_shift;
} pairbench_system_definition;

/* The text of OpenMM's XmlSerializer. */
typedef struct pairbench_openmm_input {
  const char* system_xml;
  const char* state_xml; /* with positions */
  /* The grids that the Context uses. The default follows OpenMM's rule, rounded up to an FFT size. */
  int coulomb_grid[3], dispersion_grid[3];
} pairbench_openmm_input;

/* `name` is the path of a system file, or "water", "peptide" or "argon". */
pairbench_status pairbench_load_system(const char* name, const pairbench_system_options* options,
                                       pairbench_system** system);
/* The defaults are PME with ewald_rtol 1e-5, plain Lennard-Jones, and shifted potentials with 1 nm cut-offs.
 */
pairbench_status pairbench_build_system(const pairbench_system_definition* definition,
                                        const pairbench_system_options* options, pairbench_system** system);
pairbench_status pairbench_import_openmm(const pairbench_openmm_input* input,
                                         const pairbench_system_options* options, pairbench_system** system);
/* Writes a system file with frame 0. It replaces an existing file only if that is a system file. */
pairbench_status pairbench_save_system(const pairbench_system* system, const char* path);
/* This and the other destroy functions accept null, and may be called in any order. */
void pairbench_destroy_system(pairbench_system* system);

/* The pointers are valid until the system is destroyed. */
typedef struct pairbench_system_info {
  pairbench_topology topology;
  size_t frame_count;
  const char* name;
  const char* physics;        /* one line */
  const char* import_summary; /* what an import read, assumed and omitted; otherwise empty */
} pairbench_system_info;

pairbench_status pairbench_get_system_info(const pairbench_system* system, pairbench_system_info* info);
/* Writes 3 * atom_count floats and 9 doubles. Either pointer may be null. */
pairbench_status pairbench_get_frame(const pairbench_system* system, size_t index, float* positions,
                                     double* box);

/* Devices */

typedef struct pairbench_device pairbench_device;

typedef enum pairbench_backend { PAIRBENCH_CUDA = 0, PAIRBENCH_OPENCL = 1 } pairbench_backend;

typedef struct pairbench_device_info {
  const char* id; /* such as "cuda:0" */
  const char* name;
  pairbench_backend backend;
} pairbench_device_info;

/* The list is valid until the process ends. */
pairbench_status pairbench_list_devices(const pairbench_device_info** devices, size_t* count);
/* `name` is "auto" (or null), "cuda", "opencl", "cuda:N" or "opencl:N". A CUDA device is opened in its
 * primary context, which the CUDA runtime also uses. */
pairbench_status pairbench_open_device(const char* name, pairbench_device** device);
/* Opens the device of a cudaStream_t, CUstream or cl_command_queue, in its context. For a null CUDA stream
 * that is the thread's current context. A CUDA context must outlive the device and its engines. */
pairbench_status pairbench_open_stream_device(pairbench_backend backend, void* stream,
                                              pairbench_device** device);
/* The pointers in `info` are valid until the device is destroyed. */
pairbench_status pairbench_get_device_info(const pairbench_device* device, pairbench_device_info* info);
void pairbench_destroy_device(pairbench_device* device);

/* Forces */

typedef struct pairbench_engine pairbench_engine;

typedef struct pairbench_engine_options {
  /* "short-range" (default), "reciprocal", "one-four", several of them joined by "+", or "all". */
  const char* terms;
  int deterministic; /* nonzero for forces that repeat bit for bit, given the same sequence of steps */
} pairbench_engine_options;

typedef struct pairbench_energies {
  double coulomb, vdw;
  double virial[9]; /* -1/2 sum of r (x) F */
} pairbench_energies;

typedef struct pairbench_step {
  const void* positions; /* they need not be wrapped into the box */
  pairbench_layout position_layout;
  const double* box; /* in host memory; the default is the box of the system's frame 0 */
  void* forces;
  pairbench_layout force_layout;
  int accumulate; /* nonzero to add to `forces` */
  /* The cudaStream_t, CUstream or in-order cl_command_queue on which arrays in device memory are ordered. On
   * CUDA, null is the legacy default stream. It must not be capturing a graph. */
  void* stream;
  pairbench_energies* energies; /* in host memory; null to compute only forces, which is faster */
} pairbench_step;

pairbench_status pairbench_create_engine(pairbench_device* device, const pairbench_system* system,
                                         const pairbench_engine_options* options, pairbench_engine** engine);
/* Computes one step. It searches for pairs when needed, and repeats a step whose pair list was stale before
 * it writes any force. After PAIRBENCH_INPUT_ERROR the forces are unchanged.
 *
 * Device arrays are used after the earlier commands on `stream` and before its later ones. The call waits for
 * those earlier commands. It waits for its own force kernels only for `energies` or for forces in host
 * memory. If it does not wait, and overlapping atoms give a force that is not finite, the next call fails. */
pairbench_status pairbench_compute_forces(pairbench_engine* engine, const pairbench_step* step);
/* Returns the engine's own CUstream or cl_command_queue, valid until the engine is destroyed. Steps on it
 * need no dependencies between streams. */
pairbench_status pairbench_get_engine_stream(pairbench_engine* engine, void** stream);
/* Waits for the engine's commands. */
void pairbench_destroy_engine(pairbench_engine* engine);

/* Computes a step in double precision on the CPU, with arrays in host memory. Null `positions` are those of
 * frame 0. Positions are rounded to single precision, as for an engine. */
pairbench_status pairbench_compute_reference(const pairbench_system* system, const char* terms,
                                             const pairbench_step* step);

/* Verification */

/* Another code's results, all in host memory. */
typedef struct pairbench_comparison {
  const char* terms;
  const void* positions; /* this and the box default to those of frame 0 */
  pairbench_layout position_layout;
  const double* box;
  const void* forces;
  pairbench_layout force_layout;
  const double *energy_coulomb, *energy_vdw, *virial; /* each is checked unless it is null */
  double tolerance;                                   /* multiplies the rounding tolerances; default 1 */
  /* For a mesh method or grid other than the system's: the limit on the relative RMS force error against the
   * converged Ewald sum. */
  double accuracy;
} pairbench_comparison;

/* One quantity that was checked, at its worst atom or element. */
typedef struct pairbench_check {
  const char* name; /* "forces", "net_force", "energy_coulomb", "energy_vdw", "virial" or "accuracy" */
  int passed;
  double error, tolerance;
  const char* detail;
} pairbench_check;

typedef struct pairbench_atom_error {
  int32_t atom;
  int passed;
  double force[3], expected[3];
  double error, tolerance;
  const char* diagnosis; /* the pair that explains the error, or empty */
} pairbench_atom_error;

typedef struct pairbench_verdict {
  int passed;
  const char* reason; /* of a failure; otherwise empty */
  double relative_rms_error;
  size_t check_count;
  const pairbench_check* checks;
  size_t worst_atom_count;
  const pairbench_atom_error* worst_atoms; /* worst first */
} pairbench_verdict;

/* Compares forces with the double-precision reference, atom by atom. PAIRBENCH_OK means only that there is a
 * verdict: read its `passed`. */
pairbench_status pairbench_verify_forces(const pairbench_system* system,
                                         const pairbench_comparison* comparison, pairbench_verdict** verdict);
void pairbench_destroy_verdict(pairbench_verdict* verdict);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
