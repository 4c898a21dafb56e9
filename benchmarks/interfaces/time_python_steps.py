"""Times steps of the built-in water with all terms through the Python package, as time_c_steps.cu does in C.

Usage: time_python_steps.py TILE:STEPS...
"""

import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import cupy
import numpy as np
import pairbench
import torch

PASS_COUNT = 6  # the first warms up


def time_steps(
    engine: pairbench.Engine,
    frames: list[Any],
    copy_frame: Callable[[Any], Any],
    forces: Any,
    step_count: int,
) -> float:
    """Returns the median over the passes of a step's mean time, in microseconds."""
    cycle = frames + frames[-2:0:-1]
    times = []
    for first_step in range(0, PASS_COUNT * step_count, step_count):
        torch.cuda.synchronize()
        start = time.perf_counter()
        for step in range(first_step, first_step + step_count):
            engine.compute(copy_frame(cycle[step % len(cycle)]), forces)
        torch.cuda.synchronize()
        times.append(1e6 * (time.perf_counter() - start) / step_count)
    return statistics.median(times[1:])


def time_system(tile: int, step_count: int) -> None:
    system = pairbench.load_system("water", tile=tile)
    engine = pairbench.Engine(system, device="cuda:0", terms="all")
    frames = [system.get_frame(index).positions for index in range(system.frame_count)]
    tensors = [torch.from_numpy(frame).cuda() for frame in frames]
    arrays = [cupy.from_dlpack(tensor) for tensor in tensors]
    positions, forces = torch.empty_like(tensors[0]), torch.empty_like(tensors[0])
    step_times = {
        "PyTorch": time_steps(engine, tensors, positions.copy_, forces, step_count),
        "CuPy": time_steps(engine, arrays, cupy.ndarray.copy, cupy.from_dlpack(forces), step_count),
        "NumPy": time_steps(engine, frames, np.asarray, np.empty_like(frames[0]), max(step_count // 4, 1)),
    }
    for library, step_us in step_times.items():
        print(f"{library}, {system.atom_count} atoms: {step_us:.1f} us")


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        time_system(*map(int, argument.split(":")))
