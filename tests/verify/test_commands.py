"""The `verify` and `forces` commands."""

import resource
import shutil
from pathlib import Path
from xml.etree import ElementTree

import h5py
import numpy as np
from pairbench_testing import DEVICES, PROGRAM, ProgramTest

DEVICE = DEVICES[0]
WATER = "datasets/systems/water-moving.h5"


def get_outcomes(verification):
    return {check["name"]: check["outcome"] for check in verification["checks"]}


class CommandTest(ProgramTest):
    def setUp(self):
        super().setUp()
        with h5py.File(WATER) as file:
            self.stored = {name: data[()] for name, data in file["reference"].items()}

    def write_forces_file(self, name="forces.h5", **parts):
        with h5py.File(self.directory / name, "w") as file:
            for part, values in parts.items():
                file[f"reference/{part}"] = values
        return self.directory / name

    def run_verify(self, *arguments, **options):
        return self.run_for_result("verify", *arguments, **options)["verifications"]


class VerifyingAFile(CommandTest):
    def test_forces_alone_pass_with_no_device_and_the_rest_is_not_checked(self):
        path = self.write_forces_file(force=self.stored["force"].astype(np.float32))
        [verification] = self.run_verify(
            WATER,
            "--forces",
            path,
            environment={"OCL_ICD_VENDORS": str(self.directory), "CUDA_VISIBLE_DEVICES": ""},
        )
        checked = {name for name, outcome in get_outcomes(verification).items() if outcome != "not_checked"}
        self.assertEqual(checked, {"forces", "net_force"})

    def test_a_wrong_force_fails_in_every_format_and_the_tolerance_scales(self):
        self.stored["force"][77] *= 1.001
        path = self.write_forces_file(**self.stored)
        [verification] = self.run_verify(
            WATER, "--forces", path, "--junit", self.directory / "out.xml", status=1
        )
        self.assertEqual(verification["worst_atoms"][0]["atom"], 77)
        failure = ElementTree.parse(self.directory / "out.xml").find(".//failure")
        self.assertIn("atom 77", failure.get("message"))
        self.run_verify(WATER, "--forces", path, "--tolerance", 1000)

    def test_each_wrong_or_nan_part_fails(self):
        for part in self.stored:
            for factor in (1.001, np.nan):
                with self.subTest(part=part, factor=factor):
                    path = self.write_forces_file(**self.stored | {part: self.stored[part] * factor})
                    self.run_verify(WATER, "--forces", path, status=1)
                    self.run_verify(WATER, "--device", "reference", "--against", path, status=1)

    def test_the_incorrect_pair_is_named(self):
        system = shutil.copy(WATER, self.directory / "system.h5")
        with h5py.File(system, "r+") as file:
            exclusions = file["connectivity/exclusions"]
            first, second = sorted(exclusions[0])
            exclusions[0] = first, first
        path = self.directory / "forces.h5"
        self.run_pairbench("forces", system, "-o", path, "--device", "reference")
        process = self.run_pairbench("verify", WATER, "--forces", path, status=1)
        self.assertRegex(
            process.stdout, f"pair with atom ({first}|{second}), at 0.1[0-9]+ nm, is not excluded"
        )


class VerifyingADevice(CommandTest):
    def test_everything_is_checked_against_each_kind_of_expected_forces(self):
        for against in ("reference", "Stored", WATER, DEVICE.upper()):
            with self.subTest(against=against):
                [verification] = self.run_verify(
                    WATER, "--device", DEVICE, "--against", against, "--domains", 2
                )
                self.assertEqual(set(get_outcomes(verification).values()), {"passed"})

    def test_all_frames_are_checked(self):
        [verification] = self.run_verify(WATER, "--device", DEVICE, "--frame", "all")
        self.assertEqual(verification["checks"][-1]["detail"], "21 of 21 passed")

    def test_single_precision_fails_a_tolerance_for_double(self):
        self.run_verify(WATER, "--device", DEVICE, "--tolerance", 1e-4, status=1)

    def test_written_forces_are_those_of_the_frame(self):
        path = self.directory / "out.h5"
        self.run_pairbench("forces", WATER, "--device", DEVICE, "--frame", 7, "-o", path)
        with h5py.File(path) as file:
            self.assertEqual(set(file["reference"]), set(self.stored))
        [verification] = self.run_verify(WATER, "--forces", path, "--frame", 7)
        self.assertEqual(verification["frame"], 7)
        self.run_verify(WATER, "--forces", path, "--frame", 6, status=1)


class Errors(CommandTest):
    def test_one_bad_system_fails_the_command_and_the_others_are_still_checked(self):
        bad, good = self.run_verify(
            "missing.h5", "argon", "--device", "reference", "--against", "stored", status=2
        )
        self.assertIn("missing.h5", bad["error"]["message"])
        self.assertTrue(good["passed"])

    def test_invalid_requests_are_rejected(self):
        short = self.write_forces_file(force=self.stored["force"][:-1])
        for message, arguments in {
            "1028 atoms": ["--forces", short],
            "one frame": ["--forces", WATER, "--frame", "all"],
            "one system": ["argon", "--against", WATER],
            "frame 0": ["--against", "stored", "--frame", 1],
            "stored answer": ["--against", "stored", "--tile", 2, "--device", "reference"],
            "21": ["--frame", 21, "--device", "reference"],
            "-1": ["--frame=-1"],
            "nowhere.h5": ["--against", "nowhere.h5"],
            "--tolerance": ["--tolerance", "nan"],
            "--device": ["--forces", WATER, "--device", "reference"],
        }.items():
            with self.subTest(message):
                self.assert_rejected(message, "verify", WATER, *arguments)
        self.assert_rejected(
            "opencl:99", "verify", WATER, "--against", "opencl:99", "--device", "reference", status=3
        )

    def test_running_out_of_memory_is_recorded_and_later_systems_are_still_verified(self):
        if b"__asan_init" in Path(PROGRAM).read_bytes():
            self.skipTest("AddressSanitizer cannot start under an address-space limit")
        verifications = self.run_verify(
            *["water", "water", "--tile", 25, "--device", "reference"],
            status=3,
            environment={"OMP_NUM_THREADS": "1"},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (400 << 20, 400 << 20)),
        )
        self.assertEqual([entry["error"]["message"] for entry in verifications], ["out of host memory"] * 2)

    def test_no_output_replaces_an_input(self):
        system = Path(shutil.copy(WATER, self.directory / "system.h5"))
        self.assert_rejected("system.h5", "forces", system, "-o", system)
        self.assert_rejected("system.h5", "verify", WATER, "--forces", system, "--json", system)
        self.assertEqual(system.read_bytes(), Path(WATER).read_bytes())

    def test_coincident_atoms_are_named_and_nothing_is_written(self):
        system = shutil.copy(WATER, self.directory / "system.h5")
        with h5py.File(system, "r+") as file:
            positions = file["particles/system/position/value"]
            positions[0, 600] = positions[0, 9]
        for command in (["verify"], ["forces", "-o", self.directory / "out.h5"]):
            process = self.run_pairbench(*command, system, "--device", DEVICE, status=1)
            self.assertIn("atoms 9 and 600", process.stdout)
        self.assertFalse((self.directory / "out.h5").exists())
