"""The arithmetic of benchmarks/compare_gromacs.py."""

import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "benchmarks"))

from compare_gromacs import STEP_COUNT, summarize_trace  # noqa: E402


class SummarizeTrace(unittest.TestCase):
    def test_averages_each_kind_of_kernel_over_the_steps(self):
        step = [
            "40000 _ZN3gmx32nbnxn_kernel_ElecEw_VdwLJ_F_cudaE",
            "2000 _ZN3gmx28nbnxn_gpu_x_to_nbat_x_kernelE",
            "9000 _Z28pme_spline_and_spread_kernelI",
            "3000 _Z11regular_fftI",
            "3000 _Z11regular_fftI",
            "7000 _Z12reduceKernelI",
        ]
        launches = step * (STEP_COUNT + 1) + [
            "80000 _ZN3gmx33nbnxn_kernel_ElecEw_VdwLJ_VF_cudaE",
            f"{1000 * (STEP_COUNT + 1)} _ZN3gmx23nbnxn_kernel_prune_cudaI",
        ]
        launches[0] = launches[0].replace("40000", "900000")
        times = summarize_trace("\n".join(launches))
        self.assertAlmostEqual(times.force, 40)
        self.assertAlmostEqual(times.short_range, 43)
        self.assertAlmostEqual(times.with_pme, 58)

    def test_rejects_a_trace_without_the_expected_kernels(self):
        with self.assertRaisesRegex(RuntimeError, "no kernel matches.*renamed_kernel"):
            summarize_trace("1000 renamed_kernel")
