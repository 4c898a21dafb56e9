"""Paths within system files, and a base class for tests that edit a copy of one."""

import json
import shutil

import h5py
from pairbench_testing import ProgramTest

GOLDEN = "datasets/systems/nbfix.h5"
ATOM_COUNT = 874
PARTICLES = "particles/system"
POSITION = PARTICLES + "/position"
EDGES = PARTICLES + "/box/edges"
CHARGE = PARTICLES + "/charge"
SPECIES = PARTICLES + "/species"
EXCLUSIONS = "connectivity/exclusions"
NONBONDED = "parameters/nonbonded"


def replace_dataset(file, path, data=None, unit=None, **options):
    if path in file:
        del file[path]
    dataset = file.create_dataset(path, data=data, **options)
    if unit:
        dataset.attrs["unit"] = unit


def read_golden_frame():
    """Return the positions and the box edges of GOLDEN in double precision."""
    with h5py.File(GOLDEN) as file:
        return file[POSITION + "/value"][0].astype("f8"), file[EDGES + "/value"][0].astype("f8")


class FileTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.path = self.directory / "system.h5"

    def edit_copy(self, source=GOLDEN):
        shutil.copyfile(source, self.path)
        return h5py.File(self.path, "r+")

    def read_info(self, *arguments):
        return json.loads(self.run_pairbench("info", *arguments, "--json", "-").stdout)

    def assert_same_checksum(self, source=GOLDEN):
        self.assertEqual(self.read_info(self.path)["checksum"], self.read_info(source)["checksum"])

    def assert_file_rejected(self, cause):
        message = self.run_pairbench("info", self.path, status=2).stderr
        self.assertIn(str(self.path), message)
        self.assertIn(cause, message)
