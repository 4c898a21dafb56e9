"""Writes an OpenMM system with an AMBER force field and a rectangular box as GROMACS input."""

from collections import defaultdict
from collections.abc import Iterator
from math import degrees
from pathlib import Path
from typing import Any

import openmm
from openmm import app

Rows = list[list[object]]


def strip_units(value: Any) -> Any:
    """Converts a quantity to nm, kJ/mol, e and radians, which GROMACS also uses."""
    return value.value_in_unit_system(openmm.unit.md_unit_system) if openmm.unit.is_quantity(value) else value


def read_terms(owner: Any, getter: str, count: int) -> Iterator[list[Any]]:
    return ([strip_units(value) for value in getattr(owner, getter)(index)] for index in range(count))


def write_coordinates(path: Path, structure: app.Modeller) -> None:
    lines = [path.stem, str(structure.topology.getNumAtoms())]
    for atom, (x, y, z) in zip(structure.topology.atoms(), strip_units(structure.positions), strict=True):
        residue = f"{(atom.residue.index + 1) % 100000:5}{atom.residue.name:<5}"
        lines.append(f"{residue}{atom.name:>5}{(atom.index + 1) % 100000:5}{x:8.3f}{y:8.3f}{z:8.3f}")
    lines.append(" ".join(f"{edge:.5f}" for edge in strip_units(structure.topology.getUnitCellDimensions())))
    path.write_text("\n".join(lines) + "\n")


def add_nonbonded_terms(sections: dict[str, Rows], topology: app.Topology, system: openmm.System) -> None:
    (force,) = (force for force in system.getForces() if isinstance(force, openmm.NonbondedForce))
    type_names: dict[tuple[float, float], str] = {}
    particles = read_terms(force, "getParticleParameters", force.getNumParticles())
    for atom, (charge, sigma, epsilon) in zip(topology.atoms(), particles, strict=True):
        type_name = type_names.setdefault((sigma if epsilon else 0, epsilon), f"T{len(type_names)}")
        mass = strip_units(system.getParticleMass(atom.index))
        residue = [atom.residue.index + 1, atom.residue.name]
        sections["atoms"].append([atom.index + 1, type_name, *residue, atom.name, 1, charge, mass])
    sections["atomtypes"] = [[name, 0, 0, "A", *parameters] for parameters, name in type_names.items()]
    for i, j, charges, sigma, epsilon in read_terms(
        force, "getExceptionParameters", force.getNumExceptions()
    ):
        sections["exclusions"].append([i + 1, j + 1])
        if charges or epsilon:
            sections["pairs"].append([i + 1, j + 1, 2, 1, charges, 1, sigma, epsilon])


def add_bonded_terms(sections: dict[str, Rows], force: openmm.Force) -> None:
    if isinstance(force, openmm.HarmonicBondForce):
        for i, j, length, constant in read_terms(force, "getBondParameters", force.getNumBonds()):
            sections["bonds"].append([i + 1, j + 1, 1, length, constant])
    elif isinstance(force, openmm.HarmonicAngleForce):
        for *atoms, angle, constant in read_terms(force, "getAngleParameters", force.getNumAngles()):
            sections["angles"].append([*(i + 1 for i in atoms), 1, degrees(angle), constant])
    elif isinstance(force, openmm.PeriodicTorsionForce):
        for *atoms, order, phase, constant in read_terms(
            force, "getTorsionParameters", force.getNumTorsions()
        ):
            sections["dihedrals"].append([*(i + 1 for i in atoms), 9, degrees(phase), constant, order])
    elif not isinstance(force, openmm.NonbondedForce | openmm.CMMotionRemover):
        raise RuntimeError(f"cannot write a {type(force).__name__} for GROMACS")


def add_constraints(sections: dict[str, Rows], topology: app.Topology, system: openmm.System) -> None:
    lengths = {
        (min(i, j), max(i, j)): length
        for i, j, length in read_terms(system, "getConstraintParameters", system.getNumConstraints())
    }
    for residue in topology.residues():
        if residue.name == "HOH":
            oxygen, first, second = (atom.index for atom in residue.atoms())
            del lengths[oxygen, second]
            sections["settles"].append(
                [oxygen + 1, 1, lengths.pop((oxygen, first)), lengths.pop((first, second))]
            )
    sections["constraints"] = [[i + 1, j + 1, 1, length] for (i, j), length in lengths.items()]


def write_topology(path: Path, topology: app.Topology, system: openmm.System) -> None:
    """The whole system is one molecule, named cell."""
    sections: dict[str, Rows] = defaultdict(list)
    sections.update(defaults=[[1, 2, "no", 1, 1]], atomtypes=[], moleculetype=[["cell", 0]], atoms=[])
    add_nonbonded_terms(sections, topology, system)
    for force in system.getForces():
        add_bonded_terms(sections, force)
    add_constraints(sections, topology, system)
    sections["exclusions"] = sections.pop("exclusions")  # grompp accepts them only after the interactions
    sections.update(system=[[path.stem]], molecules=[["cell", 1]])
    with path.open("w") as file:
        for name, rows in sections.items():
            print(f"[ {name} ]", *(" ".join(map(str, row)) for row in rows), sep="\n", file=file)
