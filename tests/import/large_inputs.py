"""Writes a lattice of SPC/E water as GROMACS, AMBER and OpenMM input, to time `pairbench import`.

Usage: large_inputs.py ATOMS DIRECTORY. The files go to its subdirectories top, prmtop and xml.
"""

import sys
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

SPACING = 0.31  # nm between molecules
SITES = (("OW", -0.8476, 0.0, 0.0), ("HW1", 0.4238, 0.1, 0.0), ("HW2", 0.4238, -0.033, 0.094))
LAMMPS_SCRIPT = """units real
atom_style full
pair_style lj/cut/coul/long 10
kspace_style pppm 1e-4
read_data water.data
pair_coeff 1 1 0.1554 3.16557
pair_coeff 2 2 0 0
"""
TOP = """[ defaults ]\n1 2\n[ atomtypes ]\nO 16 0 A 0.316557 0.650194\nH 1 0 A 0 0
[ moleculetype ]\nSOL 2\n[ atoms ]\n1 O 1 SOL OW 1 -0.8476\n2 H 1 SOL HW1 1 0.4238\n3 H 1 SOL HW2 1 0.4238
[ settles ]\n1 1 0.1 0.1633\n[ exclusions ]\n1 2 3\n2 3\n[ system ]\nWater\n[ molecules ]\nSOL {}\n"""


class Lattice:
    def __init__(self, atom_count: int) -> None:
        self.molecule_count = -(-atom_count // 3)
        self.atom_count = 3 * self.molecule_count
        self.molecules_per_edge = int(self.molecule_count ** (1 / 3)) + 1
        self.edge = self.molecules_per_edge * SPACING

    def generate_positions(self) -> Iterator[tuple[float, float, float]]:
        for molecule in range(self.molecule_count):
            x, y, z = (
                molecule // self.molecules_per_edge**axis % self.molecules_per_edge * SPACING
                for axis in range(3)
            )
            for _, _, dx, dy in SITES:
                yield x + dx, y + dy, z

    def generate_pairs(self) -> Iterator[tuple[int, int]]:
        for first in range(0, self.atom_count, 3):
            yield from ((first, first + 1), (first, first + 2), (first + 1, first + 2))


def write_file(path: Path, text: Iterable[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as file:
        file.writelines(text)


def format_rows(fields: Iterable[str], count: int) -> Iterator[str]:
    remaining = iter(fields)
    while row := "".join(islice(remaining, count)):
        yield row + "\n"


def format_gro(water: Lattice) -> Iterator[str]:
    yield f"Water\n{water.atom_count}\n"
    for i, (x, y, z) in enumerate(water.generate_positions()):
        yield f"{(i // 3 + 1) % 100000:5}SOL  {SITES[i % 3][0]:>5}{(i + 1) % 100000:5}"
        yield f"{x:8.3f}{y:8.3f}{z:8.3f}\n"
    yield f"{water.edge:10.5f}" * 3 + "\n"


def format_prmtop(water: Lattice) -> Iterator[str]:
    def format_section(flag: str, values: Iterable[float], is_real: bool = False) -> Iterator[str]:
        yield f"%FLAG {flag}\n%FORMAT({'5E16.8' if is_real else '10I8'})\n"
        yield from format_rows(
            (format(value, "16.8E" if is_real else "8") for value in values), 5 if is_real else 10
        )

    molecule_count = water.molecule_count
    yield "%VERSION\n"
    yield from format_section("POINTERS", [water.atom_count, 2] + [0] * 8 + [4 * molecule_count] + [0] * 20)
    yield from format_section("CHARGE", [site[1] * 18.2223 for site in SITES] * molecule_count, is_real=True)
    yield from format_section("ATOM_TYPE_INDEX", [1, 2, 2] * molecule_count)
    yield from format_section("NUMBER_EXCLUDED_ATOMS", [2, 1, 1] * molecule_count)
    yield from format_section("NONBONDED_PARM_INDEX", [1, 2, 2, 3])
    yield from format_section("LENNARD_JONES_ACOEF", [629362.166, 0, 0], is_real=True)
    yield from format_section("LENNARD_JONES_BCOEF", [625.267765, 0, 0], is_real=True)
    partners = (j for i in range(0, water.atom_count, 3) for j in (i + 2, i + 3, i + 3, 0))
    yield from format_section("EXCLUDED_ATOMS_LIST", partners)
    # LEaP's other sections, which the reader skips, have about this size.
    yield "%FLAG OTHERS\n%FORMAT(10I8)\n"
    yield from ["       0" * 10 + "\n"] * (water.atom_count * 3 // 2)


def format_rst7(water: Lattice) -> Iterator[str]:
    yield f"Water\n{water.atom_count}\n"
    yield from format_rows(
        (f"{10 * value:12.7f}" for position in water.generate_positions() for value in position), 6
    )
    yield f"{10 * water.edge:12.7f}" * 3 + f"{90:12.7f}" * 3 + "\n"


def format_system_xml(water: Lattice) -> Iterator[str]:
    yield '<System type="System">\n<Particles>\n'
    yield from ['\t\t<Particle mass="1.007947"/>\n'] * water.atom_count
    yield "</Particles>\n<Constraints>\n"
    yield from (f'\t\t<Constraint d=".1" p1="{i}" p2="{j}"/>\n' for i, j in water.generate_pairs())
    yield "</Constraints>\n<Forces>\n"
    yield '<Force type="NonbondedForce" method="4" cutoff="1" ewaldTolerance=".0005">\n'
    yield "<Particles>\n"
    for i in range(water.atom_count):
        yield f'\t\t\t\t<Particle eps="{0 if i % 3 else 0.650194}" q="{SITES[i % 3][1]}" sig=".316557"/>\n'
    yield "</Particles>\n<Exceptions>\n"
    yield from (
        f'\t\t\t\t<Exception eps="0" p1="{i}" p2="{j}" q="0" sig="1"/>\n' for i, j in water.generate_pairs()
    )
    yield "</Exceptions>\n</Force>\n</Forces>\n</System>\n"


def format_state_xml(water: Lattice) -> Iterator[str]:
    edge = water.edge
    yield f'<State type="State">\n<PeriodicBoxVectors>\n<A x="{edge}" y="0" z="0"/>\n'
    yield f'<B x="0" y="{edge}" z="0"/>\n<C x="0" y="0" z="{edge}"/>\n</PeriodicBoxVectors>\n<Positions>\n'
    yield from (
        f'\t\t<Position x="{x:.16f}" y="{y:.16f}" z="{z:.16f}"/>\n' for x, y, z in water.generate_positions()
    )
    yield "</Positions>\n</State>\n"


def format_lammps_data(water: Lattice) -> Iterator[str]:
    yield f"Water\n\n{water.atom_count} atoms\n{2 * water.molecule_count} bonds\n2 atom types\n1 bond types\n"
    yield from (f"0 {10 * water.edge} {axis}lo {axis}hi\n" for axis in "xyz")
    yield "\nMasses\n\n1 15.999\n2 1.008\n\nAtoms # full\n\n"
    for i, (x, y, z) in enumerate(water.generate_positions()):
        atom_type = 2 if i % 3 else 1
        yield f"{i + 1} {i // 3 + 1} {atom_type} {SITES[i % 3][1]} {10 * x:.6f} {10 * y:.6f} {10 * z:.6f}\n"
    yield "\nBonds\n\n"
    for bond in range(2 * water.molecule_count):
        oxygen = 3 * (bond // 2) + 1
        yield f"{bond + 1} 1 {oxygen} {oxygen + 1 + bond % 2}\n"


def main() -> None:
    water = Lattice(int(sys.argv[1]))
    output_directory = Path(sys.argv[2])
    write_file(output_directory / "top/topol.top", [TOP.format(water.molecule_count)])
    write_file(output_directory / "top/conf.gro", format_gro(water))
    write_file(output_directory / "prmtop/water.prmtop", format_prmtop(water))
    write_file(output_directory / "prmtop/water.rst7", format_rst7(water))
    write_file(output_directory / "xml/system.xml", format_system_xml(water))
    write_file(output_directory / "xml/state.xml", format_state_xml(water))
    write_file(output_directory / "lammps/in.water", [LAMMPS_SCRIPT])
    write_file(output_directory / "lammps/water.data", format_lammps_data(water))


if __name__ == "__main__":
    main()
