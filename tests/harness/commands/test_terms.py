"""--terms and the PME options, in every command that takes them."""

import csv
import io
import json
import shutil

import h5py
import numpy as np
from pairbench_testing import DEVICES, ProgramTest

WATER = "datasets/systems/water-moving.h5"
REFERENCE = ["--device", "reference"]
DEVICE = ["--device", DEVICES[0]]
QUICK = ["--steps", "2", "--time-limit", "0.001"]
MESH_PHASES = ["pme_spread", "pme_fft", "pme_gather"]


def get_outcomes(verification):
    return {check["name"]: check["outcome"] for check in verification["checks"]}


class TermsTest(ProgramTest):
    def run_verify(self, *arguments, **options):
        (verification,) = self.run_for_result("verify", *arguments, **options)["verifications"]
        return verification

    def write_forces(self, name, *arguments):
        """Return the path of the reference's forces file for WATER, and its forces."""
        path = self.directory / name
        self.run_pairbench("forces", WATER, *REFERENCE, *arguments, "-o", path)
        with h5py.File(path) as file:
            return path, file["reference/force"][()]


class Options(TermsTest):
    def read_info(self, *arguments):
        return json.loads(self.run_pairbench("info", *arguments, "--json", "-").stdout)

    def test_info_shows_the_terms_and_the_grid(self):
        for expected, *arguments in [
            (("short-range", "", None),),
            (("all", "28x28x28", 4), "--terms", "ALL", "--coulomb", "pme"),
            (("reciprocal", "32x32x32", 5), "--terms", "reciprocal", "--pme-spacing", 0.1, "--pme-order", 5),
            (("all", "20x24x30", 4), "--terms", "all", "--pme-grid", "20x24x30"),
        ]:
            with self.subTest(arguments):
                info = self.read_info("water", *arguments)
                self.assertEqual((info["terms"], info["pme_grid"], info["pme_order"]), expected)
                self.assertEqual(info["notes"], [])

    def test_invalid_settings_are_usage_errors_in_every_command(self):
        path = self.directory / "result.json"
        path.write_text("earlier")
        for command in (["info"], ["run"], ["sweep"], ["verify"], ["forces", "-o", self.directory / "f.h5"]):
            for message, *arguments in [
                ("long-range", "--terms", "long-range"),
                ("need --terms", "--pme-spacing", 0.1),
                ("nearest valid grid", "--terms", "all", "--pme-grid", 17),
                ("order", "--terms", "all", "--pme-order", 7),
                ("spacing", "--terms", "all", "--pme-spacing", "nan"),
            ]:
                with self.subTest(command[0], arguments=arguments):
                    self.assert_rejected(message, *command, WATER, *arguments, "--json", path)
                    self.assertEqual(path.read_text(), "earlier")

    def test_the_reference_takes_a_grid_with_large_prime_factors(self):
        path = self.directory / "forces.h5"
        arguments = [WATER, "--terms", "all", "--pme-grid", "37x41x43"]
        self.run_pairbench("forces", *arguments, *REFERENCE, "-o", path)
        verification = self.run_for_result("verify", *arguments, "--forces", path)["verifications"][0]
        self.assertLess(verification["discretization_error"], 1e-4)

    def test_a_file_without_one_four_parameters_says_so_under_all(self):
        system = shutil.copyfile(WATER, self.directory / "system.h5")
        with h5py.File(system, "r+") as file:
            file["connectivity"].pop("one_four_pairs", None)
        for command in [
            ["info"],
            ["verify", *REFERENCE],
            ["forces", *REFERENCE, "-o", self.directory / "forces.h5"],
            ["run", *REFERENCE, *QUICK],
            ["sweep", *REFERENCE, *QUICK],
        ]:
            with self.subTest(command[0]):
                self.assertIn("lacks its 1-4", self.run_pairbench(*command, system, "--terms", "all").stdout)
        self.assertNotIn("lacks", self.run_pairbench("info", system).stdout)
        self.assert_rejected("1-4 parameters", "verify", system, "--terms", "one-four")


class ForcesFiles(TermsTest):
    def test_the_terms_sum_and_a_file_is_only_verified_with_its_own_terms_and_grid(self):
        _, short_range = self.write_forces("short.h5")
        _, mesh = self.write_forces("mesh.h5", "--terms", "reciprocal")
        path, total = self.write_forces("all.h5", "--terms", "all")
        self.assertGreater(np.abs(mesh).max(), 1)
        np.testing.assert_allclose(short_range + mesh, total, rtol=0, atol=1e-8)

        verification = self.run_verify(WATER, "--forces", path, "--terms", "all")
        self.assertEqual(get_outcomes(verification)["mesh_forces"], "not_checked")
        self.assert_rejected("the forces are for --terms", "verify", WATER, "--forces", path)
        arguments = [*REFERENCE, "--against", path, "--terms", "all", "--pme-grid", 30]
        self.assert_rejected("the forces are for --pme-grid", "verify", WATER, *arguments)

    def test_a_slightly_wrong_mesh_force_fails(self):
        path, mesh = self.write_forces("mesh.h5", "--terms", "reciprocal")
        with h5py.File(path, "r+") as file:
            file["reference/force"][...] = mesh * 1.001
        self.run_verify(WATER, "--forces", path, "--terms", "reciprocal", status=1)


class Accuracy(TermsTest):
    def test_the_discretization_error_is_the_difference_from_a_fine_grid(self):
        _, coarse = self.write_forces("coarse.h5", "--terms", "all")
        _, fine = self.write_forces("fine.h5", "--terms", "all", "--pme-grid", 64, "--pme-order", 6)
        error = self.run_verify(WATER, *REFERENCE, "--terms", "all")["discretization_error"]
        self.assertAlmostEqual(error * np.linalg.norm(fine) / np.linalg.norm(coarse - fine), 1, places=2)

    def test_tiling_the_system_and_its_grid_keeps_the_discretization_error(self):
        arguments = ["datasets/systems/exclusions.h5", *REFERENCE, "--terms", "reciprocal"]
        cell = self.run_verify(*arguments, "--pme-grid", 20)
        tiled = self.run_verify(*arguments, "--pme-grid", "40x20x20", "--tile", "2x1x1")
        self.assertAlmostEqual(tiled["discretization_error"] / cell["discretization_error"], 1, places=2)

    def test_a_sweep_shows_each_total_force_error_beside_its_time(self):
        path = self.directory / "sweep.json"
        settings = ["--terms", "all", "--cutoff", "0.8,1", "--pme-spacing", "0.15,0.1"]
        table = self.run_pairbench("sweep", WATER, *REFERENCE, *QUICK, *settings, "--json", path).stdout
        self.assertRegex(table, "Cut-off +Grid +Step µs +(Noise +)?Force error")
        runs = json.loads(path.read_text())["runs"]
        self.assertEqual([run["configuration"]["system"]["cutoff_nm"] for run in runs], [0.8, 0.8, 1, 1])
        short_coarse, short_fine, long_coarse, long_fine = (run["total_force_error"] for run in runs)
        self.assertGreater(short_coarse, max(short_fine, long_coarse))
        self.assertGreater(min(short_fine, long_coarse), long_fine)
        # At an Ewald tolerance of 1e-5, the grid causes nearly all of the error.
        verification = self.run_verify(
            WATER, *REFERENCE, "--terms", "all", "--cutoff", 1, "--pme-spacing", 0.15
        )
        self.assertAlmostEqual(long_coarse / verification["discretization_error"], 1, places=1)
        rows = csv.DictReader(io.StringIO(self.run_pairbench("report", path, "--csv", "-").stdout))
        errors = [float(row["total_force_error"]) for row in rows if row["kind"] == "run"]
        self.assertEqual(errors, [run["total_force_error"] for run in runs])


class Comparisons(TermsTest):
    def test_different_terms_or_grids_are_different_workloads(self):
        settings = [
            [],
            ["--terms", "reciprocal"],
            ["--terms", "all"],
            ["--terms", "all", "--pme-grid", 24],
            ["--terms", "all", "--pme-order", 5],
        ]
        paths = [self.directory / f"{index}.json" for index in range(len(settings))]
        for path, arguments in zip(paths, settings, strict=True):
            self.run_pairbench("run", WATER, *REFERENCE, *QUICK, *arguments, "--json", path)
        for index, path in enumerate(paths):
            self.run_pairbench("compare", path, "--baseline", path)
            for other in paths[:index]:
                self.assert_rejected("different workloads", "compare", path, "--baseline", other)

    def test_the_short_range_key_is_that_of_stored_baselines(self):
        path = self.directory / "result.json"
        self.run_pairbench("run", "water", *REFERENCE, *QUICK, "--terms", "short-range", "--json", path)
        key = (
            "system 45de358e70fa0f63, tile 1x1x1, 1 domain, single stream, host search, offload data, "
            "frames motion, energies every step, Coulomb ewald 1 nm (beta 3.12341/nm), "
            "Lennard-Jones cutoff 1 nm"
        )
        self.assertIn(f'"{key}"', self.run_pairbench("baseline", path).stdout)


class OnADevice(TermsTest):
    def test_verify_checks_the_total_and_the_mesh_alone(self):
        verification = self.run_verify(WATER, *DEVICE, "--terms", "all", "--frame", "all")
        outcomes = get_outcomes(verification)
        self.assertEqual(set(outcomes.values()), {"passed"})
        self.assertLessEqual({"forces", "pair_counts", "mesh_forces", "mesh_virial", "frames"}, set(outcomes))
        self.assertTrue(0 < verification["mesh_relative_rms_error"] <= 1e-5)

    def test_the_mesh_alone_has_no_pairs(self):
        (run,) = self.run_for_result("run", WATER, *DEVICE, *QUICK, "--terms", "reciprocal")["runs"]
        self.assertNotIn("pair_counts", get_outcomes(run["verification"]))
        self.assertIsNone(run["pairs_per_second"])

    def test_mesh_phases_are_on_their_stream_in_the_breakdown_the_trace_and_the_page(self):
        trace, page = self.directory / "trace.json", self.directory / "page.html"
        for mode, stream in (("single", "local"), ("dual", "pme")):
            with self.subTest(mode):
                arguments = [*DEVICE, *QUICK, "--terms", "all", "--streams", mode]
                (run,) = self.run_for_result("run", WATER, *arguments, "--trace", trace, "--html", page)[
                    "runs"
                ]
                streams = {row["name"]: row["stream"] for row in run["phases"] if row["count"] > 0}
                self.assertEqual([streams[name] for name in MESH_PHASES], [stream] * len(MESH_PHASES))
                self.assertEqual((streams["force"], streams["motion"]), ("local", "host"))
                events = json.loads(trace.read_text())["traceEvents"]
                threads = {e["tid"]: e["args"]["name"] for e in events if e["name"] == "thread_name"}
                rows = {threads[event["tid"]] for event in events if event["name"] in MESH_PHASES}
                self.assertEqual(rows, {f"domain 0 {stream}"})
                self.assertIn("pme_spread: ", page.read_text())
                self.assertEqual(">pme</text>" in page.read_text(), mode == "dual")
