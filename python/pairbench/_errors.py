class InputError(ValueError):
    """An argument or a file is invalid, or exceeds a documented limit."""


class DeviceError(RuntimeError):
    """A device, a driver or the environment failed, or memory ran out."""
