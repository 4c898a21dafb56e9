"""The guarantees of the output layer, for every command that writes files."""

import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import h5py
from pairbench_testing import DEVICES, PROGRAM, TIMEOUT_SECONDS, ProgramTest, run_program

BENCHMARKS = str(Path(PROGRAM).with_name("pairbench_benchmarks"))
REFERENCE = ["--device", "reference"]
QUICK = [*REFERENCE, "--steps", "1", "--time-limit", "0.001"]
ACCEPT = ["accept", "--device", DEVICES[0]]
FAILURE_MARKERS = {
    "json": '"passed": false',
    "csv": ",false,",
    "junit": ' message="',
    "markdown": "FAILED",
    "html": "<h1>FAILED",
}
FORMATS = list(FAILURE_MARKERS)
ALL_FORMATS = [argument for name in FORMATS for argument in (f"--{name}", f"out.{name}")]
TOPOLOGY = """[ defaults ]
1 2 no 1 1
#include "argon.itp"
[ system ]
argon
[ molecules ]
AR 2
"""
INCLUDED_TOPOLOGY = """[ atomtypes ]
AR 39.9 0 A 0.34 1.0
[ moleculetype ]
AR 1
[ atoms ]
1 AR 1 AR AR 1 0 39.9
"""
COORDINATES = """argon
2
    1AR      AR    1   1.000   1.000   1.000
    2AR      AR    2   1.400   1.000   1.000
   4.00000   4.00000   4.00000
"""


class OutputTest(ProgramTest):
    """Runs in a directory with systems a.h5 and b.h5, forces.h5, result.json and baseline.json."""

    def setUp(self):
        super().setUp()
        for name in ("a.h5", "b.h5"):
            shutil.copyfile("datasets/systems/argon.h5", self.directory / name)
        self.run_pairbench("forces", "a.h5", *REFERENCE, "-o", "forces.h5")
        self.run_pairbench("run", "a.h5", *QUICK, "--json", "result.json")
        self.run_pairbench("baseline", "result.json", "-o", "baseline.json")

    def run_pairbench(self, *arguments, **options):
        return super().run_pairbench(*arguments, cwd=self.directory, **options)

    def read_text(self, name):
        return (self.directory / name).read_text()

    def take_snapshot(self):
        return {
            path: (path.stat().st_ino, path.stat().st_mtime_ns, path.read_bytes()) if path.is_file() else None
            for path in self.directory.rglob("*")
        }

    def assert_rejected_without_changes(self, message, *arguments, **options):
        with self.subTest(arguments):
            before = self.take_snapshot()
            self.assert_rejected(message, *arguments, **options)
            self.assertTrue(self.take_snapshot() == before, "a file was changed, created or removed")


class ProtectedFiles(OutputTest):
    def test_no_output_overwrites_an_input_under_any_name(self):
        (self.directory / "hosts").write_text("node1\n")
        for index, (input_name, *arguments) in enumerate(
            [
                ("a.h5", "info", "a.h5", "--json"),
                ("a.h5", "run", "a.h5", "--trace"),
                ("b.h5", "verify", "a.h5", "b.h5", "--csv"),
                ("b.h5", "sweep", "a.h5", "b.h5", "--html"),
                ("a.h5", "forces", "a.h5", "-o"),
                ("a.h5", *ACCEPT, "a.h5", "--json"),
                ("forces.h5", "verify", "a.h5", "--forces", "forces.h5", "--junit"),
                ("forces.h5", "verify", "a.h5", "--against", "forces.h5", "--markdown"),
                ("result.json", *ACCEPT, "--baseline", "result.json", "--json"),
                ("result.json", "baseline", "result.json", "-o"),
                ("result.json", "report", "result.json", "-o"),
                ("baseline.json", "compare", "result.json", "--baseline", "baseline.json", "--json"),
                ("hosts", "compare", "result.json", "--expect-hosts", "hosts", "--markdown"),
            ]
        ):
            (self.directory / f"symbolic{index}").symlink_to(input_name)
            (self.directory / f"hard{index}").hardlink_to(self.directory / input_name)
            for output in (input_name, f"symbolic{index}", f"hard{index}"):
                self.assert_rejected_without_changes("is an input", *arguments, output)
        self.assert_rejected_without_changes("is an input", "sweep", "a.h5", "--benchmark_out=./a.h5")

    def test_no_output_overwrites_redirected_standard_input(self):
        with open(self.directory / "result.json") as file:
            self.assert_rejected_without_changes(
                "is an input", "report", "-", "-o", "result.json", stdin=file
            )

    def test_import_does_not_overwrite_an_included_topology(self):
        files = {"topol.top": TOPOLOGY, "argon.itp": INCLUDED_TOPOLOGY, "conf.gro": COORDINATES}
        for name, text in files.items():
            (self.directory / name).write_text(text)
        arguments = ["import", "topol.top", "conf.gro", "--coulomb", "none", "--cutoff", 1, "-o"]
        for name in files:
            self.assert_rejected_without_changes("is an input", *arguments, name)
        self.assert_rejected_without_changes("is a baseline", *arguments, "baseline.json")
        self.run_pairbench(*arguments, "a.h5")

    def test_a_protected_file_is_not_replaced_by_another_kind(self):
        with h5py.File(self.directory / "other.h5", "w", userblock_size=512) as file:
            file["data"] = [1, 2, 3]
        kinds = {
            "a.h5": "is a system file",
            "forces.h5": "is a forces file",
            "other.h5": "is an HDF5 file",
            "baseline.json": "is a baseline",
            "result.json": "is a JSON result",
        }
        shutil.copyfile(self.directory / "result.json", self.directory / "second.json")
        for replaceable, *arguments in [
            (None, "verify", "b.h5", "--junit"),
            (None, "info", "b.h5", "--json"),
            (None, "devices", "--json"),
            (None, "--html"),
            (None, "report", "second.json", "-o"),
            (None, "compare", "second.json", "--json"),
            ("result.json", "run", "b.h5", *QUICK, "--json"),
            ("forces.h5", "forces", "b.h5", *REFERENCE, "-o"),
            ("baseline.json", "baseline", "second.json", "-o"),
        ]:
            for name, message in kinds.items():
                if name == replaceable:
                    self.run_pairbench(*arguments, name)
                else:
                    self.assert_rejected_without_changes(message, *arguments, name)
        self.assert_rejected_without_changes("is a system file", "sweep", "--benchmark_out=a.h5")
        self.assert_rejected_without_changes("is a system file", "--benchmark_out=a.h5", program=BENCHMARKS)

    def test_a_node_result_does_not_replace_a_baseline(self):
        arguments = [*ACCEPT, "--results-dir", ".", "--host-name", "baseline"]
        self.assert_rejected_without_changes("is a baseline", *arguments)

    def test_two_outputs_cannot_share_a_file(self):
        (self.directory / "link").symlink_to("out")
        for arguments in [
            ["run", "--json", "out", "--csv", "./out"],
            ["run", "--json", "out", "--csv", "link"],
            ["run", "--json", "out", "--dump-kernels", "out"],
            ["run", "--json", "-", "--csv", "/dev/stdout"],
            ["forces", "-o", "out", "--json", "out"],
            ["sweep", "--benchmark_out=out", "--json", "out"],
            ["sweep", "--benchmark_format=json", "--json", "-"],
        ]:
            self.assert_rejected_without_changes("two outputs", *arguments)


class UsageErrors(OutputTest):
    def test_every_file_is_unchanged(self):
        for name in [*FORMATS, "benchmark"]:
            (self.directory / f"out.{name}").write_text("earlier")
        commands = [
            ["run", "--dump-kernels", "kernels"],
            ["sweep", "--benchmark_out=out.benchmark"],
            ["verify"],
            ["forces", "-o", "forces.h5"],
        ]
        errors = [
            ("limit", "a.h5", "--tile", 900),
            ("gpu0", "a.h5", "--device", "gpu0"),
            ("cut-off", "a.h5", "--cutoff", 50),
            ("buffer", "a.h5", "--buffer", 1.9),
            ("missing.h5", "missing.h5"),
            ("not a writable directory", "a.h5", "--dump-kernels", "b.h5/kernels"),
        ]
        for message, *arguments in errors:
            for command in commands:
                options = command[:1] if command[0] == "run" and "--dump-kernels" in arguments else command
                self.assert_rejected_without_changes(message, *options, *arguments, *ALL_FORMATS)
        for message, *arguments in [
            ("limit", "--tile", 900),
            ("limit", *ACCEPT, "argon", "--tile", 900, "--results-dir", "nodes"),
            ("no frame 5", "verify", "a.h5", "--frame", 5),
            ("stored", "verify", "a.h5", "--against", "stored", "--cutoff", 0.8),
            ("missing.h5", "verify", "a.h5", "--forces", "missing.h5"),
            ("absent", "run", "--trace", "absent/trace.json"),
            ("matches no", "sweep", "--benchmark_filter=nothing", "--benchmark_out=out.benchmark"),
            ("missing.json", "compare", "missing.json"),
            ("missing.json", "compare", "result.json", "--baseline", "missing.json"),
        ]:
            self.assert_rejected_without_changes(message, *arguments, *ALL_FORMATS)
        for flag in ("--benchmark_filter=nothing", "--benchmark_repetitions=-1", "--benchmark_format=yaml"):
            self.assert_rejected_without_changes(
                "--benchmark_", flag, "--benchmark_out=out.benchmark", program=BENCHMARKS
            )

    def test_listing_benchmarks_changes_no_file(self):
        (self.directory / "out.benchmark").write_text("earlier")
        flags = ["--benchmark_list_tests", "--benchmark_out=out.benchmark"]
        before = self.take_snapshot()
        self.assertIn("argon", self.run_pairbench("sweep", "argon", *flags, *ALL_FORMATS).stdout)
        self.assertIn("force/ewald", self.run_pairbench(*flags, program=BENCHMARKS).stdout)
        self.assertTrue(self.take_snapshot() == before)


class StaleResults(OutputTest):
    def setUp(self):
        super().setUp()
        self.run_pairbench("verify", "a.h5", *REFERENCE, "--json", "verified.json")

    def write_passing_outputs(self):
        (self.directory / "out.json").unlink(missing_ok=True)
        self.run_pairbench("report", "verified.json", *ALL_FORMATS)
        self.assertEqual(self.list_passing_formats(), FORMATS)

    def list_passing_formats(self):
        return [name for name in FORMATS if FAILURE_MARKERS[name] not in self.read_text(f"out.{name}")]

    def kill_once(self, condition, *arguments):
        """Start a command that would not end by itself, and send it SIGKILL once `condition()` holds."""
        command = [PROGRAM, *map(str, arguments)]
        options = {
            "cwd": self.directory,
            "stdin": subprocess.PIPE,
            "stdout": subprocess.DEVNULL,
            "stderr": subprocess.DEVNULL,
        }
        with subprocess.Popen(command, **options) as process:
            deadline = time.monotonic() + TIMEOUT_SECONDS / 10
            while not condition() and process.poll() is None and time.monotonic() < deadline:
                time.sleep(0.01)
            process.kill()
        self.assertEqual(process.returncode, -signal.SIGKILL)
        self.assertTrue(condition())

    def test_no_earlier_pass_survives_sigkill(self):
        for arguments in [
            ["run", "argon", *REFERENCE, "--steps", 10**9],
            ["sweep", "argon", *REFERENCE, "--steps", 10**9],
            ["verify", *["water"] * 1000, *REFERENCE, "--frame", "all"],
            [*ACCEPT, "argon", "--duration", "1h"],
            ["compare", "-"],
            ["report", "-"],
        ]:
            with self.subTest(arguments[0]):
                self.write_passing_outputs()
                self.kill_once(lambda: not self.list_passing_formats(), *arguments, *ALL_FORMATS)
                self.run_pairbench("report", "out.json", "-o", os.devnull, status=1)

    def test_no_earlier_trace_or_benchmark_report_survives_sigkill(self):
        outputs = ["--trace", "out.trace", "--benchmark_out=out.benchmark"]
        self.run_pairbench("sweep", "argon", *QUICK, outputs[2])
        self.assertIn("real_time", self.read_text("out.benchmark"))
        (self.directory / "out.trace").write_text("earlier")
        self.kill_once(
            lambda: self.read_text("out.benchmark") == "" and self.read_text("out.trace") != "earlier",
            *["sweep", "argon", *REFERENCE, "--steps", 10**9, *outputs],
        )

    def test_no_earlier_pass_survives_sigpipe(self):
        self.write_passing_outputs()
        read_end, write_end = os.pipe()
        os.close(read_end)
        self.addCleanup(os.close, write_end)
        arguments = ["forces", "a.h5", *REFERENCE, "-o", "forces.h5", *ALL_FORMATS]
        self.run_pairbench(*arguments, stderr=write_end, status=-signal.SIGPIPE)
        self.assertEqual(self.list_passing_formats(), [])

    def test_a_damaged_input_replaces_an_earlier_pass(self):
        (self.directory / "damaged").write_text("{")
        for arguments in [
            ["run", "damaged"],
            ["verify", "damaged", "--tile", 2],
            ["verify", "a.h5", "--forces", "damaged"],
            ["compare", "damaged"],
            ["compare", "result.json", "--baseline", "damaged"],
        ]:
            with self.subTest(arguments):
                self.write_passing_outputs()
                self.assert_rejected("damaged", *arguments, *ALL_FORMATS)
                self.assertEqual(self.list_passing_formats(), [])


class Streams(OutputTest):
    def test_descriptors_are_appended_to_once(self):
        log = self.directory / "ci.log"
        (self.directory / "link").symlink_to("/dev/stderr")
        for path in ("/dev/stderr", "/dev/fd/2", "/proc/self/fd/2", "link", "ci.log", "/dev/fd/{}"):
            log.write_text("earlier\n")
            with self.subTest(path), open(log, "a") as file:
                output = path.format(file.fileno())
                self.run_pairbench(
                    "verify", "a.h5", *REFERENCE, "--json", output, stderr=file, pass_fds=[file.fileno()]
                )
                first_line, rest = log.read_text().split("\n", 1)
                self.assertEqual(first_line, "earlier")
                self.assertTrue(json.loads(rest)["passed"])

    def test_dev_stdout_is_standard_output(self):
        process = self.run_pairbench("verify", "a.h5", *REFERENCE, "--json", "/dev/stdout")
        self.assertTrue(json.loads(process.stdout)["passed"])
        self.assertIn("PASSED", process.stderr)

    def test_a_full_disk_is_status_3_and_the_other_outputs_are_written(self):
        for arguments in [
            ["verify", "a.h5", *REFERENCE, "--csv", "/dev/full"],
            ["sweep", "a.h5", *QUICK, "--benchmark_out=/dev/full"],
        ]:
            with self.subTest(arguments):
                self.assert_rejected("/dev/full", *arguments, "--json", "out.json", status=3)
                self.assertTrue(json.loads(self.read_text("out.json"))["complete"])
        flags = ["--benchmark_filter=load/built_in/tile:1/", "--benchmark_min_time=0.001"]
        self.assert_rejected("/dev/full", *flags, "--benchmark_out=/dev/full", program=BENCHMARKS, status=3)
        with open("/dev/full", "w") as full:
            self.assertEqual(run_program(*flags, program=BENCHMARKS, stdout=full).returncode, 3)

    def test_hdf5_cannot_go_to_a_stream(self):
        for path in ("-", "/dev/stderr", os.devnull):
            self.assert_rejected_without_changes("regular file", "forces", "a.h5", "-o", path)
