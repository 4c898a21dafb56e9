"""Validates arguments, and copies them to the host. Every error starts with the argument's name."""

import os
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pairbench._dlpack import select_adapter
from pairbench._errors import InputError


def _strip_unit(name: str, value: Any, dimension: str) -> Any:
    """Converts an OpenMM Quantity to nm, e and kJ/mol, and returns any other value unchanged."""
    unit = sys.modules.get("openmm.unit")
    if unit is None or not unit.is_quantity(value):
        return value
    expected_unit = {
        "length": unit.nanometer,
        "force": unit.kilojoule_per_mole / unit.nanometer,
        "energy": unit.kilojoule_per_mole,
        "charge": unit.elementary_charge,
        "number": unit.dimensionless,
    }[dimension]
    if not value.unit.is_compatible(expected_unit):
        raise TypeError(f"{name} has the unit {value.unit}, but must be a {dimension}")
    return value.value_in_unit(expected_unit)


def convert_to_numpy(name: str, value: Any, dimension: str = "number") -> NDArray[Any]:
    """Returns an array of integers or floating-point numbers."""
    value = _strip_unit(name, value, dimension)
    if isinstance(value, list | tuple) and "openmm.unit" in sys.modules:
        value = [_strip_unit(name, item, dimension) for item in value]  # such as OpenMM's box vectors
    try:
        array = select_adapter(value).copy_to_host(value)
    except ValueError as error:
        raise InputError(f"{name} is not a rectangular array: {error}") from error
    except (TypeError, RuntimeError, BufferError) as error:
        raise TypeError(f"{name} cannot be converted to a NumPy array: {error}") from error
    if array.dtype.kind not in "fiu":
        found = type(value).__name__ if array.ndim == 0 else f"an array of {array.dtype}"
        raise TypeError(f"{name} must hold real numbers, but is {found}")
    return array


def convert_vectors(name: str, value: Any, dimension: str) -> NDArray[Any]:
    """Returns positions or forces on the host. The extension module checks the shape and the dtype."""
    array = convert_to_numpy(name, value, dimension)
    if isinstance(value, list | tuple):
        return array.astype(np.float64, copy=False)
    if array.dtype.kind != "f" or array.itemsize not in (4, 8):
        raise TypeError(f"{name} must have the dtype float32 or float64, not {array.dtype}")
    if array.flags.aligned and array.dtype.isnative and min(array.strides, default=1) > 0:
        return array
    return np.array(array, dtype=array.dtype.newbyteorder("="), order="C")


def _require_shape(name: str, array: NDArray[Any], shape: tuple[int | None, ...]) -> NDArray[Any]:
    """None in `shape` matches any size. An empty list is reshaped if it can be."""
    if array.shape == (0,) and len(shape) == 2 and not shape[0]:
        array = array.reshape(0, shape[1] or 0)
    if array.ndim != len(shape) or any(
        expected not in (None, size) for expected, size in zip(shape, array.shape, strict=True)
    ):
        requirement = f"have {str(shape).replace('None', 'N')}" if shape else "be one number"
        raise InputError(f"{name} has the shape {array.shape}, but must {requirement}")
    return array


def convert_reals(
    name: str, value: Any, shape: tuple[int | None, ...], dimension: str = "number"
) -> NDArray[np.float64]:
    array = _require_shape(name, convert_to_numpy(name, value, dimension), shape)
    if not np.isfinite(array).all():
        index = np.argwhere(~np.isfinite(array))[0].tolist()
        raise InputError(f"{name}{index or ''} is {array[tuple(index)]}, but must be finite")
    return np.array(array, dtype=np.float64, order="C")


def convert_integers(
    name: str, value: Any, shape: tuple[int | None, ...], minimum: int = 0, end: int = 2**31
) -> NDArray[np.int32]:
    """Each value must be at least `minimum`, and below `end`."""
    array = _require_shape(name, convert_to_numpy(name, value), shape)
    if array.size > 0:
        if array.dtype.kind == "f":
            raise TypeError(f"{name} must hold integers, not {array.dtype}")
        for extreme in (int(array.min()), int(array.max())):
            if not minimum <= extreme < end:
                raise InputError(f"{name} has the value {extreme}, outside {minimum} to {end - 1}")
    return np.array(array, dtype=np.int32, order="C")


def convert_positive(name: str, value: Any, dimension: str = "number") -> float:
    number = float(convert_reals(name, value, (), dimension))
    if number <= 0:
        raise InputError(f"{name} is {number}, but must be positive")
    return number


def convert_box(value: Any) -> NDArray[np.float64]:
    """Takes the three box vectors as rows, or the three edges of a rectangular box."""
    array = convert_to_numpy("box", value, "length")
    return convert_reals("box", np.diag(array) if array.shape == (3,) else array, (3, 3))


def require_text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{name} must be a str, not {type(value).__name__}")
    if not value.isprintable():
        raise InputError(f"{name} contains a character that is not printable: {value!r}")
    return value


def require_bool(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be a bool, not {type(value).__name__}")
    return bool(value)


def convert_path(name: str, value: object) -> bytes:
    if not isinstance(value, str | bytes | os.PathLike):
        raise TypeError(f"{name} must be a str or a path, not {type(value).__name__}")
    path = os.fsencode(value)
    if b"\0" in path:
        raise InputError(f"{name} contains a null character")
    return path
