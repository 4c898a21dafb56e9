#!/usr/bin/env python3
"""Writes the systems that compare_gromacs.py times: NAME.gro and NAME.top for GROMACS, NAME.h5 for pairbench.

DHFR and ApoA1 are the structures that OpenMM installs with its own benchmark, with the same force fields.
Water is pairbench's built-in SPC/E box. Needs: conda install -c conda-forge openmm h5py
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import h5py
import numpy as np
import openmm
from gromacs_files import write_coordinates, write_topology
from openmm import app

FORCE_FIELDS = {
    "water": ["spce.xml"],
    "dhfr": ["amber99sb.xml", "tip3p.xml"],
    "apoa1": ["amber14/protein.ff14SB.xml", "amber14/lipid17.xml", "amber14/tip3p.xml"],
}
PDB_FILES = {"dhfr": "5dfr_solv-cube_equil.pdb", "apoa1": "apoa1.pdb"}
WATER_FILE = Path(__file__).resolve().parents[1] / "datasets/systems/water.h5"


def load_water() -> app.Modeller:
    with h5py.File(WATER_FILE) as file:
        molecules = file["particles/system/position/value"][0].reshape(-1, 3, 3)
        edges = file["particles/system/box/edges/value"][0]
    molecules -= edges * np.round((molecules - molecules[:, :1]) / edges)  # tiling needs whole molecules
    topology = app.Topology()
    topology.setUnitCellDimensions(edges.tolist())
    chain = topology.addChain()
    for _ in molecules:
        residue = topology.addResidue("HOH", chain)
        oxygen = topology.addAtom("O", app.element.oxygen, residue)
        for name in ("H1", "H2"):
            topology.addBond(oxygen, topology.addAtom(name, app.element.hydrogen, residue))
    return app.Modeller(topology, molecules.reshape(-1, 3) * openmm.unit.nanometer)


def load_structure(name: str, pdb_directory: Path) -> app.Modeller:
    if name == "water":
        return load_water()
    path = pdb_directory / PDB_FILES[name]
    if not path.is_file():
        raise RuntimeError(f"{path} is missing: install OpenMM from conda-forge, or set --pdb-directory")
    pdb = app.PDBFile(str(path))
    return app.Modeller(pdb.topology, pdb.positions)


def import_system(pairbench: str, system: openmm.System, structure: app.Modeller, output: Path) -> None:
    context = openmm.Context(system, openmm.VerletIntegrator(0.001), openmm.Platform.getPlatform("Reference"))
    context.setPositions(structure.positions)
    with tempfile.TemporaryDirectory() as directory:
        for name, content in (("system.xml", system), ("state.xml", context.getState(positions=True))):
            Path(directory, name).write_text(openmm.XmlSerializer.serialize(content))
        subprocess.run([pairbench, "import", directory, "--ewald-rtol", "1e-5", "-o", output], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("directory", type=Path, help="receives the files")
    parser.add_argument("--systems", nargs="+", choices=FORCE_FIELDS, default=list(FORCE_FIELDS))
    parser.add_argument("--pairbench", default="pairbench", help="the program (default: on the PATH)")
    parser.add_argument(
        "--pdb-directory",
        type=Path,
        default=Path(sys.prefix, "share/openmm/examples/benchmarks"),
        help="OpenMM's examples/benchmarks (default: %(default)s)",
    )
    arguments = parser.parse_args()
    arguments.directory.mkdir(parents=True, exist_ok=True)
    for name in arguments.systems:
        structure = load_structure(name, arguments.pdb_directory)
        system = app.ForceField(*FORCE_FIELDS[name]).createSystem(
            structure.topology, nonbondedMethod=app.PME, nonbondedCutoff=1.0, constraints=app.HBonds
        )
        stem = arguments.directory / name
        write_coordinates(stem.with_suffix(".gro"), structure)
        write_topology(stem.with_suffix(".top"), structure.topology, system)
        if name != "water":
            import_system(arguments.pairbench, system, structure, stem.with_suffix(".h5"))


if __name__ == "__main__":
    try:
        main()
    except (OSError, RuntimeError, subprocess.CalledProcessError) as error:
        sys.exit(f"prepare_systems.py: {error}")
