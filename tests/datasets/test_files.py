"""System files as other programs save them, and pairbench's files as other programs open them."""

import fcntl
import os
from pathlib import Path

import h5py
import MDAnalysis
import numpy as np
from hdf5_fixtures import (
    ATOM_COUNT,
    CHARGE,
    EDGES,
    EXCLUSIONS,
    GOLDEN,
    NONBONDED,
    PARTICLES,
    POSITION,
    SPECIES,
    FileTest,
    read_golden_frame,
    replace_dataset,
)

SAMPLE = "tests/data/formats/system-1.1.h5"
ONE_FOUR_PAIRS = "connectivity/one_four_pairs"


class EquivalentFiles(FileTest):
    def test_box_as_vector_or_matrix_fixed_or_for_each_frame(self):
        source = "datasets/systems/water-moving.h5"
        for form in (np.diag, np.asarray):
            for series in (False, True):
                with self.subTest(form=form, series=series):
                    with self.edit_copy(source) as file:
                        box = form(file[EDGES + "/value"][0])
                        replace_dataset(file, *((EDGES + "/value", [box] * 21) if series else (EDGES, box)))
                    self.assert_same_checksum(source)

    def test_box_sampled_more_often_than_positions(self):
        with self.edit_copy() as file:
            box = file[EDGES + "/value"][0]
            del file[EDGES]
            file[EDGES + "/value"] = [2 * box, box, 3 * box]
            file[EDGES + "/step"] = [-5, 0, 5]
        self.assert_same_checksum()

    def test_box_that_is_not_reduced(self):
        source = "datasets/systems/tight-box.h5"
        with self.edit_copy(source) as file:
            edge = float(file[EDGES + "/value"][0, 0])
            replace_dataset(file, EDGES, edge * np.array([[1, 0, 0], [2, 1, 0], [-1, 1, 1]]))
        self.assert_same_checksum(source)

    def test_other_units(self):
        with self.edit_copy() as file:
            for path, factor, unit in (
                (POSITION + "/value", 10, "Angstrom"),
                (EDGES + "/value", 1000, np.bytes_("pm")),
                (NONBONDED + "/c6", 1e6 / 4.184, "kcal mol-1 Angstrom+6"),
                (NONBONDED + "/c12", 1, "kJ/mol*nm^12"),
            ):
                replace_dataset(file, path, file[path][:].astype("f8") * factor, unit)
        self.assert_same_checksum()

    def test_plain_positions_in_a_group_of_another_name(self):
        with self.edit_copy() as file:
            replace_dataset(file, POSITION, file[POSITION + "/value"][0])
            file.move("particles/system", "particles/all")
        self.assert_same_checksum()

    def test_widths_byte_orders_chunks_and_strings(self):
        with self.edit_copy() as file:
            for path, dtype, chunks in (
                (POSITION + "/value", ">f8", (1, 100, 2)),
                (CHARGE, ">f8", True),
                (SPECIES, "u1", True),
                (EXCLUSIONS, ">i8", True),
            ):
                data = file[path][:].astype(dtype)
                replace_dataset(
                    file, path, data, chunks=chunks, compression="gzip", shuffle=True, fletcher32=True
                )
            file[NONBONDED].attrs.update(coulomb=np.bytes_("Ewald  "), potential_shift=True, vdw_cutoff=[1])
        self.assert_same_checksum()

    def test_defaults_and_exclusions_in_any_order(self):
        with self.edit_copy() as file:
            for name in ("ewald_beta", "epsilon_r", "vdw", "potential_shift"):
                del file[NONBONDED].attrs[name]
            pairs = file[EXCLUSIONS][:]
            replace_dataset(file, EXCLUSIONS, np.vstack([pairs[::-1, ::-1], pairs[:9], [[4, 4]]]))
        self.assert_same_checksum()

    def test_names_in_another_letter_case(self):
        source = "datasets/systems/rf-finite.h5"
        with self.edit_copy(source) as file:
            attributes = file[NONBONDED].attrs
            attributes["Epsilon_r"] = attributes.pop("epsilon_r")
            attributes["EPSILON-RF"] = attributes.pop("epsilon_rf")
            attributes.update(coulomb="Reaction_Field", comment="an annotation")
            file.move(EXCLUSIONS, "connectivity/Exclusions")
        self.assert_same_checksum(source)

    def test_unit_in_another_spelling_or_on_the_group(self):
        positions, box = read_golden_frame()
        with self.edit_copy() as file:
            replace_dataset(file, POSITION + "/value", [10 * positions])
            replace_dataset(file, EDGES, 10 * box)
            file[POSITION + "/value"].attrs["Units"] = "angstroms"
            file[PARTICLES + "/box"].attrs["unit"] = "A"
        self.assert_same_checksum()

    def test_id_that_equals_the_row_index(self):
        with self.edit_copy() as file:
            file[PARTICLES + "/id"] = np.arange(ATOM_COUNT)
        self.assert_same_checksum()

    def test_later_minor_version_with_more_attributes(self):
        with self.edit_copy() as file:
            file["h5md/modules/nonbonded"].attrs["version"] = [1, 99]
            file[NONBONDED].attrs["temperature"] = 300
        self.assert_same_checksum()

    def test_float_positions_far_outside_the_box_in_double_storage(self):
        source = "datasets/systems/unwrapped.h5"
        with self.edit_copy(source) as file:
            replace_dataset(file, POSITION + "/value", file[POSITION + "/value"][:].astype("f8"), "nm")
        self.assert_same_checksum(source)

    def test_double_positions_far_outside_the_box(self):
        positions, box = read_golden_frame()
        shifts = np.random.default_rng(1).integers(-3000, 3000, positions.shape)
        with self.edit_copy() as file:
            replace_dataset(file, POSITION, positions + shifts * box, "nm")
        self.run_pairbench("verify", self.path, "--forces", GOLDEN)

    def test_file_that_another_program_holds_locked(self):
        self.edit_copy().close()
        with open(self.path) as locked:
            fcntl.flock(locked, fcntl.LOCK_EX)
            self.assert_same_checksum()


class InvalidFiles(FileTest):
    def test_angstrom_without_a_unit(self):
        for source in (GOLDEN, "datasets/systems/argon.h5", "datasets/systems/four-site-water.h5"):
            with self.edit_copy(source) as file:
                for path in (POSITION + "/value", EDGES + "/value"):
                    replace_dataset(file, path, file[path][:] * 10)
            self.assert_file_rejected("probably in Angstrom")

    def test_angstrom_without_a_unit_in_a_small_system(self):
        with self.edit_copy(SAMPLE) as file:
            for path in (POSITION + "/value", EDGES + "/value"):
                replace_dataset(file, path, file[path][:] * 10)
        self.assert_file_rejected("probably in Angstrom")

    def test_unit_on_only_one_of_two_related_datasets(self):
        for converted, unit, unstated in (
            (POSITION + "/value", "Angstrom", EDGES + "/value"),
            (EDGES + "/value", "Angstrom", POSITION + "/value"),
            (NONBONDED + "/c6", "kcal mol-1 A6", NONBONDED + "/c12"),
            (NONBONDED + "/c12", "kcal mol-1 A12", NONBONDED + "/one_four/c6"),
            ("reference/force", "kcal/mol/A", "reference/energy_vdw"),
            ("reference/energy_vdw", "eV", "reference/force"),
        ):
            with self.subTest(converted=converted):
                with self.edit_copy(SAMPLE) as file:
                    file[converted].attrs["unit"] = unit
                    file[unstated].attrs["unit"] = ""
                self.assert_file_rejected(f"/{unstated} has no unit")

    def test_tables_in_angstrom_without_a_unit(self):
        with self.edit_copy() as file:
            for path in (POSITION + "/value", EDGES + "/value"):
                replace_dataset(file, path, file[path][:] * 10, "Angstrom")
        self.read_info(self.path)
        with h5py.File(self.path, "r+") as file:
            file[NONBONDED + "/c6"][:] *= 1e6
            file[NONBONDED + "/c12"][:] *= 1e12
        self.assert_file_rejected("/c6 has no unit")

    def test_id_that_makes_the_atom_order_ambiguous(self):
        for ids in (np.arange(ATOM_COUNT)[::-1], np.arange(ATOM_COUNT) + 1):
            with self.edit_copy() as file:
                file[PARTICLES + "/id"] = ids
            self.assert_file_rejected("/id differs from the row index")
            self.assert_rejected("/id differs", "verify", GOLDEN, "--forces", self.path)

    def test_optional_dataset_under_another_name(self):
        for path, new_path in (
            (EXCLUSIONS, "connectivity/excluded_pairs"),
            (EXCLUSIONS, "exclusions"),
            (EXCLUSIONS, PARTICLES + "/exclusions"),
            (EXCLUSIONS, NONBONDED + "/exclusions"),
            ("reference/energy_vdw", "reference/energy_lj"),
            ("reference/virial", "reference/virial_tensor"),
        ):
            with self.subTest(new_path=new_path):
                with self.edit_copy() as file:
                    file.move(path, new_path)
                self.assert_file_rejected(f'unknown member "{Path(new_path).name}"')

    def test_switch_distance_without_a_vdw_kind(self):
        with self.edit_copy("datasets/systems/force-switch.h5") as file:
            del file[NONBONDED].attrs["vdw"]
        self.assert_file_rejected("vdw_switch, but lacks the attribute vdw")

    def test_invalid_one_four_pairs_and_names(self):
        for path, data, cause in (
            (ONE_FOUR_PAIRS, None, "one_four_pairs is missing"),
            (NONBONDED + "/one_four", None, "one_four is missing"),
            (ONE_FOUR_PAIRS, [[0, 4]], "(0, 4)"),
            (NONBONDED + "/one_four/c6", [1.0, 2.0], "one for each 1-4 pair"),
            (NONBONDED + "/one_four/c12", [np.nan], "finite"),
            (NONBONDED + "/one_four/scale", [0.5], 'unknown member "scale"'),
            (PARTICLES + "/atom_name", ["C"] * 3, "one for each position"),
            (PARTICLES + "/atom_name", [1, 2, 3, 4], "must hold strings"),
            (PARTICLES + "/residue_name", ["X" * 65] * 4, "the limit is 64"),
        ):
            with self.subTest(path=path, cause=cause):
                with self.edit_copy(SAMPLE) as file:
                    if data is None:
                        del file[path]
                    else:
                        replace_dataset(file, path, data)
                self.assert_file_rejected(cause)

    def test_a_real_gas_without_a_unit_is_accepted(self):
        with self.edit_copy("datasets/systems/argon.h5") as file:
            replace_dataset(file, EDGES, [35.0, 35, 35])
            replace_dataset(file, POSITION, np.random.default_rng(1).uniform(0, 35, (1000, 3)))
        self.assertAlmostEqual(self.read_info(self.path)["density_per_nm3"], 1000 / 35**3)

    def create_fifo(self):
        """Return the path of a FIFO with no writer, so that opening it blocks."""
        os.mkfifo(self.directory / "other")
        return str(self.directory / "other")

    def test_external_links(self):
        other = self.create_fifo()
        for path in ("h5md", "particles", "particles/system/box", CHARGE, "connectivity", "reference/virial"):
            for through_soft_link in (False, True):
                with self.subTest(path=path, through_soft_link=through_soft_link):
                    with self.edit_copy() as file:
                        del file[path]
                        file["outside"] = h5py.ExternalLink(other, "/")
                        soft = h5py.SoftLink("/outside/x")
                        file[path] = soft if through_soft_link else h5py.ExternalLink(other, "/")
                    self.assert_file_rejected(f"/{path} is an external link")

    def test_external_storage(self):
        with self.edit_copy() as file:
            replace_dataset(
                file,
                CHARGE,
                shape=(ATOM_COUNT,),
                dtype="f8",
                external=[(self.create_fifo(), 0, ATOM_COUNT * 8)],
            )
        self.assert_file_rejected("external storage")

    def test_virtual_dataset(self):
        layout = h5py.VirtualLayout((ATOM_COUNT,), "f8")
        layout[:] = h5py.VirtualSource(str(self.directory / "other"), "charge", (ATOM_COUNT,))
        with self.edit_copy() as file:
            del file[CHARGE]
            file.create_virtual_dataset(CHARGE, layout)
        self.create_fifo()
        self.assert_file_rejected("virtual dataset")

    def test_plugin_filter(self):
        with self.edit_copy() as file:
            replace_dataset(file, CHARGE, file[CHARGE][:], compression="lzf")
        self.assert_file_rejected('plugin filter 32000 "lzf"')

    def test_tiny_file_that_declares_a_huge_shape(self):
        for path, shape, cause in (
            (POSITION + "/value", (1, 2**40, 3), "atoms: the limit is"),
            (POSITION + "/value", (2**40, ATOM_COUNT, 3), "frames: the limit is"),
            (POSITION + "/value", (1000, 10**6, 3), "positions"),
            (POSITION + "/value", (1, 4 * 10**7, 3), "cannot hold"),
            (EDGES + "/value", (2**40, 3), "frames: the limit is"),
            (CHARGE, (2**40,), "one for each position"),
            (EXCLUSIONS, (9 * 10**8, 2), "cannot hold"),
            (NONBONDED + "/c6", (2**20, 2**20), "types: the limit is"),
            ("reference/force", (2**40, 3), "rows: the limit is"),
        ):
            with self.subTest(path=path, shape=shape):
                with self.edit_copy() as file:
                    replace_dataset(file, path, shape=shape, dtype="i4", chunks=True)
                self.assert_file_rejected(cause)

    def test_truncated_empty_and_non_hdf5_files(self):
        content_bytes = Path(GOLDEN).read_bytes()
        for content, cause in (
            (content_bytes[:-1], "truncated"),
            (content_bytes[:2000], "truncated"),
            (b"", "not a readable HDF5 file"),
            (b"title\n", "not a readable HDF5 file"),
        ):
            self.path.write_bytes(content)
            self.assert_file_rejected(cause)

    def test_invalid_attributes(self):
        for path, name, value, cause in (
            ("h5md/modules/nonbonded", "version", [2, 0], "nonbonded has version 2.0"),
            ("particles/system/box", "boundary", ["periodic", "periodic", "none"], "must be periodic"),
            (POSITION + "/value", "unit", "ps", '"ps" cannot be converted to nm'),
            (NONBONDED, "coulomb", "p3m", "must be one of"),
            (NONBONDED, "vdw", "force-switch", "lacks the attribute vdw_switch"),
            (NONBONDED, "vdw_cutoff", "1.0", "vdw_cutoff that is not a number"),
            (NONBONDED, "coulomb_cutoff", -1.0, "coulomb_cutoff must be a positive number"),
            (NONBONDED, "coulomb_cutoff", 5.0, "too long for this box"),
            (NONBONDED, "potential_shift", 2, "must be 0 or 1"),
            (NONBONDED, "ewald_alpha", 2.5, 'unknown attribute "ewald_alpha"'),
            (NONBONDED, "vdw_switch_distance", 0.8, 'unknown attribute "vdw_switch_distance"'),
            (NONBONDED, "unit", "Angstrom", 'unknown attribute "unit"'),
            (NONBONDED, "Epsilon_r", 15.0, 'both "Epsilon_r" and "epsilon_r"'),
            (NONBONDED, "pme_grid", [20, 20], "must be 3 integers"),
            (NONBONDED, "vdw_pme_order", 4.5, "must be an integer"),
            (NONBONDED, "pme_spacing", -0.1, "pme_spacing must be a positive number"),
            (NONBONDED, "time_step", 0, "time_step must be a positive number"),
            ("reference", "terms", "mesh", 'terms is "mesh"'),
        ):
            with self.subTest(name=name, value=value):
                with self.edit_copy() as file:
                    file[path].attrs[name] = value
                self.assert_file_rejected(cause)

    def test_invalid_data(self):
        for path, data, cause in (
            (SPECIES, np.full(ATOM_COUNT, 2**32), "atom 0 has species"),
            (SPECIES, np.full(ATOM_COUNT, 0.5), "must hold integers"),
            (CHARGE, np.zeros(873), "has the shape (873)"),
            (CHARGE, ["a"] * ATOM_COUNT, "must hold numbers"),
            (EXCLUSIONS, [[1, ATOM_COUNT]], "exclusion (1, 874)"),
            (POSITION, np.full((ATOM_COUNT, 3), np.nan), "must be finite"),
            (POSITION, np.zeros((ATOM_COUNT, 3)), "not excluded"),
            (EDGES, np.ones((3, 3)), "lower triangular"),
            (EDGES, [3.0, 0, 3], "box edge b is 0"),
            (EDGES, [[3, 0, 0], [1e30, 3, 0], [0, 0, 3]], "box vector b"),
            (EDGES, [3.0, 3, 3, 90, 90, 90], "must be 3 or 3 x 3"),
            ("reference/force", np.zeros((5, 3)), "5 stored forces for 874 atoms"),
            ("parameters", 0, "/parameters must be a group"),
        ):
            with self.subTest(path=path, cause=cause):
                with self.edit_copy() as file:
                    replace_dataset(file, path, data)
                self.assert_file_rejected(cause)


class Info(FileTest):
    def test_agrees_with_numpy(self):
        with h5py.File(GOLDEN) as file:
            pairs, charge = file[EXCLUSIONS][:], file[CHARGE][:].sum()
        x, box = read_golden_frame()
        d = x[:, None] - x
        r = np.linalg.norm(d - box * np.round(d / box), axis=2) + np.diag(np.full(len(x), np.inf))
        r[pairs[:, 0], pairs[:, 1]] = r[pairs[:, 1], pairs[:, 0]] = np.inf

        info = self.read_info(GOLDEN)
        self.assertEqual((info["atoms"], info["exclusions"], info["frames"]), (ATOM_COUNT, len(pairs), 1))
        self.assertAlmostEqual(info["net_charge"], charge)
        self.assertAlmostEqual(info["density_per_nm3"], ATOM_COUNT / box.prod())
        self.assertAlmostEqual(info["closest_contact"]["distance_nm"], r.min())
        self.assertEqual(r[tuple(info["closest_contact"]["atoms"])], r.min())

        tiled = self.read_info(GOLDEN, "--tile", "2")
        self.assertEqual(tiled["exclusions"], 8 * len(pairs))
        self.assertGreater(tiled["device_bytes"], info["device_bytes"])
        self.assertRegex(self.run_pairbench("info", GOLDEN).stdout, r"Atoms +874\n")

    def test_site_without_interactions_is_no_contact(self):
        positions, _ = read_golden_frame()
        with self.edit_copy() as file:
            type_count = len(file[NONBONDED + "/c6"])
            replace_dataset(file, POSITION, np.vstack([positions, positions[:1]]), "nm")
            replace_dataset(file, CHARGE, np.append(file[CHARGE][:], 0))
            replace_dataset(file, SPECIES, np.append(file[SPECIES][:], type_count))
            for path in (NONBONDED + "/c6", NONBONDED + "/c12"):
                replace_dataset(file, path, np.pad(file[path][:], (0, 1)))
            del file["reference"]
        expected = self.read_info(GOLDEN)["closest_contact"]
        self.assertEqual(self.read_info(self.path)["closest_contact"], expected)


class ForcesFiles(FileTest):
    def test_rows_in_id_order_and_forces_per_angstrom(self):
        order = np.random.default_rng(1).permutation(ATOM_COUNT)
        with h5py.File(GOLDEN) as golden, h5py.File(self.path, "w") as file:
            replace_dataset(file, "reference/force", golden["reference/force"][:][order] / 10, "kJ/mol/A")
            file["reference/id"] = order + 1
            file["reference/energy_vdw"] = golden["reference/energy_vdw"][()]
        self.run_pairbench("verify", GOLDEN, "--forces", self.path)


class OtherReaders(FileTest):
    def test_h5py_and_mdanalysis_open_an_imported_system(self):
        inputs = Path("tests/data/import/openmm-dodecahedron").glob("*.xml")
        self.run_pairbench("import", *inputs, "-o", self.path)

        with h5py.File(self.path) as file:
            self.assertEqual(list(file["h5md"].attrs["version"]), [1, 1])
            self.assertEqual(file["h5md/creator"].attrs["name"], b"pairbench")
            self.assertEqual(list(file["particles/system/box"].attrs["boundary"]), [b"periodic"] * 3)
            self.assertEqual(file[file[EXCLUSIONS].attrs["particles_group"]].name, "/particles/system")
            for name in ("/step", "/time"):
                self.assertEqual(file[EDGES + name], file[POSITION + name])
        with h5py.File("datasets/systems/dodecahedron.h5") as golden:
            positions, box = golden[POSITION + "/value"][0], golden[EDGES + "/value"][0]
        universe = MDAnalysis.Universe.empty(889).load_new(str(self.path), format="H5MD")
        np.testing.assert_allclose(universe.atoms.positions, 10 * positions, atol=1e-5)
        np.testing.assert_allclose(universe.trajectory.ts.triclinic_dimensions, 10 * box, atol=1e-4)

    def test_h5py_opens_a_forces_file(self):
        self.run_pairbench("forces", GOLDEN, "--device", "reference", "-o", self.path)
        with h5py.File(self.path) as file, h5py.File(GOLDEN) as golden:
            self.assertIn("pairbench", file["reference"].attrs["source"])
            for name, expected in golden["reference"].items():
                np.testing.assert_allclose(file["reference"][name][()], expected[()], rtol=1e-8, atol=1e-5)
