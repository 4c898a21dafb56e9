"""Writes a small OpenMM system with each kind of virtual site, and its forces on the Reference platform."""

import itertools
from pathlib import Path

import numpy as np
import openmm as mm

BOX_EDGE = 1.8  # nm
system = mm.System()
system.setDefaultPeriodicBoxVectors(*np.eye(3) * BOX_EDGE)
nonbonded = mm.NonbondedForce()
nonbonded.setNonbondedMethod(mm.NonbondedForce.PME)
nonbonded.setCutoffDistance(0.8)
nonbonded.setPMEParameters(3.5, 16, 16, 16)
system.addForce(nonbonded)
generator = np.random.default_rng(1)
positions = []
for centre in itertools.product((0.3, 1.1), repeat=3):
    first = system.getNumParticles()
    for mass, charge in zip([12] * 3 + [0] * 4, [0.4, 0.3, 0.2, -0.1, -0.2, -0.25, -0.35], strict=True):
        system.addParticle(mass)
        nonbonded.addParticle(charge, 0.3, 0.4 if mass else 0)
        positions.append(generator.normal(centre, 0.07))
    i, j, k = first, first + 1, first + 2
    system.setVirtualSite(first + 3, mm.TwoParticleAverageSite(i, j, 0.3, 0.7))
    system.setVirtualSite(first + 4, mm.ThreeParticleAverageSite(i, j, k, 0.2, 0.3, 0.5))
    system.setVirtualSite(first + 5, mm.OutOfPlaneSite(first + 3, j, k, 0.3, 0.2, 4))
    weights = [0.5, 0.3, 0.2], [-1, 0.6, 0.4], [0, -1, 1]
    system.setVirtualSite(first + 6, mm.LocalCoordinatesSite([i, j, k], *weights, mm.Vec3(0.03, 0.02, 0.04)))
    for pair in itertools.combinations(range(first, first + 7), 2):
        nonbonded.addException(*pair, 0, 1, 0)

context = mm.Context(system, mm.VerletIntegrator(0.001), mm.Platform.getPlatformByName("Reference"))
context.setPositions(positions)
context.computeVirtualSites()
Path("system.xml").write_text(mm.XmlSerializer.serialize(system))
Path("state.xml").write_text(mm.XmlSerializer.serialize(context.getState(getPositions=True)))
forces = context.getState(getForces=True).getForces(asNumpy=True)
np.save("forces.npy", forces.value_in_unit_system(mm.unit.md_unit_system))
