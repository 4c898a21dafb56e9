"""Compares another code's forces with the double-precision reference."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pairbench import _arguments, _core
from pairbench._engine import Result
from pairbench._errors import InputError
from pairbench._system import System, get_handle


class Check(NamedTuple):
    """The comparison of one quantity, at its worst atom or element."""

    name: str
    passed: bool
    error: float
    tolerance: float
    detail: str


class AtomError(NamedTuple):
    atom: int
    passed: bool
    force: tuple[float, float, float]
    expected: tuple[float, float, float]
    error: float
    tolerance: float
    diagnosis: str


@dataclass(frozen=True)
class Verdict:
    """It is true if it passed. `checks` has only the quantities that were given."""

    passed: bool
    reason: str
    relative_rms_error: float
    checks: dict[str, Check]
    worst_atoms: list[AtomError]

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        def format_vector(vector: tuple[float, float, float]) -> str:
            return "({:.7g}, {:.7g}, {:.7g})".format(*vector)

        lines = ["passed" if self.passed else f"failed: {self.reason}"]
        lines.append(f"relative RMS force error: {self.relative_rms_error:.2g}")
        for check in self.checks.values():
            lines.append(f"{check.name} {'passed' if check.passed else 'failed'}: {check.detail}")
        for atom in self.worst_atoms:
            if not atom.passed:
                lines.append(
                    f"atom {atom.atom}: {format_vector(atom.force)}, expected {format_vector(atom.expected)} "
                    f"within {atom.tolerance:.2g}{'; ' if atom.diagnosis else ''}{atom.diagnosis}"
                )
        return "\n".join(lines)


def _convert_energy(name: str, value: Any, shape: tuple[int, ...]) -> NDArray[np.float64] | None:
    return None if value is None else _arguments.convert_reals(name, value, shape, "energy")


def verify_forces(
    system: System,
    forces: Any,
    *,
    positions: Any = None,
    box: ArrayLike | None = None,
    terms: str = "short-range",
    energy_coulomb: float | None = None,
    energy_vdw: float | None = None,
    virial: ArrayLike | None = None,
    tolerance: float = 1.0,
    accuracy: float | None = None,
) -> Verdict:
    """Compares forces with the reference, atom by atom. It opens no device.

    Args:
        forces: N x 3, or a Result, whose energies and virial are then checked too.
        positions, box: by default those of the system's frame 0.
        terms: those that `forces` is the sum of.
        energy_coulomb, energy_vdw, virial: each is checked if it is given.
        tolerance: multiplies the rounding tolerances, which follow from the system.
        accuracy: for another mesh method or grid, the limit on the relative RMS error against the Ewald sum.
    """
    handle = get_handle(system)
    if isinstance(forces, Result):
        if energy_coulomb is not None or energy_vdw is not None or virial is not None:
            raise InputError("forces is a Result, so energy_coulomb, energy_vdw and virial cannot be given")
        forces, energy_coulomb, energy_vdw, virial = forces
    passed, reason, relative_rms_error, checks, atoms = _core.verify_forces(
        handle,
        _arguments.require_text("terms", terms),
        _arguments.convert_vectors(
            "positions", system.positions if positions is None else positions, "length"
        ),
        _arguments.convert_vectors("forces", forces, "force"),
        None if box is None else _arguments.convert_box(box),
        _convert_energy("energy_coulomb", energy_coulomb, ()),
        _convert_energy("energy_vdw", energy_vdw, ()),
        _convert_energy("virial", virial, (3, 3)),
        _arguments.convert_positive("tolerance", tolerance),
        0 if accuracy is None else _arguments.convert_positive("accuracy", accuracy),
    )
    return Verdict(
        passed,
        reason,
        relative_rms_error,
        {fields[0]: Check(*fields) for fields in checks},
        [AtomError(*fields) for fields in atoms],
    )


def assert_forces_close(
    system: System,
    forces: Any,
    *,
    positions: Any = None,
    box: ArrayLike | None = None,
    terms: str = "short-range",
    energy_coulomb: float | None = None,
    energy_vdw: float | None = None,
    virial: ArrayLike | None = None,
    tolerance: float = 1.0,
    accuracy: float | None = None,
) -> None:
    """Raises AssertionError, with the reason and the worst atoms, unless verify_forces() passes."""
    __tracebackhide__ = True  # pytest then reports the caller's line
    verdict = verify_forces(
        system,
        forces,
        positions=positions,
        box=box,
        terms=terms,
        energy_coulomb=energy_coulomb,
        energy_vdw=energy_vdw,
        virial=virial,
        tolerance=tolerance,
        accuracy=accuracy,
    )
    if not verdict.passed:
        raise AssertionError(f"verification of {system.name} with terms={terms!r} {verdict}")
