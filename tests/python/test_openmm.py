"""from_openmm(), and the manual's OpenMM recipe."""

import importlib.util
import os
import runpy
import unittest
from pathlib import Path

import pairbench

ROOT = Path(__file__).resolve().parents[2]
RECIPE = ROOT / "examples/openmm/test_openmm_forces.py"
INPUTS = ROOT / "tests/data/import"


class ManualTest(unittest.TestCase):
    def test_manual_shows_the_recipe(self):
        self.assertIn(RECIPE.read_text(), (ROOT / "docs/python.md").read_text())


@unittest.skipUnless(importlib.util.find_spec("openmm"), "OpenMM is not installed")
class OpenmmTest(unittest.TestCase):
    def setUp(self):
        os.environ.setdefault("OPENMM_DEFAULT_PLATFORM", "CPU")  # its OpenCL kernels take minutes on PoCL
        self.mm = importlib.import_module("openmm")
        self.system, self.state = (
            self.mm.XmlSerializer.deserialize((INPUTS / "openmm-chains" / name).read_text())
            for name in ("system.xml", "state.xml")
        )

    def test_recipe_passes(self):
        self.addCleanup(os.chdir, os.getcwd())
        for name in ("openmm-dodecahedron", "openmm-chains"):
            os.chdir(INPUTS / name)
            runpy.run_path(str(RECIPE))["test_nonbonded_forces"]()

    def test_grids_are_those_of_the_context(self):
        [force] = (force for force in self.system.getForces() if isinstance(force, self.mm.NonbondedForce))
        force.setNonbondedMethod(force.LJPME)
        force.setPMEParameters(3.1, 17, 19, 23)
        force.setLJPMEParameters(2.5, 11, 17, 13)
        for platform in map(self.mm.Platform.getPlatformByName, ("Reference", "CPU")):
            context = self.mm.Context(self.system, self.mm.VerletIntegrator(0.001), platform)
            context.setState(self.state)
            system = pairbench.from_openmm(context)
            forces = context.getState(getForces=True).getForces()
            pairbench.assert_forces_close(system, forces, terms="all")

    def test_positions_may_be_a_state_or_have_units(self):
        expected = pairbench.from_openmm(self.system, self.state)
        self.system.setDefaultPeriodicBoxVectors(*self.state.getPeriodicBoxVectors())
        system = pairbench.from_openmm(
            self.system, self.state.getPositions().in_units_of(self.mm.unit.angstrom)
        )
        self.assertEqual(system.box.tolist(), expected.box.tolist())
        result = pairbench.compute_forces(expected, device="reference", terms="all")
        pairbench.assert_forces_close(system, result, box=self.state.getPeriodicBoxVectors(), terms="all")
        with self.assertRaisesRegex(TypeError, "^forces has the unit nanometer"):
            pairbench.verify_forces(system, self.state.getPositions())

    def test_errors_name_the_argument(self):
        with self.assertRaisesRegex(TypeError, "^source"):
            pairbench.from_openmm(self.state)
        with self.assertRaisesRegex(TypeError, "^positions"):
            pairbench.from_openmm(self.system)
        with self.assertRaisesRegex(pairbench.InputError, "^positions"):
            pairbench.from_openmm(self.system, [[0, 0, 0]])
        self.system.addForce(self.mm.DrudeForce())
        with self.assertRaisesRegex(pairbench.InputError, "DrudeForce"):
            pairbench.from_openmm(self.system, self.state)
