"""The program runner and temporary directory that every Python test suite shares."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

PROGRAM = str(Path(os.environ.get("PAIRBENCH", "build/pairbench")).resolve())
DEVICES = os.environ.get("PAIRBENCH_TEST_DEVICES", "auto").split(",")
TIMEOUT_SECONDS = 600
# Open MPI settings for a container with few cores, where tests may run as root.
MPI_ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMP_WAIT_POLICY": "passive",
}


def run_program(*arguments, ranks=1, environment=None, program=PROGRAM, **options):
    """Run pairbench, under mpirun if ranks > 1, and return the CompletedProcess with its output as text.

    `environment` adds variables. Other keyword arguments (cwd, input, stderr, ...) go to subprocess.run.
    """
    launcher = ["mpirun", "-n", str(ranks)] if ranks > 1 else []
    variables = os.environ | (MPI_ENVIRONMENT if ranks > 1 else {}) | (environment or {})
    defaults = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": TIMEOUT_SECONDS}
    command = [*launcher, program, *map(str, arguments)]
    return subprocess.run(command, env=variables, encoding="utf-8", check=False, **defaults | options)


class ProgramTest(unittest.TestCase):
    """Gives each test an empty temporary directory, `self.directory`. Keyword options go to run_program."""

    def setUp(self):
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.directory = Path(directory.name)

    def run_pairbench(self, *arguments, status=0, **options):
        """Run the program, assert its exit status, and return the CompletedProcess."""
        process = run_program(*arguments, **options)
        output = (process.stdout or "")[-2000:] + (process.stderr or "")[-2000:]
        self.assertEqual(process.returncode, status, output)
        return process

    def run_for_result(self, *arguments, status=0, **options):
        """Run the program with `--json -`, and return the result, whose verdict must agree with `status`."""
        result = json.loads(self.run_pairbench(*arguments, "--json", "-", status=status, **options).stdout)
        self.assertEqual(result["passed"], status == 0)
        return result

    def assert_rejected(self, expected_message, *arguments, status=2, **options):
        """Assert that the program exits with `status` and prints `expected_message` to standard error."""
        self.assertIn(expected_message, self.run_pairbench(*arguments, status=status, **options).stderr)

    def require_mpi(self):
        """Skip the test unless several ranks can be started."""
        if not shutil.which("mpirun"):
            self.skipTest("mpirun is not installed")
        if b"this build has no MPI" in Path(PROGRAM).read_bytes():
            self.skipTest("the program was built without MPI")
