"""PyTorch and CuPy arrays on a CUDA device."""

import ctypes
import importlib.util
import threading
import unittest

import numpy as np
import pairbench

HAS_CUDA = any(device.id == "cuda:0" for device in pairbench.list_devices())
DELAY_CYCLES = 20_000_000  # keeps a stream busy while the host calls the engine


def require_library(name):
    return unittest.skipUnless(HAS_CUDA and importlib.util.find_spec(name), f"needs a CUDA device and {name}")


@unittest.skipUnless(HAS_CUDA, "needs a CUDA device")
class GpuArrayTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.system = pairbench.load_system("water")
        cls.engine = pairbench.Engine(cls.system, device="cuda:0", terms="all")
        cls.frames = [cls.system.get_frame(index).positions for index in (0, 1, 100)]
        cls.frames.append(np.roll(cls.frames[0], 300, axis=0))  # makes the pair list stale

    def assert_forces(self, forces, positions):
        pairbench.assert_forces_close(self.system, forces, positions=positions, terms="all")

    @require_library("torch")
    def test_tensors_are_ordered_on_the_current_stream(self):
        import torch

        for stream in (torch.cuda.default_stream(), torch.cuda.Stream()):
            for dtype in (torch.float32, torch.float64):
                with torch.cuda.stream(stream):
                    frames = [torch.tensor(frame, device="cuda", dtype=dtype) for frame in self.frames]
                    positions = torch.empty(self.system.atom_count, 4, device="cuda", dtype=dtype)[:, :3]
                    forces = torch.empty(3, self.system.atom_count, device="cuda", dtype=dtype).T
                    results = []
                    for frame in frames:
                        torch.cuda._sleep(DELAY_CYCLES)
                        positions.copy_(frame)
                        forces.fill_(1)
                        self.assertIs(self.engine.compute(positions, forces, accumulate=True).forces, forces)
                        positions.fill_(torch.nan)
                        results.append(forces - 1)
                    for result, frame in zip(results, frames, strict=True):
                        self.assert_forces(result, frame)

    @require_library("torch")
    def test_results_are_on_the_device_of_the_positions(self):
        import torch

        for device in ("cuda", "cpu"):
            positions = torch.tensor(self.frames[0], device=device, requires_grad=True)
            result = pairbench.compute_forces(self.system, positions, terms="all")
            self.assertEqual(result.forces.device, positions.device)
            self.assert_forces(result, positions)

    @require_library("torch")
    def test_errors_name_the_tensor(self):
        import torch

        valid = torch.tensor(self.frames[0], device="cuda")
        for error, name, value in [
            (TypeError, "positions", valid.bfloat16()),
            (ValueError, "positions", valid[1:]),
            (ValueError, "positions", valid * torch.nan),
            (ValueError, "positions", valid[0].expand_as(valid)),
            (ValueError, "positions", valid.to_sparse()),
            (ValueError, "positions", valid.to("meta")),
            (ValueError, "forces", valid.clone().requires_grad_()),
        ]:
            with self.subTest(name=name), self.assertRaisesRegex(error, f"^{name}"):
                self.engine.compute(**{"positions": valid, name: value})
        self.assert_forces(self.engine.compute(valid).forces, valid)
        if any(device.id == "opencl:0" for device in pairbench.list_devices()):
            with self.assertRaisesRegex(pairbench.InputError, "^positions is on cuda:0"):
                pairbench.compute_forces(self.system, valid, device="opencl:0")

    @require_library("cupy")
    def test_cupy_arrays_are_ordered_on_the_current_stream(self):
        import cupy

        body = f"auto end = clock64() + {DELAY_CYCLES}; while (clock64() < end);"
        delay = cupy.RawKernel(f'extern "C" __global__ void delay() {{ {body} }}', "delay")
        for stream in (cupy.cuda.Stream.null, cupy.cuda.Stream.ptds, cupy.cuda.Stream(non_blocking=True)):
            with stream:
                frames = [cupy.asarray(frame) for frame in self.frames]
                results = []
                for frame in frames:
                    delay((1,), (1,), ())
                    results.append(self.engine.compute(frame.copy()).forces.copy())
                for result, frame in zip(results, frames, strict=True):
                    self.assertIsInstance(result, cupy.ndarray)
                    self.assert_forces(result, frame)

    def test_a_thread_without_a_cuda_context_is_left_without_one(self):
        context = ctypes.c_void_p(1)

        def compute_forces():
            pairbench.compute_forces(self.system, device="cuda", terms="all")
            ctypes.CDLL("libcuda.so.1").cuCtxGetCurrent(ctypes.byref(context))

        thread = threading.Thread(target=compute_forces)
        thread.start()
        thread.join()
        self.assertIsNone(context.value)
