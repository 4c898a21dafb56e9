"""The `run` and `sweep` commands, and the program without a command."""

import csv
import io
import json
import os
import pty
import re
import shlex
import shutil
import unittest
from pathlib import Path

import h5py
import jsonschema
from pairbench_testing import DEVICES, PROGRAM, ProgramTest

WATER = "datasets/systems/water-moving.h5"
QUICK = ["--steps", "6", "--search-interval", "3", "--time-limit", "0.01"]
PHASES = (
    "atom_data_h2d pairlist_h2d grid_h2d shift_vectors_h2d x_h2d x_convert clear search prune force "
    "force_energy f_reduce f_d2h halo motion"
).split()


def count_phase(run, name, locality="local", domain=None):
    rows = [row for row in run["phases"] if (row["name"], row["locality"]) == (name, locality)]
    return sum(row["count"] for row in rows if domain in (None, row["domain"]))


def parse_step_check(run, name):
    """Return the pair-list age and the RMS force error of the check `first_step` or `last_step`."""
    (check,) = (check for check in run["verification"]["checks"] if check["name"] == name)
    age, error = re.search(r"age (\d+), with an RMS force error of (\S+)", check["detail"]).groups()
    return int(age), float(error)


class CommandTest(ProgramTest):
    def run_for_result(self, *arguments, **options):
        result = super().run_for_result(*arguments, **options)
        jsonschema.validate(result, json.loads(Path("docs/result.schema.json").read_text()))
        return result

    def write_coincident_system(self):
        path = self.directory / "coincident.h5"
        shutil.copyfile("datasets/systems/argon.h5", path)
        with h5py.File(path, "r+") as file:
            positions = file["particles/system/position/value"]
            positions[0, 5] = positions[0, 9]
        return path


class Run(CommandTest):
    def test_rows_count_the_timed_steps_and_add_up_to_the_kernel_time(self):
        for device in DEVICES:
            with self.subTest(device):
                arguments = ["run", WATER, "--device", device, *QUICK, "--energy-interval", "4"]
                result = self.run_for_result(*arguments)
                self.assertEqual(shlex.split(result["command"])[1:-2], arguments)
                (run,) = result["runs"]
                self.assertEqual((run["atoms"], run["steps"], run["search_steps"]), (1029, 6, 2))
                self.assertEqual(parse_step_check(run, "last_step")[0], 2)
                rows = {(row["name"], row["locality"]) for row in run["phases"]}
                self.assertLessEqual(
                    {(name, locality) for name in PHASES for locality in ("local", "nonlocal")}, rows
                )
                expected = {
                    "force": 4,
                    "force_energy": 2,
                    "x_h2d": 6,
                    "f_d2h": 6,
                    "motion": 6,
                    "pairlist_h2d": 0,
                }
                self.assertEqual({name: count_phase(run, name) for name in expected}, expected)
                kernels = sum(row["total_us"] for row in run["phases"] if row["activity"] == "kernel")
                self.assertAlmostEqual(run["device_us"] * 6 / kernels, 1, places=3)

    def test_resident_data_is_not_copied(self):
        (run,) = self.run_for_result("run", WATER, *QUICK, "--data", "Resident")["runs"]
        self.assertEqual(
            [count_phase(run, name) for name in ("x_h2d", "f_d2h", "motion", "force")], [0, 0, 6, 6]
        )

    def test_domains_with_host_search_count_their_uploads_and_write_a_trace(self):
        trace = self.directory / "trace.json"
        (run,) = self.run_for_result(
            "run", WATER, *QUICK, "--domains", 2, "--search", "HOST", "--trace", trace
        )["runs"]
        for domain in (0, 1):
            self.assertEqual(count_phase(run, "atom_data_h2d", domain=domain), 2)
            self.assertEqual(count_phase(run, "pairlist_h2d", domain=domain), 2)
        self.assertGreaterEqual(count_phase(run, "halo", "nonlocal"), 6)
        names = {event["name"] for event in json.loads(trace.read_text())["traceEvents"]}
        self.assertLessEqual({"force", "halo", "pairlist_h2d"}, names)

    def test_the_halo_follows_the_data_mode_unless_it_is_given(self):
        options = ["--domains", 2, "--data", "offload,resident"]
        runs = self.run_for_result("sweep", WATER, *QUICK, *options)["runs"]
        runs += self.run_for_result("sweep", WATER, *QUICK, *options, "--halo", "device,host")["runs"]
        for run, halo in zip(runs, ["host", "device", "device", "host", "device", "host"], strict=True):
            self.assertEqual(run["configuration"]["halo"], halo)
            self.assertEqual(run["halo_transport"], "host" if halo == "host" else "device-copy")
            counts = [
                count_phase(run, name, "nonlocal", 0) + count_phase(run, name, "nonlocal", 1) > 0
                for name in ("halo_x_d2d", "halo_f_d2d", "x_h2d", "f_d2h")
            ]
            self.assertEqual(counts, [halo == "device"] * 2 + [halo == "host"] * 2)

    def test_devices_without_peer_access_stage_their_halos_and_say_so(self):
        # Each entry of the list gets its own OpenCL context.
        options = ["--domains", 2, "--data", "resident", "--device", "opencl:0,opencl:0"]
        (run,) = self.run_for_result("run", WATER, *QUICK, *options)["runs"]
        self.assertEqual((run["configuration"]["halo"], run["halo_transport"]), ("device", "host"))
        self.assertIn("no peer access", " ".join(run["notes"]))

    def test_automatic_steps_are_whole_pair_list_lifetimes(self):
        # Atoms are frozen, because displacement can trigger an early search.
        options = ["--motion", "frozen", "--search-interval", 4, "--time-limit", 0.3]
        (run,) = self.run_for_result("run", "argon", *options)["runs"]
        self.assertEqual(run["steps"], 4 * run["search_steps"])
        self.assertEqual(parse_step_check(run, "last_step")[0], 3)

    def test_the_worst_verification_is_reported(self):
        options = ["--steps", "1,2,3,4", "--search-interval", "2,3", "--time-limit", 0.01]
        runs = self.run_for_result("sweep", WATER, *options)["runs"]
        self.assertEqual(len(runs), 8)
        for run in runs:
            errors = [parse_step_check(run, name)[1] for name in ("first_step", "last_step")]
            self.assertEqual(float(f"{run['verification']['relative_rms_error']:.2g}"), max(errors))

    def test_the_shell_of_an_interactive_slurm_step_starts_one_process(self):
        arguments = ["run", "argon", "--device", "reference", *QUICK]
        step = {"SLURM_STEP_NUM_TASKS": "4"}
        for environment in (step, step | {"SLURM_PROCID": "0", "PMIX_RANK": "0", "SLURM_PTY_PORT": "1"}):
            (run,) = self.run_for_result(*arguments, environment=environment)["runs"]
            self.assertEqual(run["configuration"]["ranks"], 1)

    def test_the_reference_is_a_device(self):
        (run,) = self.run_for_result("run", "argon", "--device", "reference", *QUICK)["runs"]
        self.assertEqual((run["steps"], run["configuration"]["kernel"]), (6, "reference"))
        self.assertEqual(run["configuration"]["motion"], "jitter")

    def test_a_failed_check_is_status_1(self):
        (run,) = self.run_for_result("run", self.write_coincident_system(), "--motion", "frozen", status=1)[
            "runs"
        ]
        self.assertEqual(run["steps"], 0)

    def test_bad_usage_is_status_2_and_names_the_cause(self):
        for message, *arguments in [
            ("--steps", "run", "--steps", "0"),
            ("--steps", "run", "--steps", "1.5"),
            ("--domains", "run", "--domains", "-1"),
            ("--buffer", "run", "--buffer", "nan"),
            ("--streams", "run", "--streams", "triple"),
            ("--tile", "run", "--tile", "2x2"),
            ("--json", "run", "--json", ""),
            ("gpu0", "run", "--device", "gpu0"),
            ("missing.h5", "run", "missing.h5"),
            ("limit", "run", "--tile", "1000"),
            ("input", "run", self.write_coincident_system(), "--json", self.write_coincident_system()),
            ("after the command", "--device", "reference", "run"),
            ("walk", "walk"),
        ]:
            with self.subTest(arguments):
                self.assert_rejected(message, *arguments)

    def test_a_missing_device_is_status_3_and_replaces_an_earlier_result(self):
        path = self.directory / "result.json"
        for command in (["run"], ["sweep"], []):
            path.write_text('{"passed": true}')
            self.assert_rejected("opencl:99", *command, "--device", "opencl:99", "--json", path, status=3)
            self.assertFalse(json.loads(path.read_text())["passed"])

    def test_a_system_that_cannot_fit_is_rejected_with_the_size_needed(self):
        self.assert_rejected("GiB", "run", "--tile", "25", "--cutoff", "6", status=3)

    def test_progress_is_drawn_only_on_a_terminal(self):
        arguments = ["run", "argon", "--device", "reference", *QUICK]
        controller, terminal = pty.openpty()
        self.addCleanup(os.close, controller)
        self.addCleanup(os.close, terminal)
        self.run_pairbench(*arguments, stderr=terminal)
        self.assertIn(b"% timing", os.read(controller, 65536))
        self.assertEqual(self.run_pairbench(*arguments).stderr, "")


class Sweep(CommandTest):
    def test_runs_every_combination(self):
        result = self.run_for_result(
            "sweep", "--domains", "1,2", "--data", "offload,resident", WATER, "argon", *QUICK
        )
        actual = [
            (r["atoms"], r["configuration"]["domains"], r["configuration"]["data"]) for r in result["runs"]
        ]
        self.assertEqual(
            actual, [(a, n, d) for a in (1029, 1000) for n in (1, 2) for d in ("offload", "resident")]
        )

    def test_google_benchmarks_flags_work(self):
        sweep = ["sweep", "argon", "--device", "reference", "--tile", "1,2x1x1", "--cutoff", "0.9,1", *QUICK]
        self.assertEqual(len(self.run_pairbench(*sweep, "--benchmark_list_tests").stdout.splitlines()), 4)
        report_path = self.directory / "benchmark.json"
        flags = [
            "--benchmark_filter=tile:2x1x1/cutoff:0.9",
            "--benchmark_repetitions=2",
            f"--benchmark_out={report_path}",
        ]
        runs = self.run_for_result(*sweep, *flags)["runs"]
        self.assertEqual([run["atoms"] for run in runs], [2000, 2000])
        rows = [
            row for row in json.loads(report_path.read_text())["benchmarks"] if row["run_type"] == "iteration"
        ]
        for run, row in zip(runs, rows, strict=True):
            self.assertAlmostEqual(row["real_time"] / run["step_us"], 1, places=3)
        self.assertEqual(
            len(json.loads(self.run_pairbench(*sweep, "--benchmark_format=json").stdout)["benchmarks"]), 4
        )
        self.assertEqual(
            len(list(csv.DictReader(io.StringIO(self.run_pairbench(*sweep, "--csv", "-").stdout)))), 4
        )

    def test_each_kernel_dump_directory_is_written(self):
        directories = [self.directory / "d1", self.directory / "d2"]
        self.run_pairbench("sweep", "argon", *QUICK, "--dump-kernels", ",".join(map(str, directories)))
        first, second = ({path.name for path in directory.iterdir()} for directory in directories)
        self.assertTrue(first)
        self.assertEqual(first, second)

    def test_one_failure_sets_the_status_and_the_rest_still_run(self):
        arguments = [
            self.write_coincident_system(),
            "argon",
            "--device",
            "reference",
            "--motion",
            "frozen",
            *QUICK,
        ]
        runs = self.run_for_result("sweep", *arguments, status=1)["runs"]
        self.assertEqual([run["passed"] for run in runs], [False, True])

    def test_bad_usage_is_status_2(self):
        for message, *arguments in [
            ("--streams", "--streams", "dual,triple"),
            ("matches no", "--benchmark_filter=nothing"),
            ("bad value", "--benchmark_format=yaml"),
            ("--benchmark_repetitions", "--benchmark_repetitions=-1"),
            ("--benchmark_repetitions", "--benchmark_repetitions=0"),
            ("--benchmark_repetitions", "--benchmark_repetitions=2000000000"),
            ("--benchmark_speed", "--benchmark_speed=1"),
            ("--stream", "--stream", "dual"),
            ("absent", f"--benchmark_out={self.directory}/absent/out.json"),
            ("limit", "--steps", "1," * 200 + "1", "--domains", "1," * 200 + "1"),
        ]:
            with self.subTest(arguments):
                self.assert_rejected(message, "sweep", *arguments)


class Overview(CommandTest):
    def test_times_both_searches_with_one_and_two_domains(self):
        runs = self.run_for_result()["runs"]
        actual = [(run["configuration"]["domains"], run["configuration"]["search"]) for run in runs]
        self.assertEqual(actual, [(1, "device"), (1, "host"), (2, "device"), (2, "host")])
        terms = [run["configuration"]["system"]["terms"] for run in runs]
        self.assertEqual(terms, ["all", "all", "short-range", "short-range"])


class Ranks(CommandTest):
    def setUp(self):
        super().setUp()
        self.require_mpi()

    def test_each_rank_takes_one_domain(self):
        for ranks, *options in [(2, "--tile", "3x1x1"), (4, "--data", "resident", "--terms", "all")]:
            with self.subTest(ranks):
                (run,) = self.run_for_result("run", WATER, *QUICK, *options, ranks=ranks)["runs"]
                self.assertEqual(
                    (run["configuration"]["ranks"], run["configuration"]["domains"]), (ranks, ranks)
                )
                for domain in range(ranks):
                    self.assertEqual(count_phase(run, "force", domain=domain), 6)
                    self.assertGreaterEqual(count_phase(run, "halo", "nonlocal", domain), 6)

    def test_a_frozen_rank_ends_the_job_with_an_error(self):
        path = self.directory / "result.json"
        # Rank 1 stops itself once rank 0 has started the result file.
        script = (
            'if [ "$OMPI_COMM_WORLD_RANK$PMI_RANK" = 1 ]; then '
            f'(until [ -e "{path}" ]; do sleep 0.1; done; kill -STOP $$) & fi; exec "$0" "$@"'
        )
        arguments = ["-c", script, PROGRAM, "run", "argon", "--steps", 10**7, "--json", path]
        environment = {"PAIRBENCH_RANK_TIMEOUT": "2"}
        self.assert_rejected(
            "rank 1 has sent no heartbeat",
            *arguments,
            status=3,
            ranks=2,
            program="sh",
            environment=environment,
        )
        self.assertFalse(json.loads(path.read_text())["passed"])

    def test_a_usage_error_ends_every_rank_and_changes_no_file(self):
        path = self.directory / "result.json"
        path.write_text("earlier")
        self.assert_rejected(
            "each rank takes one domain", "run", WATER, "--domains", 3, "--json", path, ranks=2
        )
        self.assertEqual(path.read_text(), "earlier")

    def test_a_device_error_ends_every_rank_and_replaces_an_earlier_result(self):
        path = self.directory / "result.json"
        path.write_text('{"passed": true}')
        self.assert_rejected("opencl:99", "run", "--device", "opencl:99", "--json", path, status=3, ranks=2)
        self.assertFalse(json.loads(path.read_text())["passed"])


if __name__ == "__main__":
    unittest.main()
