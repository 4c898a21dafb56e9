"""`verify --forces` on the files of other programs: real outputs in tests/data/forces, and synthetic ones."""

import functools
import io
import struct
from pathlib import Path

import h5py
import numpy as np
from pairbench_testing import ProgramTest

DATA = Path("tests/data/forces")
WATER = "datasets/systems/water-moving.h5"
KCAL_PER_ANGSTROM = 41.84  # kJ/mol/nm


@functools.cache
def read_water():
    """Returns the positions, the box and the stored short-range forces of frame 0."""
    with h5py.File(WATER) as file:
        particles = file["particles/system"]
        box = np.diag(particles["box/edges/value"][0])
        return particles["position/value"][0], box, file["reference/force"][()]


def encode_trr_frame(forces=None, positions=None, box=None, dtype=">f4"):
    blocks = [b"" if part is None else np.asarray(part, dtype).tobytes() for part in (box, positions, forces)]
    atom_count = len(positions if forces is None else forces)
    sizes = [0, 0, len(blocks[0]), 0, 0, 0, 0, len(blocks[1]), 0, len(blocks[2]), atom_count, 0, 0]
    header = struct.pack(">3i12s13i", 1993, 13, 12, b"GMX_trn_file", *sizes)
    return header + np.zeros(2, dtype).tobytes() + b"".join(blocks)


def encode_npy(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


def encode_columns(rows, number_format="%.9g", **options):
    buffer = io.BytesIO()
    np.savetxt(buffer, rows, number_format, **options)
    return buffer.getvalue()


def encode_dump_frame(forces, positions, box, ids, number_format="%.17g"):
    bounds = "".join(f"0 {10 * edge:.17g}\n" for edge in np.diag(box))
    header = (
        f"ITEM: UNITS\nreal\nITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n{len(ids)}\n"
        f"ITEM: BOX BOUNDS pp pp pp\n{bounds}ITEM: ATOMS id x y z fx fy fz\n"
    )
    rows = np.column_stack([ids, 10 * positions.astype(float), forces / KCAL_PER_ANGSTROM])
    return header.encode() + encode_columns(rows, ["%d"] + 6 * [number_format])


class ForceFileTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.positions, self.box, self.forces = read_water()

    def write_file(self, content, name="forces"):
        (self.directory / name).write_bytes(content)
        return self.directory / name

    def import_system(self, *arguments):
        self.run_pairbench("import", *arguments, "-o", self.directory / "system.h5")
        return self.directory / "system.h5"

    def verify_file(self, system, path, *arguments, status=0):
        """Returns the detail of each check by its name."""
        result = self.run_for_result("verify", system, "--forces", path, *arguments, status=status)
        return {check["name"]: check["detail"] for check in result["verifications"][0]["checks"]}

    def verify_water(self, content, *arguments, status=0):
        return self.verify_file(WATER, self.write_file(content), *arguments, status=status)

    def assert_water_rejected(self, message, content, *arguments):
        self.assert_rejected(message, "verify", WATER, "--forces", self.write_file(content), *arguments)


class RealOutputs(ForceFileTest):
    SITES = DATA / "gromacs-sites"
    RERUN = (SITES / "total.trr", "--subtract", SITES / "bonded.trr", "--terms", "short-range+reciprocal")

    def import_sites(self, topology=SITES / "topol.top"):
        return self.import_system(topology, self.SITES / "conf.gro", self.SITES / "grompp.mdp")

    def test_gromacs_reruns_pass_in_both_precisions_with_every_kind_of_virtual_site(self):
        double_rerun = [str(argument).replace(".trr", "-double.trr") for argument in self.RERUN]
        for import_system in (self.import_sites, lambda: self.import_system(self.SITES / "dump.txt")):
            system = import_system()
            for rerun in (self.RERUN, double_rerun):
                checks = self.verify_file(system, *rerun)
                self.assertEqual(checks["frames"], "3 of 3 passed")
                self.assertIn("36 sites are expected on their parents", checks["virtual_sites"])

    def test_gromacs_rerun_fails_if_one_parameter_differs_by_one_percent(self):
        topology = (self.SITES / "topol.top").read_text()
        for original, changed in [
            ("C3   1  0.10", "C3   1  0.101"),
            ("0.30 0.40", "0.30 0.404"),
            ("0.1 3.0", "0.1 3.03"),
        ]:
            with self.subTest(changed):
                system = self.import_sites(
                    self.write_file(topology.replace(original, changed).encode(), "a.top")
                )
                checks = self.verify_file(system, *self.RERUN, status=1)
                self.assertRegex(checks["forces"], r"worst on atom \d+ \((MOL|SOL) \d+ \w+\)")

    def test_gromacs_mistakes_are_named(self):
        system = self.import_sites()
        for cause, arguments in {
            "include the reciprocal term": self.RERUN[:3],
            "lack the one-four term": [*self.RERUN[:4], "all"],
            "include bonded terms": [self.RERUN[0], "--terms", "all"],
            "all forces are zero": [self.RERUN[0], "--subtract", self.RERUN[0]],
            "another PME grid": [*self.RERUN, "--pme-grid", 20],
        }.items():
            with self.subTest(cause):
                self.assertIn(cause, self.verify_file(system, *arguments, status=1)["forces"])

    def test_sites_without_explicit_parameters_are_reported_as_omitted(self):
        topology = (self.SITES / "topol.top").read_text().replace("1 0.128 0.128", "1")
        inputs = (
            self.write_file(topology.encode(), "a.top"),
            self.SITES / "conf.gro",
            self.SITES / "grompp.mdp",
        )
        summary = self.run_pairbench("import", *inputs, "-o", self.directory / "system.h5").stdout
        self.assertIn("virtual sites: 24", summary)
        self.assertIn("import the .tpr file", summary)

    def test_lammps_dumps_pass_at_the_stated_accuracy_only(self):
        directory = DATA / "lammps-salt"
        system = self.import_system(directory / "in.real")
        for name, units in [("real", []), ("scaled", ["--units", "real"]), ("metal", ["--units", "METAL"])]:
            with self.subTest(name):
                arguments = system, directory / f"{name}.dump", "--terms", "all", *units, "--accuracy"
                self.assertEqual(self.verify_file(*arguments, 1e-4)["frames"], "2 of 2 passed")
        self.verify_file(system, directory / "real.dump", "--terms", "all", "--accuracy", 2e-6, status=1)
        self.assert_rejected(
            "--units real or --units metal", "verify", system, "--forces", directory / "metal.dump"
        )
        self.assert_rejected(
            "its units are 'real'", "verify", system, "--forces", directory / "real.dump", "--units", "metal"
        )

    def test_amber_netcdf_passes_with_four_site_and_five_site_water(self):
        options = "--terms", "all", "--accuracy", 1e-4
        for name in ("amber-tip5p", "amber-opc"):
            system = self.import_system(DATA / name, "--cutoff", 0.6)
            self.verify_file(system, DATA / name / "md.nc", *options)
        checks = self.verify_file(system, DATA / "amber-opc/moving.nc", *options, status=1)
        self.assertIn("one step after the forces", checks["forces"])
        truncated = self.write_file((DATA / "amber-opc/moving.nc").read_bytes()[:-100])
        self.assert_rejected("frame 2: the NetCDF file is truncated", "verify", system, "--forces", truncated)

    def test_openmm_forces_pass_with_the_forces_on_sites_retained(self):
        system = self.import_system(DATA / "openmm-sites")
        path = DATA / "openmm-sites/forces.npy"
        self.verify_file(system, path, "--terms", "all")
        self.verify_file(system, path, "--terms", "all", "--virtual-sites", "unspread", status=1)
        tiled = self.write_file(encode_npy(np.tile(np.load(path), (2, 1))))
        self.verify_file(system, tiled, "--terms", "all", "--tile", "2x1x1")

    def test_unspread_forces_pass_unless_spreading_is_required(self):
        system = self.import_sites()
        path = self.directory / "unspread.h5"
        self.run_pairbench("forces", system, "--device", "reference", "-o", path)
        self.assertIn("on the sites", self.verify_file(system, path)["virtual_sites"])
        self.verify_file(system, path, "--virtual-sites", "spread", status=1)

    def test_invalid_constructions_in_a_system_file_are_rejected(self):
        for message, name, value in [
            ("form a cycle", "parents", 4),
            ("not among the 80 atoms", "atom", 80),
            ("cannot have 0 parents", "parent_count", -1),
            ("which is none of", "kind", b"other"),
            ("finite parameters", "parameters", np.nan),
        ]:
            with self.subTest(message):
                system = self.import_sites()
                with h5py.File(system, "r+") as file:
                    file["connectivity/virtual_sites"][name][0] = value
                self.assert_rejected(message, "info", system)


class Formats(ForceFileTest):
    def test_each_encoding_passes_and_fails_for_one_wrong_force(self):
        order = np.random.default_rng(0).permutation(len(self.forces))
        encoders = {
            "npy": encode_npy,
            "npy, big-endian float32, Fortran order": lambda f: encode_npy(np.asfortranarray(f, ">f4")),
            "npy, flat": lambda f: encode_npy(f.ravel()),
            "columns": encode_columns,
            "columns, fixed point": lambda f: encode_columns(f, "%.2f"),
            "columns, Fortran": lambda f: encode_columns(f, "%.8E").replace(b"E", b"D"),
            "CSV": lambda f: encode_columns(f, delimiter=",", newline="\r\n", header="fx,fy,fz", comments=""),
            "named columns": lambda f: encode_columns(
                np.hstack([self.positions, f[:, ::-1]]), header="x y z Fz Fy Fx"
            ),
            "TRR without positions": encode_trr_frame,
            "TRR, double": lambda f: encode_trr_frame(f, self.positions, self.box, ">f8"),
            "dump, shuffled with gaps": lambda f: encode_dump_frame(
                f[order], self.positions[order], self.box, 3 * order + 2
            ),
            "dump, short positions": lambda f: encode_dump_frame(
                f, self.positions, self.box, np.sort(order) + 1, "%.5g"
            ),
        }
        wrong_forces = self.forces.copy()
        wrong_forces[77] *= 1.001
        for name, encode in encoders.items():
            with self.subTest(name):
                self.verify_water(encode(self.forces))
                self.assertIn("wrong on 1 of", self.verify_water(encode(wrong_forces), status=1)["forces"])

    def test_units_apply_to_files_that_state_none(self):
        self.verify_water(encode_npy(self.forces / KCAL_PER_ANGSTROM), "--units", "kcal/mol/A")
        self.assert_water_rejected(
            "'furlong' are not supported", encode_npy(self.forces), "--units", "furlong"
        )

    def test_nan_and_too_few_digits_fail(self):
        self.assertIn(
            "too few digits", self.verify_water(encode_columns(self.forces, "%.1g"), status=1)["forces"]
        )
        forces = self.forces.copy()
        forces[5, 1] = np.nan
        self.assertIn("worst on atom 5", self.verify_water(encode_columns(forces), status=1)["forces"])

    def test_subtraction_allows_for_the_rounding_of_large_terms_only_on_their_atoms(self):
        bonded = np.zeros_like(self.forces)
        bonded[:30] = 1e7
        total = (self.forces + bonded).astype(np.float32).astype(float)
        arguments = "--subtract", self.write_file(encode_npy(bonded), "bonded")
        self.verify_water(encode_npy(total - bonded), status=1)
        self.verify_water(encode_npy(total), *arguments)
        total[77] *= 1.001
        self.verify_water(encode_npy(total), *arguments, status=1)

    def test_hdf5_files_of_other_terms_can_be_subtracted_with_their_energies(self):
        for terms in ("all", "reciprocal"):
            output = self.directory / terms
            self.run_pairbench("forces", WATER, "--device", "reference", "--terms", terms, "-o", output)
        checks = self.verify_file(WATER, self.directory / "all", "--subtract", self.directory / "reciprocal")
        self.assertIn("expected", checks["energy_coulomb"])
        self.assertIn("expected", checks["virial"])

    def test_invalid_files_are_rejected_with_their_frame_or_line(self):
        trr = encode_trr_frame(self.forces, self.positions, self.box)
        ids = np.arange(len(self.forces)) + 1
        dump = encode_dump_frame(self.forces, self.positions, self.box, ids)
        columns = encode_columns(self.forces)
        for message, content in {
            "frame 1: the TRR file is truncated": trr + trr[:-1],
            "frame 0: it has 1028 atoms, but the system has 1029": encode_trr_frame(self.forces[1:]),
            "set nstfout": encode_trr_frame(None, self.positions, self.box),
            "frame 1: either all frames": trr + encode_trr_frame(self.forces),
            "its box differs": encode_trr_frame(self.forces, None, 1.01 * self.box),
            "frame 0: box": encode_trr_frame(self.forces, self.positions, np.nan * self.box),
            "truncated in frame 1": encode_npy(np.stack([self.forces] * 2))[:-1],
            "the shape is (3, 1029)": encode_npy(self.forces.T),
            "float32 or float64": encode_npy(self.forces.astype(int)),
            "data follows the array": 2 * encode_npy(self.forces),
            "forces:1028: the file ends after 1028 rows": encode_columns(self.forces[1:]),
            "forces:1030: the file ends after 1030 rows": columns + b"1 2 3\n",
            "forces:1: expected the three components": columns.replace(b".", b","),
            "forces:1029: the file appears to be truncated": columns[:-8],
            "forces:1039: the file is truncated in frame 0": dump[: dump.rindex(b"\n1029 ")] + b"\n",
            "ID 2 appears more than once": encode_dump_frame(
                self.forces, self.positions, self.box, ids // 2 + 1
            ),
            "needs the columns id": dump.replace(b"ATOMS id", b"ATOMS type"),
            "must be periodic": dump.replace(b"pp pp pp", b"pp pp ff"),
            "Write more digits": encode_dump_frame(self.forces, self.positions[::-1], self.box, ids, "%.5g"),
            "no forces: expected": b"",
        }.items():
            with self.subTest(message):
                self.assert_water_rejected(message, content)


class Frames(ForceFileTest):
    def test_each_frame_is_checked_on_its_own_positions(self):
        valid = encode_trr_frame(self.forces, self.positions, self.box)
        mirrored = encode_trr_frame(-self.forces, -self.positions, self.box)
        positions_only = encode_trr_frame(None, self.positions, self.box)
        wrong = encode_trr_frame(self.forces, -self.positions, self.box)
        self.assertEqual(self.verify_water(valid + positions_only + mirrored)["frames"], "2 of 2 passed")
        self.assertEqual(self.verify_water(valid + wrong + valid, status=1)["frames"], "2 of 3 passed")
        self.verify_water(wrong + valid, "--frame", 1)
        self.assert_water_rejected("has no frame 30", valid, "--frame", 30)

    def test_frames_without_positions_are_those_of_the_system(self):
        self.run_pairbench(
            "forces", WATER, "--device", "reference", "--frame", 1, "-o", self.directory / "1.h5"
        )
        with h5py.File(self.directory / "1.h5") as file:
            frames = np.stack([self.forces, file["reference/force"]])
        for content in (encode_npy(np.asfortranarray(frames)), encode_columns(frames.reshape(-1, 3))):
            self.assertEqual(self.verify_water(content)["frames"], "2 of 2 passed")
        self.verify_water(encode_npy(frames[1]), "--frame", 1)
        self.assert_water_rejected("has no frame 2", encode_npy(frames), "--frame", 2)
        self.assert_water_rejected("has 21 frames", encode_npy(frames), "--frame", "all")

    def test_a_subtracted_file_must_have_the_same_frames(self):
        total = encode_trr_frame(self.forces, self.positions, self.box)
        zeros = np.zeros_like(self.forces)
        for message, part in {
            "positions or its box differ": encode_trr_frame(zeros, -self.positions, self.box),
            "has no such frame": 2 * encode_trr_frame(zeros, self.positions, self.box),
        }.items():
            self.assert_water_rejected(message, total, "--subtract", self.write_file(part, "part"))


class LikelyCauses(ForceFileTest):
    def compute_forces(self, *options):
        self.run_pairbench(
            "forces", WATER, "--device", "reference", *options, "-o", self.directory / "out.h5"
        )
        with h5py.File(self.directory / "out.h5") as file:
            return file["reference/force"][()]

    def test_each_cause_is_named(self):
        vdw = self.compute_forces("--coulomb", "none")
        for cause, forces in {
            "the opposite sign": -self.forces,
            "values in kcal/mol/Angstrom were read as kJ/mol/nm": self.forces / KCAL_PER_ANGSTROM,
            "1.01 times the expected": 1.01 * self.forces,
            "row 0 has the force of atom 1028": self.forces[::-1],
            "lack the Coulomb part": vdw,
            "the Lennard-Jones forces are 1.01": self.forces + 0.01 * vdw,
            "match a cut-off of 0.83 nm": self.compute_forces("--cutoff", 0.83),
            "match a Lennard-Jones cut-off of 0.7 nm": self.compute_forces("--vdw-cutoff", 0.7),
            "as gradients do; also, the forces include the reciprocal": -self.compute_forces(
                "--terms", "all"
            ),
        }.items():
            with self.subTest(cause):
                self.assertIn(cause, self.verify_water(encode_npy(forces), status=1)["forces"])

    def test_shuffled_positions_are_named_as_the_atom_order(self):
        order = np.random.default_rng(0).permutation(len(self.forces))
        content = encode_trr_frame(self.forces[order], self.positions[order], self.box)
        self.assertIn("the atom order differs", self.verify_water(content, status=1)["forces"])

    def test_noise_has_no_cause(self):
        noise = np.random.default_rng(0).normal(0, 1, self.forces.shape)
        self.assertNotIn("cause", self.verify_water(encode_npy(self.forces + noise), status=1)["forces"])

    def test_accuracy_limits_the_rms_error_and_each_atom(self):
        forces = self.compute_forces("--terms", "all", "--pme-spacing", 0.1, "--pme-order", 5)
        options = "--terms", "all", "--accuracy"
        self.verify_water(encode_npy(forces), *options, 2e-4)
        noise = np.random.default_rng(0).normal(0, 3e-4 * forces.std(), forces.shape)
        checks = self.verify_water(encode_npy(forces + noise), *options, 2e-4, status=1)
        self.assertIn("of its tolerance", checks["forces"])
        forces[77] *= 1.01
        self.assertIn(
            "wrong on 1 of", self.verify_water(encode_npy(forces), *options, 5e-4, status=1)["forces"]
        )
        self.assert_water_rejected("applies to a mesh", encode_npy(forces), "--accuracy", 1e-4)
