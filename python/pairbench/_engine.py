"""Forces on a device, or from the reference."""

import atexit
import functools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pairbench import _arguments, _core
from pairbench._dlpack import HostAdapter, select_adapter
from pairbench._errors import InputError
from pairbench._system import System, get_handle


class DeviceInfo(NamedTuple):
    id: str
    name: str


class Result(NamedTuple):
    """Sums over the selected terms. The energies and the 3 x 3 virial are None unless they were computed."""

    forces: Any
    energy_coulomb: float | None = None
    energy_vdw: float | None = None
    virial: NDArray[np.float64] | None = None


def list_devices() -> list[DeviceInfo]:
    return [DeviceInfo(*fields) for fields in _core.list_devices()]


# Devices stay open, with their compiled kernels, and close before the drivers unload.
_open_device = functools.cache(_core.open_device)
atexit.register(_open_device.cache_clear)


def _make_result(forces: Any, energies: tuple[float, float, tuple[float, ...]]) -> Result:
    coulomb, vdw, virial = energies
    return Result(forces, coulomb, vdw, np.array(virial).reshape(3, 3))


def _export(name: str, adapter: HostAdapter, array: Any) -> tuple[object, int | None]:
    try:
        return adapter.export(array, name == "forces")
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        raise InputError(f"{name} cannot be passed through DLPack: {error}") from error


def _require_numpy_output(forces: object) -> object:
    if not isinstance(forces, np.ndarray):
        raise TypeError(f"forces must be a NumPy or DLPack array, not {type(forces).__name__}")
    if forces.dtype not in (np.float32, np.float64):
        raise TypeError(f"forces must have the dtype float32 or float64, not {forces.dtype}")
    if not forces.flags.aligned:
        raise InputError("forces is not aligned to its elements")
    return forces


class Engine:
    """Computes the forces of one system on one device, and keeps its pair lists between calls.

    Args:
        device: "auto", "cuda", "opencl", "cuda:N" or "opencl:N", or a torch.device.
        terms: "short-range", "reciprocal", "one-four", several of them joined by "+", or "all".
        deterministic: whether the same sequence of calls gives the same forces, bit for bit.
    """

    def __init__(
        self, system: System, *, device: Any = "auto", terms: str = "short-range", deterministic: bool = False
    ) -> None:
        handle = get_handle(system)
        _arguments.require_text("terms", terms)
        deterministic = _arguments.require_bool("deterministic", deterministic)
        if type(device).__module__ == "torch":
            device = str(device)
        opened_device = _open_device(_arguments.require_text("device", device))
        self._engine = _core.create_engine(opened_device, handle, terms, deterministic)
        self.system = system
        self.device = opened_device.id
        self.terms = terms

    def __repr__(self) -> str:
        return f"<pairbench.Engine for {self.system.name!r} on {self.device}, terms {self.terms}>"

    def compute(
        self,
        positions: Any,
        forces: Any = None,
        *,
        box: ArrayLike | None = None,
        accumulate: bool = False,
        energies: bool = False,
    ) -> Result:
        """Computes one step. Arrays on the GPU are not copied, and are ordered on their current stream.

        Args:
            positions: N x 3, float32 or float64, with any positive strides.
            forces: the array to write. By default a new one, with the type, dtype and device of `positions`.
            box: by default that of the system's frame 0.
            accumulate: whether to add to `forces`.
            energies: whether to compute the energies and the virial too, which waits for the device.
        """
        adapter = select_adapter(positions)
        if adapter.supports_dlpack:
            source, stream = _export("positions", adapter, positions)
        else:
            positions = _arguments.convert_vectors("positions", positions, "length")
            source, stream = positions, None

        if accumulate is not False and _arguments.require_bool("accumulate", accumulate) and forces is None:
            raise InputError("accumulate needs forces to add to")
        is_allocated = forces is None
        if is_allocated:
            forces = adapter.allocate_like(positions)
        adapter = select_adapter(forces)
        if adapter.supports_dlpack:
            destination, force_stream = _export("forces", adapter, forces)
            if stream and force_stream and stream != force_stream:
                raise InputError("positions and forces belong to libraries with different current streams")
            stream = stream or force_stream
        else:
            destination = forces if is_allocated else _require_numpy_output(forces)

        values = self._engine.compute(
            source,
            destination,
            None if box is None else _arguments.convert_box(box),
            bool(accumulate),
            energies is not False and _arguments.require_bool("energies", energies),
            stream or 0,
        )
        return Result(forces) if values is None else _make_result(forces, values)


def compute_forces(
    system: System,
    positions: Any = None,
    *,
    box: ArrayLike | None = None,
    device: Any = "auto",
    terms: str = "short-range",
    deterministic: bool = False,
) -> Result:
    """Computes the forces, energies and virial of one frame, by default the system's frame 0.

    The arguments are those of Engine. With positions on a GPU, "auto" selects that GPU. The device
    "reference" computes in double precision on the CPU, and returns a NumPy array.
    """
    handle = get_handle(system)
    if positions is None:
        positions = system.positions
    if isinstance(device, str) and device.strip().lower() == "reference":
        if deterministic:
            raise InputError("deterministic does not apply to the reference")
        forces = np.empty((system.atom_count, 3))
        values = _core.compute_reference(
            handle,
            _arguments.require_text("terms", terms),
            _arguments.convert_vectors("positions", positions, "length"),
            forces,
            None if box is None else _arguments.convert_box(box),
        )
        return _make_result(forces, values)

    if device == "auto" and (index := select_adapter(positions).get_cuda_device(positions)) is not None:
        device = f"cuda:{index}"
    engine = Engine(system, device=device, terms=terms, deterministic=deterministic)
    return engine.compute(positions, box=box, energies=True)
