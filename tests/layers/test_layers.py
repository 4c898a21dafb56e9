"""Checks the layering of the source tree: includes point downward, and every directory is a CMake target."""

import os
import re
import unittest
from pathlib import Path, PurePosixPath

ROOT = Path(__file__).resolve().parents[2]

# Top layer first. A file may include headers of its own directory, and of directories in later rows.
LAYERS = [
    ["harness/cli", "benchmarks", "python"],
    ["harness/run", "harness/accept", "harness/tools"],
    ["harness/verify", "harness/accept/health"],
    ["harness/stepper"],
    ["harness/motion", "harness/common", "harness/output", "capi"],
    ["datasets/import", "datasets/force_files", "reports/io"],
    [
        "datasets/import/amber",
        "datasets/import/gromacs",
        "datasets/import/openmm",
        "datasets/import/lammps",
        "reports/html",
    ],
    ["datasets/import/common", "reports/text"],
    ["datasets", "reports/analysis"],
    ["datasets/io", "reports/record"],
    ["datasets/model", "reference"],
    ["engine/domain"],
    ["engine"],
    ["engine/nonbonded", "engine/pme", "engine/listed", "engine/halo"],
    ["engine/pairlist"],
    ["engine/runtime"],
    ["engine/device"],
    ["engine/model"],
    ["support"],
]
ROW_BY_DIRECTORY = {directory: row for row, directories in enumerate(LAYERS) for directory in directories}
TOP_DIRECTORIES = {directory.split("/")[0] for directory in ROW_BY_DIRECTORY}
# These use neither the engine nor each other, which keeps the reference an independent check.
ENGINE_INDEPENDENT = {"datasets", "reference", "reports"}
SHARED_DIRECTORIES = {"engine/model", "support"}


def get_component(path):
    """Returns the directory of `path`. Kernel sources and the device back ends belong to their parent."""
    return re.sub(r"/kernels$|(?<=^engine/device)/(cuda|opencl)$", "", str(PurePosixPath(path).parent))


def is_include_allowed(source_path, header_path):
    source, header = get_component(source_path), get_component(header_path)
    if source not in ROW_BY_DIRECTORY or header not in ROW_BY_DIRECTORY:
        return False
    top = source.split("/")[0]
    if top in ENGINE_INDEPENDENT and header.split("/")[0] != top and header not in SHARED_DIRECTORIES:
        return False
    return source == header or ROW_BY_DIRECTORY[header] > ROW_BY_DIRECTORY[source]


def list_sources(*suffixes):
    files = (file for top in sorted(TOP_DIRECTORIES) for file in sorted((ROOT / top).rglob("*")))
    return [file.relative_to(ROOT).as_posix() for file in files if file.suffix in suffixes]


def list_project_includes(text):
    includes = re.findall(r'^\s*#\s*include\s*(["<])([^">]+)', text, re.MULTILINE)
    return [path for quote, path in includes if quote == '"' or path.split("/")[0] in TOP_DIRECTORIES]


class LayerTest(unittest.TestCase):
    maxDiff = None

    def test_includes_point_downward(self):
        includes = [
            (source, header)
            for source in list_sources(".h", ".cpp")
            for header in list_project_includes((ROOT / source).read_text())
        ]
        self.assertGreater(len(includes), 100)
        self.assertEqual([include for include in includes if not is_include_allowed(*include)], [])

    def test_every_source_directory_has_a_layer(self):
        components = {get_component(file) for file in list_sources(".h", ".cpp")}
        self.assertEqual(components - set(ROW_BY_DIRECTORY), set())

    def test_every_source_directory_defines_a_cmake_target(self):
        if "PAIRBENCH_TARGET_DIRECTORIES" not in os.environ:
            self.skipTest("PAIRBENCH_TARGET_DIRECTORIES is set only when ctest runs this test")
        with_target = set(os.environ["PAIRBENCH_TARGET_DIRECTORIES"].split(":"))
        with_sources = {str(PurePosixPath(file).parent) for file in list_sources(".cpp")}
        self.assertEqual(with_sources - with_target - {"python"}, set())  # PAIRBENCH_PYTHON may be off

    def test_rule_rejects_each_kind_of_violation(self):
        self.assertTrue(is_include_allowed("engine/pairlist/kernels/a.h", "engine/runtime/b.h"))
        for source, header in [
            ("engine/pairlist/a.cpp", "engine/engine.h"),
            ("engine/pme/a.cpp", "engine/nonbonded/kernels/b.h"),
            ("engine/device/cuda/a.cpp", "engine/runtime/b.h"),
            ("reference/a.cpp", "engine/device/device.h"),
            ("reports/io/a.cpp", "datasets/model/b.h"),
            ("engine/a.cpp", "../harness/common/b.h"),
            ("engine/a.cpp", "tests/support/support.h"),
        ]:
            self.assertFalse(is_include_allowed(source, header), (source, header))
        text = '#include <vector>\n#  include <engine/a.h>\n#include "b.h"\n'
        self.assertEqual(list_project_includes(text), ["engine/a.h", "b.h"])
