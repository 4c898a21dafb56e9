"""The Python package with arrays on the host."""

import gc
import subprocess
import sys
import threading
import unittest
from pathlib import Path

import h5py
import numpy as np
import pairbench
from pairbench_testing import DEVICES, ProgramTest

DEVICE = DEVICES[0]
ARRAY_NAMES = "positions box charges species c6 c12 exclusions one_four_pairs one_four_parameters".split()


def get_arrays(system):
    return {name: getattr(system, name) for name in ARRAY_NAMES}


def make_two_ions(**changes):
    arrays = {"positions": [[0, 0, 0], [0.5, 0, 0]], "box": [3, 3, 3], "charges": [1, -1], "species": [0, 0]}
    return pairbench.build_system(**arrays | {"c6": [[0.01]], "c12": [[1e-5]]} | changes)


class DlpackOnlyArray:
    """An array of an unknown library."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


class SystemTest(ProgramTest):
    def test_two_ions_have_the_analytical_force_and_energy(self):
        system = make_two_ions(coulomb="cutoff", potential_shift=False, epsilon_r=2)
        result = pairbench.compute_forces(system, device="reference")
        attraction = 138.935457644 / 2 / 0.5**2 + 6 * 0.01 / 0.5**7 - 12 * 1e-5 / 0.5**13
        np.testing.assert_allclose(result.forces, [[attraction, 0, 0], [-attraction, 0, 0]], rtol=1e-9)
        self.assertAlmostEqual(result.energy_vdw, 1e-5 / 0.5**12 - 0.01 / 0.5**6)

    def test_physics_arguments_take_effect(self):
        self.assertIn("beta 2.5/nm", make_two_ions(ewald_beta=2.5, cutoff=1.2).physics)
        self.assertIn("epsilon_rf 60", make_two_ions(coulomb="reaction-field", epsilon_rf=60).physics)
        self.assertIn("(from 0 nm)", make_two_ions(vdw="force-switch", vdw_switch=0).physics)
        self.assertEqual(pairbench.load_system("argon", tile=(2, 1, 3), cutoff=None).atom_count, 6000)

    def test_saved_system_and_forces_pass_in_the_command(self):
        self.run_pairbench("import", "tests/data/import/openmm-chains", "-o", self.directory / "system.h5")
        arrays = get_arrays(pairbench.load_system(self.directory / "system.h5"))
        system = pairbench.build_system(**arrays, pme_order=6, cutoff=0.8)
        np.testing.assert_equal(get_arrays(system), arrays)
        self.assertGreater(len(system.one_four_pairs), 0)
        system.save(self.directory / "system.h5")
        path = self.directory / "forces.h5"
        self.run_pairbench(
            "forces", self.directory / "system.h5", "--terms", "all", "--device", "reference", "-o", path
        )
        with h5py.File(path) as file:
            pairbench.assert_forces_close(system, file["reference/force"][()], terms="all", tolerance=1e-3)
        with self.assertRaisesRegex(pairbench.InputError, "not a system file"):
            system.save(path)

    def test_arrays_are_read_only_and_outlive_the_system(self):
        charges = pairbench.load_system("water").charges
        gc.collect()
        self.assertAlmostEqual(charges[:3].sum(), 0)
        self.assertFalse(charges.flags.writeable or pairbench.load_system("argon").positions.flags.writeable)

    def test_unknown_one_four_pairs_give_a_warning(self):
        system = pairbench.load_system(Path("datasets/systems/peptide.h5"))
        with self.assertWarnsRegex(UserWarning, "lacks its 1-4 parameters"):
            pairbench.compute_forces(system, device="reference", terms="all")

    def test_errors_name_the_argument(self):
        for error, name, value in [
            (ValueError, "positions", np.zeros((3, 3))),
            (ValueError, "positions", [[0, 0, 0], [np.inf, 0, 0]]),
            (ValueError, "box", np.ones((3, 3))),
            (ValueError, "box", [3, 3, np.nan]),
            (ValueError, "charges", [1, np.nan]),
            (TypeError, "charges", ["1", "2"]),
            (TypeError, "species", [0.0, 0.0]),
            (ValueError, "species", [0, 2**32]),
            (ValueError, "c6", [[1, 2]]),
            (ValueError, "c12", np.zeros((2, 2))),
            (ValueError, "exclusions", [[0, 2]]),
            (ValueError, "exclusions", [[0, 1], [0]]),
            (ValueError, "one_four_parameters", [[1, 0, 0]]),
            (ValueError, "cutoff", 0),
            (TypeError, "cutoff", "1"),
            (TypeError, "cutof", 1),
            (ValueError, "coulomb", "multipole"),
            (ValueError, "vdw_switch", 0.5),
            (ValueError, "epsilon_rf", 80),
            (ValueError, "tile", 0),
            (TypeError, "pme_order", 4.5),
            (TypeError, "potential_shift", "no"),
        ]:
            with self.subTest(name=name, value=value), self.assertRaisesRegex(error, rf"\b{name}\b"):
                make_two_ions(**{name: value})
        with self.assertRaisesRegex(pairbench.InputError, "no such file"):
            pairbench.load_system("missing-\udcff.h5")


class EngineTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.system = pairbench.load_system("argon")
        cls.engine = pairbench.Engine(cls.system, device=DEVICE)

    def test_all_terms_pass_with_energies_and_virial(self):
        system = pairbench.load_system("water")
        result = pairbench.compute_forces(system, device=DEVICE, terms="all")
        verdict = pairbench.verify_forces(system, result, terms="all")
        self.assertIs(verdict.passed, True)
        self.assertEqual(result.forces.shape, (system.atom_count, 3))
        self.assertEqual(
            set(verdict.checks), {"forces", "net_force", "energy_coulomb", "energy_vdw", "virial"}
        )
        self.assertFalse(pairbench.verify_forces(system, result.forces))
        self.assertIn(self.engine.device, [device.id for device in pairbench.list_devices()])

    def test_positions_in_any_form_give_the_same_forces(self):
        positions = self.system.positions
        for variant in [
            positions.astype(np.float64),
            positions.astype(">f4"),
            np.asfortranarray(positions),
            np.hstack([positions, positions])[:, 3:],
            positions[::-1].copy()[::-1],
            positions.tolist(),
            DlpackOnlyArray(positions.copy()),
        ]:
            pairbench.assert_forces_close(self.system, self.engine.compute(variant).forces)

    def test_forces_are_added_in_place(self):
        storage = np.ones((self.system.atom_count, 4))
        result = self.engine.compute(self.system.positions, DlpackOnlyArray(storage[:, :3]), accumulate=True)
        self.assertIsNone(result.energy_vdw)
        pairbench.assert_forces_close(self.system, storage[:, :3] - 1)
        self.assertTrue((storage[:, 3] == 1).all())

    def test_box_may_change_and_need_not_be_reduced(self):
        for scale in (1.001, 1.1, 0.97):
            box, positions = scale * self.system.box, scale * self.system.positions
            unreduced = box + [[0, 0, 0], [0, 0, 0], 2 * box[0]]
            result = self.engine.compute(positions, box=unreduced, energies=True)
            pairbench.assert_forces_close(self.system, result, positions=positions, box=box)

    def test_system_without_atoms(self):
        system = make_two_ions(positions=np.zeros((0, 3)), charges=[], species=[])
        result = pairbench.compute_forces(system, device=DEVICE)
        self.assertEqual((result.forces.shape, result.energy_coulomb), ((0, 3), 0))

    def test_errors_name_the_argument_and_the_engine_stays_usable(self):
        valid = self.system.positions
        overlapping = valid.copy()
        overlapping[1] = overlapping[0]
        for error, name, value in [
            (ValueError, "positions", valid[1:]),
            (ValueError, "positions", valid.ravel()),
            (ValueError, "positions", valid * np.nan),
            (ValueError, "positions", overlapping),
            (TypeError, "positions", valid.astype(np.int32)),
            (TypeError, "positions", DlpackOnlyArray(valid.astype(np.float16))),
            (TypeError, "positions", None),
            (ValueError, "forces", valid),
            (ValueError, "forces", valid.T.copy()),
            (ValueError, "forces", valid.copy()[::-1]),
            (TypeError, "forces", valid.astype(">f4")),
            (TypeError, "forces", valid.tolist()),
            (ValueError, "box", [1, 1, 1]),
            (ValueError, "accumulate", True),
            (TypeError, "energies", "no"),
        ]:
            with self.subTest(name=name), self.assertRaisesRegex(error, f"^{name}"):
                self.engine.compute(**{"positions": valid, name: value})
        pairbench.assert_forces_close(self.system, self.engine.compute(valid).forces)

        for error, name, value in [
            (TypeError, "system", "argon"),
            (ValueError, "terms", "bonded"),
            (ValueError, "device", "abacus"),
            (TypeError, "device", 0),
        ]:
            with self.subTest(name=name), self.assertRaisesRegex(error, f"^{name}"):
                pairbench.compute_forces(**{"system": self.system, "device": DEVICE, name: value})
        with self.assertRaises(pairbench.DeviceError):
            pairbench.Engine(self.system, device="opencl:99")

    def test_threads_share_an_engine_and_run_without_the_gil(self):
        frames = [np.roll(self.system.positions, shift, axis=0) for shift in range(3)]
        outputs = [np.zeros_like(frame) for frame in frames]
        threads = [
            threading.Thread(target=self.engine.compute, args=pair)
            for pair in zip(frames, outputs, strict=True)
        ]
        # With no forced switches, another thread runs only while this one has released the GIL.
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(1000)
        start = threading.Event()
        has_run = []
        observer = threading.Thread(target=lambda: has_run.append(start.wait()))
        observer.start()
        start.set()
        for _ in range(10_000):
            if not has_run:
                self.engine.compute(frames[0], outputs[0])
        self.assertTrue(has_run)

        for thread in threads:
            thread.start()
        for thread, frame, forces in zip(threads, frames, outputs, strict=True):
            thread.join()
            pairbench.assert_forces_close(self.system, forces, positions=frame)

    def test_interpreter_exits_normally_while_a_daemon_thread_computes(self):
        script = f"""if True:
            import threading, pairbench
            engine = pairbench.Engine(pairbench.load_system("argon"), device={DEVICE!r})
            has_started = threading.Event()
            def compute_forever():
                while engine.compute(engine.system.positions):
                    has_started.set()
            threading.Thread(target=compute_forever, daemon=True).start()
            assert has_started.wait(600)
        """
        process = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
        self.assertEqual((process.returncode, process.stderr), (0, ""))


class VerificationTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.system = pairbench.load_system("argon")
        cls.result = pairbench.compute_forces(cls.system, device="reference")

    def test_one_wrong_force_fails_and_is_named(self):
        forces = self.result.forces.copy()
        forces[17, 2] += 0.5
        verdict = pairbench.verify_forces(self.system, forces)
        self.assertIs(verdict.passed, False)
        self.assertEqual(verdict.worst_atoms[0][:3], (17, False, tuple(forces[17])))
        with self.assertRaisesRegex(AssertionError, "wrong on 1 of 1000 atoms.*atom 17"):
            pairbench.assert_forces_close(self.system, forces)

    def test_every_optional_argument_reaches_the_verdict(self):
        for name, value in [
            ("positions", self.system.positions[::-1]),
            ("box", 1.01 * self.system.box),
            ("terms", "reciprocal"),
            ("energy_coulomb", 1),
            ("energy_vdw", self.result.energy_vdw + 1),
            ("virial", -self.result.virial),
            ("tolerance", 1e9),
        ]:
            with self.subTest(name=name), self.assertRaises(AssertionError):
                pairbench.assert_forces_close(self.system, self.result.forces, **{name: value})

    def test_forces_from_another_grid_pass_at_their_accuracy(self):
        path = "datasets/systems/dodecahedron.h5"
        system = pairbench.load_system(path)
        terms = "short-range+reciprocal"
        other = pairbench.load_system(path, pme_order=5)
        forces = pairbench.compute_forces(other, device="reference", terms=terms).forces
        self.assertFalse(pairbench.verify_forces(system, forces, terms=terms, accuracy=1e-6))
        self.assertTrue(
            pairbench.verify_forces(system, forces, terms=terms, accuracy=1e-3).checks["accuracy"].passed
        )

    def test_errors_name_the_argument(self):
        for name, value in [
            ("accuracy", 0.5),
            ("forces", self.result.forces[:0]),
            ("forces", self.result.forces * np.nan),
            ("positions", self.system.positions + 1e7),
            ("energy_vdw", np.inf),
            ("virial", np.zeros(9)),
            ("tolerance", 0),
        ]:
            with self.subTest(name=name), self.assertRaisesRegex(pairbench.InputError, f"^(the )?{name}"):
                pairbench.verify_forces(self.system, **{"forces": self.result.forces, name: value})
