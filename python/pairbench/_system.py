"""Systems: from a file, or from arrays."""

from __future__ import annotations

import functools
import math
import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pairbench import _arguments, _core
from pairbench._errors import InputError

if TYPE_CHECKING:
    from typing import Unpack

# The layout of pairbench_one_four_pair.
_ONE_FOUR_RECORD = np.dtype([("atoms", np.int32, 2), ("parameters", np.float64, 3)])


class SystemOptions(TypedDict, total=False):
    """Each is the command-line option of that name. None keeps the system's own setting."""

    coulomb: str | None
    vdw: str | None
    cutoff: float | None
    vdw_cutoff: float | None
    vdw_switch: float | None
    ewald_rtol: float | None
    pme_grid: int | Sequence[int] | None
    pme_spacing: float | None
    pme_order: int | None
    tile: int | Sequence[int] | None


def _convert_option(name: str, value: object) -> object:
    if name in ("coulomb", "vdw"):
        return _arguments.require_text(name, value)
    if name in ("pme_grid", "tile"):
        return _arguments.convert_integers(
            name, [value] * 3 if np.isscalar(value) else value, (3,), 1
        ).tolist()
    if name == "pme_order":
        return int(_arguments.convert_integers(name, value, (), 1))
    if name == "vdw_switch":
        return float(_arguments.convert_reals(name, value, (), "length"))
    return _arguments.convert_positive(name, value, "number" if name == "ewald_rtol" else "length")


def convert_options(options: Mapping[str, object]) -> dict[str, object]:
    for name in options:
        if name not in SystemOptions.__annotations__:
            raise TypeError(f"{name} is not an option: they are {', '.join(SystemOptions.__annotations__)}")
    return {name: _convert_option(name, value) for name, value in options.items() if value is not None}


class Frame(NamedTuple):
    positions: NDArray[np.float32]
    box: NDArray[np.float64]


class System:
    """The atoms, physics and frames of a periodic system. It is immutable, and its arrays are read-only.

    Create one with load_system(), build_system() or from_openmm().
    """

    def __init__(self, handle: _core.System) -> None:
        if not isinstance(handle, _core.System):
            raise TypeError("create a System with load_system(), build_system() or from_openmm()")
        self._handle = handle
        self.name, self.frame_count, self.physics, self.import_summary = handle.get_info()
        arrays = handle.get_topology()
        type_count = math.isqrt(arrays["c6"].size)
        one_four_records = arrays["one_four_pairs"].view(_ONE_FOUR_RECORD)
        self.atom_count: int = arrays["charges"].size
        self.charges: NDArray[np.float64] = arrays["charges"]
        self.species: NDArray[np.int32] = arrays["species"]
        self.c6: NDArray[np.float64] = arrays["c6"].reshape(type_count, type_count)
        self.c12: NDArray[np.float64] = arrays["c12"].reshape(type_count, type_count)
        self.exclusions: NDArray[np.int32] = arrays["exclusions"].reshape(-1, 2)
        self.one_four_pairs: NDArray[np.int32] = one_four_records["atoms"]
        self.one_four_parameters: NDArray[np.float64] = one_four_records["parameters"]

    def __repr__(self) -> str:
        return f"<pairbench.System {self.name!r}: {self.atom_count} atoms, {self.physics}>"

    @property
    def positions(self) -> NDArray[np.float32]:
        """The N x 3 positions of frame 0."""
        return self._first_frame.positions

    @property
    def box(self) -> NDArray[np.float64]:
        """The box vectors of frame 0, as rows."""
        return self._first_frame.box

    @functools.cached_property
    def _first_frame(self) -> Frame:
        frame = self.get_frame(0)
        frame.positions.flags.writeable = frame.box.flags.writeable = False
        return frame

    def get_frame(self, index: int) -> Frame:
        """Returns a writable copy of a frame."""
        index = int(_arguments.convert_integers("index", index, (), end=self.frame_count))
        frame = Frame(np.empty((self.atom_count, 3), np.float32), np.empty((3, 3)))
        self._handle.read_frame(index, frame.positions, frame.box)
        return frame

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a system file with frame 0. An existing file is replaced only if it is a system file."""
        self._handle.save(_arguments.convert_path("path", path))


def get_handle(system: object) -> _core.System:
    if not isinstance(system, System):
        raise TypeError(
            f"system must be a pairbench.System, not {type(system).__module__}.{type(system).__name__}: "
            "see load_system(), build_system() and from_openmm()"
        )
    return system._handle


def load_system(path: str | os.PathLike[str], **options: Unpack[SystemOptions]) -> System:
    """Reads a system file, or the built-in system "water", "peptide" or "argon"."""
    name = _arguments.convert_path("path", path)
    if isinstance(path, os.PathLike) and os.sep.encode() not in name:
        name = os.path.join(b".", name)  # Path("water") is a file
    return System(_core.load_system(name, convert_options(options)))


def build_system(
    *,
    positions: Any,
    box: ArrayLike,
    charges: ArrayLike,
    species: ArrayLike,
    c6: ArrayLike,
    c12: ArrayLike,
    exclusions: ArrayLike = (),
    one_four_pairs: ArrayLike = (),
    one_four_parameters: ArrayLike = (),
    ewald_beta: float | None = None,
    vdw_ewald_beta: float | None = None,
    epsilon_r: float | None = None,
    epsilon_rf: float | None = None,
    potential_shift: bool = True,
    **options: Unpack[SystemOptions],
) -> System:
    """Builds a system from arrays. The default physics is PME and plain Lennard-Jones, with 1 nm cut-offs.

    Args:
        positions: N x 3.
        box: the three box vectors as rows, or the three edges of a rectangular box.
        charges: N.
        species: N indices into c6 and c12.
        c6, c12: symmetric tables of the potential c12 / r^12 - c6 / r^6.
        exclusions: E x 2 atom indices. 1-4 pairs must be listed too.
        one_four_pairs: P x 2 atom indices.
        one_four_parameters: P x 3: the charge product, c6 and c12, with the force field's scale factors.
        ewald_beta, vdw_ewald_beta: 1/nm. By default they follow from the cut-off and a tolerance.
        epsilon_r, epsilon_rf: by default 1 and infinity.
    """
    charge_array = _arguments.convert_reals("charges", charges, (None,), "charge")
    atom_count = len(charge_array)
    c6_table = _arguments.convert_reals("c6", c6, (None, None))
    type_count = len(c6_table)
    if c6_table.shape[1] != type_count:
        raise InputError(f"c6 has the shape {c6_table.shape}, but must be square")
    pair_atoms = _arguments.convert_integers("one_four_pairs", one_four_pairs, (None, 2), end=atom_count)
    records = np.empty(len(pair_atoms), _ONE_FOUR_RECORD)
    records["atoms"] = pair_atoms
    records["parameters"] = _arguments.convert_reals(
        "one_four_parameters", one_four_parameters, (len(records), 3)
    )

    values = convert_options(options)
    values["no_potential_shift"] = int(not _arguments.require_bool("potential_shift", potential_shift))
    for name, value in (
        ("ewald_beta", ewald_beta),
        ("vdw_ewald_beta", vdw_ewald_beta),
        ("epsilon_r", epsilon_r),
        (
            "epsilon_rf",
            None if epsilon_rf in (0, math.inf) else epsilon_rf,
        ),  # system files have 0 for infinity
    ):
        if value is not None:
            values[name] = _arguments.convert_positive(name, value)
    return System(
        _core.build_system(
            _arguments.convert_vectors("positions", positions, "length"),
            _arguments.convert_box(box),
            charge_array,
            _arguments.convert_integers("species", species, (atom_count,), end=type_count),
            c6_table,
            _arguments.convert_reals("c12", c12, c6_table.shape),
            _arguments.convert_integers("exclusions", exclusions, (None, 2), end=atom_count),
            records.view(np.uint8),
            values,
        )
    )
