"""Runs the dynamics of molten_salt.c in OpenMM, for comparison. Usage: openmm_drift.py [PLATFORM]"""

import sys

import numpy as np
import openmm as mm

IONS_PER_EDGE, STEP_COUNT, SAMPLE_COUNT = 10, 10_000, 100
TIME_STEP, LATTICE_SPACING, INITIAL_TEMPERATURE, GAS_CONSTANT = 0.002, 0.33, 4000, 0.00831446
IONS = [(22.990, 1, 0.235, 0.544), (35.453, -1, 0.440, 0.418)]  # mass, charge, sigma, epsilon
EWALD_BETA, GRID_SIZE = 3.12341, 28  # as pairbench chooses them

sites = np.indices([IONS_PER_EDGE] * 3).reshape(3, -1).T
system, force = mm.System(), mm.NonbondedForce()
system.setDefaultPeriodicBoxVectors(*np.eye(3) * LATTICE_SPACING * IONS_PER_EDGE)
for site in sites:
    mass, *parameters = IONS[site.sum() % 2]
    system.addParticle(mass)
    force.addParticle(*parameters)
force.setNonbondedMethod(force.PME)
force.setPMEParameters(EWALD_BETA, *[GRID_SIZE] * 3)
force.setUseSwitchingFunction(True)
force.setSwitchingDistance(0.9)
force.setUseDispersionCorrection(False)
system.addForce(force)

integrator = mm.VerletIntegrator(TIME_STEP)
context = mm.Context(
    system, integrator, mm.Platform.getPlatformByName(sys.argv[1] if sys.argv[1:] else "CPU")
)
context.setPositions(LATTICE_SPACING * sites)
context.setVelocitiesToTemperature(INITIAL_TEMPERATURE, 1)
integrator.step(STEP_COUNT // 5)
samples = []
for _ in range(SAMPLE_COUNT):
    state = context.getState(getEnergy=True)
    energies = state.getKineticEnergy(), state.getPotentialEnergy()
    samples.append([energy.value_in_unit(mm.unit.kilojoule_per_mole) / len(sites) for energy in energies])
    integrator.step(STEP_COUNT // SAMPLE_COUNT)

kinetic, potential = np.transpose(samples)
total = kinetic + potential
drift = np.polyfit(np.arange(SAMPLE_COUNT) * TIME_STEP * STEP_COUNT / SAMPLE_COUNT, total, 1)[0]
print(f"{len(sites)} ions, {STEP_COUNT} steps at {kinetic.mean() / (1.5 * GAS_CONSTANT):.0f} K")
print(
    f"Total energy per ion: mean {total.mean():.4f} kJ/mol, standard deviation {total.std():.2g} kJ/mol, "
    f"drift {drift:.2g} kJ/mol/ps"
)
