"""Passes OpenMM's objects to the importer, as the XML that OpenMM serialises them to."""

from __future__ import annotations

import itertools
import sys
from typing import TYPE_CHECKING, Any

from pairbench import _arguments, _core
from pairbench._system import System, SystemOptions, convert_options

if TYPE_CHECKING:
    from typing import Unpack


def _format_state(positions: Any, atom_count: int) -> str:
    """Returns a State with no box, for which the importer takes the System's default box."""
    rows = _arguments.convert_reals("positions", positions, (atom_count, 3), "length").tolist()
    items = "".join(f'<Position x="{x!r}" y="{y!r}" z="{z!r}"/>\n' for x, y, z in rows)
    return f'<?xml version="1.0" ?>\n<State type="State">\n<Positions>\n{items}</Positions>\n</State>\n'


def _get_dispersion_grid(openmm: Any, context: Any, force: Any) -> list[int]:
    try:
        return list(force.getLJPMEParametersInContext(context)[1:])
    except openmm.OpenMMException:
        if context.getPlatform().getName() != "CPU":
            raise
    # OpenMM 8.6's CPU platform cannot report this grid. It rounds the Reference platform's sizes up to
    # products of the primes up to 11, which are the divisors of a high power of 2310.
    platform = openmm.Platform.getPlatformByName("Reference")
    reference_context = openmm.Context(context.getSystem(), openmm.VerletIntegrator(0.001), platform)
    return [
        next(size for size in itertools.count(min_size) if pow(2310, 32, size) == 0)
        for min_size in force.getLJPMEParametersInContext(reference_context)[1:]
    ]


def _get_context_grids(openmm: Any, context: Any) -> dict[str, object]:
    grids: dict[str, object] = {}
    for force in context.getSystem().getForces():
        if not isinstance(force, openmm.NonbondedForce):
            continue
        if force.getNonbondedMethod() in (force.PME, force.LJPME):
            context.getState(getForces=True)  # the CPU platform chooses its grids at the first evaluation
            grids["coulomb_grid"] = tuple(force.getPMEParametersInContext(context)[1:])
        if force.getNonbondedMethod() == force.LJPME:
            grids["dispersion_grid"] = _get_dispersion_grid(openmm, context, force)
    return grids


def from_openmm(source: Any, positions: Any = None, **options: Unpack[SystemOptions]) -> System:
    """Converts the nonbonded forces of an OpenMM System, as `pairbench import` does.

    Args:
        source: a System, or a Context, which also gives the positions, box, parameters and its own PME grids.
        positions: a State, which also gives the box and parameters, or N x 3 positions in the default box.

    The result's `import_summary` lists what was assumed and omitted.
    """
    values = convert_options(options)
    openmm: Any = sys.modules.get("openmm")
    if openmm is None or not isinstance(source, openmm.System | openmm.Context):
        raise TypeError(f"source must be an OpenMM System or Context, not {type(source).__name__}")
    if isinstance(source, openmm.Context):
        if positions is not None:
            raise TypeError("positions cannot be given with a Context, which has its own")
        values |= _get_context_grids(openmm, source)
        source, positions = source.getSystem(), source.getState(getPositions=True, getParameters=True)
    if positions is None:
        raise TypeError("positions is required with a System: pass a State or an N x 3 array")
    if isinstance(positions, openmm.State):
        state_xml = openmm.XmlSerializer.serialize(positions)
    else:
        state_xml = _format_state(positions, source.getNumParticles())
    return System(_core.import_openmm(openmm.XmlSerializer.serialize(source), state_xml, values))
