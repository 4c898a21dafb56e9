"""The extension module. It relies on the package's other modules to validate all but N x 3 arguments."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_Doubles = NDArray[np.float64]
_Energies = tuple[float, float, tuple[float, ...]]

class System:
    def get_info(self) -> tuple[str, int, str, str]: ...
    def get_topology(self) -> dict[str, NDArray[Any]]: ...
    def read_frame(self, index: int, positions: NDArray[np.float32], box: _Doubles, /) -> None: ...
    def save(self, path: bytes, /) -> None: ...

class Device:
    @property
    def id(self) -> str: ...

class Engine:
    def compute(
        self,
        positions: object,
        forces: object,
        box: _Doubles | None,
        accumulate: bool,
        energies: bool,
        stream: int,
        /,
    ) -> _Energies | None: ...

def get_version() -> str: ...
def load_system(name: bytes, options: dict[str, object], /) -> System: ...
def build_system(
    positions: object,
    box: _Doubles,
    charges: _Doubles,
    species: NDArray[np.int32],
    c6: _Doubles,
    c12: _Doubles,
    exclusions: NDArray[np.int32],
    one_four_pairs: NDArray[np.uint8],
    values: dict[str, object],
    /,
) -> System: ...
def import_openmm(system_xml: str, state_xml: str, values: dict[str, object], /) -> System: ...
def list_devices() -> list[tuple[str, str]]: ...
def open_device(name: str, /) -> Device: ...
def create_engine(device: Device, system: System, terms: str, deterministic: bool, /) -> Engine: ...
def compute_reference(
    system: System, terms: str, positions: object, forces: object, box: _Doubles | None, /
) -> _Energies: ...
def verify_forces(
    system: System,
    terms: str,
    positions: object,
    forces: object,
    box: _Doubles | None,
    energy_coulomb: _Doubles | None,
    energy_vdw: _Doubles | None,
    virial: _Doubles | None,
    tolerance: float,
    accuracy: float,
    /,
) -> tuple[bool, str, float, list[Any], list[Any]]: ...
