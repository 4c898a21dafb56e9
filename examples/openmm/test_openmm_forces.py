import pairbench
from openmm import VerletIntegrator
from openmm.app import Simulation


def test_nonbonded_forces() -> None:
    simulation = Simulation(None, "system.xml", VerletIntegrator(0.001), state="state.xml")
    for force in simulation.system.getForces():  # CHARMM36's 1-4 Lennard-Jones terms are a CustomBondForce
        force.setForceGroup(int(type(force).__name__.endswith(("NonbondedForce", "CustomBondForce"))))
    simulation.context.reinitialize(preserveState=True)
    forces = simulation.context.getState(getForces=True, groups={1}).getForces(asNumpy=True)
    pairbench.assert_forces_close(pairbench.from_openmm(simulation.context), forces, terms="all")
