"""Nonbonded forces of molecular dynamics on CUDA and OpenCL, and their verification.

Units are nm, e and kJ/mol.
"""

from pairbench import _core
from pairbench._engine import DeviceInfo, Engine, Result, compute_forces, list_devices
from pairbench._errors import DeviceError, InputError
from pairbench._openmm import from_openmm
from pairbench._system import Frame, System, SystemOptions, build_system, load_system
from pairbench._verification import AtomError, Check, Verdict, assert_forces_close, verify_forces

__version__: str = _core.get_version()

__all__ = [
    "AtomError",
    "Check",
    "DeviceError",
    "DeviceInfo",
    "Engine",
    "Frame",
    "InputError",
    "Result",
    "System",
    "SystemOptions",
    "Verdict",
    "assert_forces_close",
    "build_system",
    "compute_forces",
    "from_openmm",
    "list_devices",
    "load_system",
    "verify_forces",
]
