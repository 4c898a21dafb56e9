"""What differs between array libraries: their current stream, their DLPack export, and allocation.

The libraries are never imported here. An array of one implies that its module is loaded.
"""

import functools
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

LEGACY_DEFAULT_STREAM = 1  # its value in both CUDA and DLPack
_NO_SYNCHRONIZATION = -1  # DLPack's stream argument
_CUDA_DEVICE_TYPES = (2, 13)  # kDLCUDA and kDLCUDAManaged


class HostAdapter:
    """For NumPy arrays, and for whatever NumPy can convert."""

    supports_dlpack = False

    def get_cuda_device(self, array: Any) -> int | None:
        return None

    def export(self, array: Any, is_output: bool) -> tuple[object, int | None]:
        """Returns a DLPack capsule and, for CUDA memory, the stream on which the array is ordered."""
        raise NotImplementedError

    def allocate_like(self, array: Any) -> Any:
        return np.empty(array.shape, array.dtype)

    def copy_to_host(self, array: Any) -> NDArray[Any]:
        return np.asarray(array)


class _DlpackAdapter(HostAdapter):
    """For any other producer, which orders its work before the stream that it is given."""

    supports_dlpack = True

    def get_cuda_device(self, array: Any) -> int | None:
        device_type, index = array.__dlpack_device__()
        return index if device_type in _CUDA_DEVICE_TYPES else None

    def export(self, array: Any, is_output: bool) -> tuple[object, int | None]:
        stream = None if self.get_cuda_device(array) is None else LEGACY_DEFAULT_STREAM
        try:
            return array.__dlpack__(stream=stream, max_version=(1, 0)), stream
        except TypeError:  # a producer before DLPack 1.0
            return array.__dlpack__(stream=stream), stream

    def allocate_like(self, array: Any) -> Any:
        if self.get_cuda_device(array) is not None:
            raise TypeError(f"forces must be given if positions is a {type(array).__name__} on a GPU")
        return np.empty_like(self.copy_to_host(array))

    def copy_to_host(self, array: Any) -> NDArray[Any]:
        return np.asarray(array) if hasattr(array, "__array__") else np.from_dlpack(array)


class _TorchAdapter(_DlpackAdapter):
    def __init__(self) -> None:
        self._torch = sys.modules["torch"]

    def get_cuda_device(self, array: Any) -> int | None:
        return array.get_device() if array.is_cuda else None

    def export(self, array: Any, is_output: bool) -> tuple[object, int | None]:
        if is_output and array.requires_grad:
            raise BufferError("it requires a gradient, and autograd would not see the write")
        if array.is_neg():
            raise BufferError("it is a lazily negated view: call resolve_neg()")
        # Tensor.__dlpack__ takes several times as long, and rejects inputs that require a gradient.
        capsule = self._torch.to_dlpack(array)
        if not array.is_cuda:
            return capsule, None
        return capsule, self._torch.cuda.current_stream(
            array.get_device()
        ).cuda_stream or LEGACY_DEFAULT_STREAM

    def allocate_like(self, array: Any) -> Any:
        return array.new_empty(array.shape)

    def copy_to_host(self, array: Any) -> NDArray[Any]:
        return np.asarray(array.numpy(force=True))


class _CupyAdapter(_DlpackAdapter):
    def __init__(self) -> None:
        self._cupy = sys.modules["cupy"]

    def export(self, array: Any, is_output: bool) -> tuple[object, int | None]:
        stream = self._cupy.cuda.get_current_stream(array.device.id).ptr or LEGACY_DEFAULT_STREAM
        return array.__dlpack__(stream=_NO_SYNCHRONIZATION), stream

    def allocate_like(self, array: Any) -> Any:
        with array.device:
            return self._cupy.empty(array.shape, array.dtype)

    def copy_to_host(self, array: Any) -> NDArray[Any]:
        return np.asarray(array.get())


@functools.cache
def _create_adapter(array_type: type) -> HostAdapter:
    for module, name, adapter in (("torch", "Tensor", _TorchAdapter), ("cupy", "ndarray", _CupyAdapter)):
        if issubclass(array_type, getattr(sys.modules.get(module), name, ())):
            return adapter()
    if hasattr(array_type, "__dlpack__") and not issubclass(array_type, np.ndarray):
        return _DlpackAdapter()
    return HostAdapter()


def select_adapter(array: object) -> HostAdapter:
    array_type: type = type(array)
    return _create_adapter(array_type)
