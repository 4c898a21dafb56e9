"""H5MD trajectories of other programs, as `pairbench import --frames` reads them."""

import h5py
import numpy as np
from hdf5_fixtures import ATOM_COUNT, EDGES, POSITION, FileTest, read_golden_frame, replace_dataset

TOPOLOGY = [f"tests/data/import/gromacs-nbfix/{name}" for name in ("topol.top", "grompp.mdp")]
ATOMS = "particles/atoms"


class H5mdFrames(FileTest):
    def setUp(self):
        super().setUp()
        self.frames_path = self.directory / "frames.h5"
        self.command = ["import", *TOPOLOGY, "--frames", self.frames_path, "-o", self.path]
        self.positions, self.box = read_golden_frame()

    def create_frames(self, positions, box, position_unit="nm", box_unit="nm"):
        file = h5py.File(self.frames_path, "w")
        replace_dataset(file, ATOMS + "/position/value", positions, position_unit)
        replace_dataset(file, ATOMS + "/box/edges", box, box_unit)
        return file

    def assert_imports_golden_frame(self, frame_count, *options):
        self.run_pairbench(*self.command, *options)
        with h5py.File(self.path) as file:
            self.assertEqual(len(file[POSITION + "/value"]), frame_count)
            for box in file[EDGES + "/value"]:
                np.testing.assert_allclose(box, np.diag(self.box), rtol=1e-7)
            errors = file[POSITION + "/value"][:] - self.positions
        np.testing.assert_allclose(errors - self.box * np.round(errors / self.box), 0, atol=5e-7)

    def test_lengths_with_and_without_units(self):
        for factor, position_unit, box_unit, cause in (
            (1, None, None, None),
            (1, "nm", None, None),
            (10, "Angstrom", "Angstrom", None),
            (10, "Angstrom", None, "/box/edges has no unit"),
            (10, None, "Angstrom", "/position/value has no unit"),
            (10, None, None, "probably in Angstrom"),
        ):
            with self.subTest(factor=factor, position_unit=position_unit, box_unit=box_unit):
                self.create_frames(
                    [factor * self.positions], factor * self.box, position_unit, box_unit
                ).close()
                if cause:
                    self.assert_rejected(cause, *self.command)
                else:
                    self.assert_imports_golden_frame(1)

    def test_rows_are_sorted_by_a_fixed_id(self):
        order = np.random.default_rng(1).permutation(ATOM_COUNT)
        with self.create_frames([self.positions[order]] * 2, self.box) as file:
            file[ATOMS + "/id"] = order + 1
        self.assert_imports_golden_frame(2)

    def test_rows_are_sorted_by_the_id_of_the_same_step(self):
        generator = np.random.default_rng(2)
        orders = np.array([generator.permutation(ATOM_COUNT) for _ in range(7)])
        with self.create_frames(self.positions[orders[::2]], self.box) as file:
            file[ATOMS + "/position/step"] = 20
            replace_dataset(file, ATOMS + "/id/value", orders, chunks=(3, 100))
            file[ATOMS + "/id/step"] = 10 * np.arange(7)
        self.assert_imports_golden_frame(4)

    def test_invalid_ids(self):
        ids = np.arange(ATOM_COUNT)
        for values, cause in (
            ([ids, ids // 2], "id 0 more than once"),
            ([ids, ids - 1], "absent particles"),
            ([ids, ids + 1], "other particles in frame 1"),
            ([ids[1:]] * 2, "one for each position"),
            ([ids] * 3, "has 3 frames, but the positions have 2"),
        ):
            with self.subTest(cause=cause):
                with self.create_frames([self.positions] * 2, self.box) as file:
                    file[ATOMS + "/id/value"] = values
                self.assert_rejected(cause, *self.command)

    def test_double_positions_are_wrapped_before_rounding(self):
        shifts = np.random.default_rng(3).integers(-3000, 3000, self.positions.shape)
        self.create_frames([self.positions + shifts * self.box], self.box).close()
        self.assert_imports_golden_frame(1)

    def test_impossible_box_in_a_later_frame(self):
        with self.create_frames([self.positions] * 2, self.box) as file:
            del file[ATOMS + "/box/edges"]
            file[ATOMS + "/box/edges/value"] = [self.box, [3, np.inf, 3]]
        self.assert_rejected("frame 1: box vector b", *self.command)

    def test_frame_limit_applies_only_to_the_frames_that_are_read(self):
        frame_count = 100_001
        with h5py.File(self.frames_path, "w") as file:
            for path, frame in ((ATOMS + "/position", self.positions), (ATOMS + "/box/edges", self.box)):
                shape = (frame_count, *frame.shape)
                file.create_dataset(path + "/value", shape, "f4", chunks=(1, *frame.shape))[:10] = frame
                file[path + "/step"] = np.arange(frame_count)
        self.assert_imports_golden_frame(10, "--max-frames", 10)
        self.assert_rejected("100001 frames: the limit is 100000", *self.command)
