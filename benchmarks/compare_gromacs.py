#!/usr/bin/env python3
"""Times pairbench and GROMACS on one NVIDIA GPU, and prints a comparison in µs.

DIRECTORY is the output of prepare_systems.py. GROMACS runs real dynamics with its own list tuning, and its
kernels run one at a time and are timed by the driver (CUPTI). pairbench is timed by its own timers.
Needs GROMACS with CUDA: conda install -c conda-forge "gromacs=*=nompi_cuda*"
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

STEP_COUNT = 400
MDP_OPTIONS = f"""
dt = 0.002
nsteps = {STEP_COUNT}
nstcalcenergy = 50
coulombtype = PME
rcoulomb = 1.0
rvdw = 1.0
fourierspacing = 0.12
tcoupl = v-rescale
tc-grps = system
tau-t = 1
ref-t = 300
gen-vel = yes
gen-temp = 300
gen-seed = 1
"""


@dataclass
class Times:
    """Microseconds for one step."""

    force: float  # the force kernel without energies
    short_range: float  # that, with conversion and pruning, and in pairbench with search and reduction
    with_pme: float


def run_command(command: Sequence[object], directory: Path, **environment: str) -> str:
    words = [str(word) for word in command]
    process = subprocess.run(
        words, cwd=directory, env=os.environ | environment, text=True, capture_output=True
    )
    if process.returncode != 0:
        raise RuntimeError(f"{' '.join(words)} exited with {process.returncode}:\n{process.stderr[-2000:]}")
    return process.stdout


def summarize_trace(trace: str) -> Times:
    """Each line of `trace` is one launch: its nanoseconds and the kernel's name."""
    durations: dict[str, list[float]] = defaultdict(list)
    for line in trace.splitlines():
        nanoseconds, name = line.split(maxsplit=1)
        durations[name].append(1e-3 * int(nanoseconds))

    def select_kernels(pattern: str) -> list[list[float]]:
        selected = [values for name, values in durations.items() if re.search(pattern, name)]
        if not selected:
            raise RuntimeError(f"no kernel matches {pattern} among {sorted(durations)}")
        return selected

    force_launches = max(select_kernels(r"nbnx\w*_F_"), key=len)
    force = statistics.median(force_launches)
    list_updates = sum(map(sum, select_kernels(r"nbnx\w*(kernel_prune|x_to_nbat)")))
    # Medians, so that a kernel's first launch does not count.
    mesh = sum(statistics.median(values) * len(values) for values in select_kernels(r"(?i)pme|fft"))
    short_range = force + list_updates / (STEP_COUNT + 1)
    return Times(force, short_range, short_range + mesh / (STEP_COUNT + 1))


def write_run_input(gmx: str, stem: Path, tile: int, directory: Path) -> str:
    """Writes topol.tpr in `directory`. Returns its PME grid, as NxNxN."""
    molecule_type, _ = stem.with_suffix(".top").read_text().split("[ molecules ]")
    (directory / "topol.top").write_text(f"{molecule_type}[ molecules ]\ncell {tile**3}\n")
    (directory / "grompp.mdp").write_text(MDP_OPTIONS)
    run_command(
        [gmx, "genconf", "-f", stem.with_suffix(".gro"), "-o", "conf.gro", "-nbox", *[tile] * 3], directory
    )
    # The one warning allowed is for a net charge, which DHFR has.
    output = run_command([gmx, "grompp", "-maxwarn", 1], directory)
    grid = re.search(r"fourier grid of (\d+x\d+x\d+)", output)
    if grid is None:
        raise RuntimeError(f"gmx grompp printed no PME grid:\n{output}")
    return grid[1]


def time_gromacs(gmx: str, tracer: Path, directory: Path) -> Times:
    trace = directory / "kernels.txt"
    run_command(
        [gmx, "mdrun", *"-ntmpi 1 -nb gpu -pme gpu -bonded cpu -update cpu -notunepme -noconfout".split()],
        directory,
        CUDA_INJECTION64_PATH=str(tracer),
        CUDA_LAUNCH_BLOCKING="1",
        PAIRBENCH_KERNEL_TRACE=str(trace),
    )
    if not trace.exists():
        raise RuntimeError(f"{tracer} recorded nothing: GROMACS must use CUDA, and libcupti must be loadable")
    return summarize_trace(trace.read_text())


def time_pairbench(pairbench: str, system: object, tile: int, grid: str) -> tuple[Times, str]:
    """Returns the times and the GPU's name. A run that fails its verification raises RuntimeError."""

    def run_steps(*options: str) -> Any:
        command = [pairbench, "run", system, "--tile", tile, "--device", "cuda:0", "--data", "resident"]
        return json.loads(run_command([*command, *options, "--json", "-"], Path.cwd()))["runs"][0]

    frozen = run_steps("--motion", "frozen", "--buffer", "0.02")
    (force,) = (
        phase["median_us"] for phase in frozen["phases"] if phase["name"] == "force" and phase["count"]
    )
    with_pme = run_steps("--terms", "all", "--pme-grid", grid, "--pme-order", "4")["step_us"]
    return Times(force, run_steps()["device_us"], with_pme), frozen["configuration"]["devices"][0]["name"]


def parse_case(text: str) -> tuple[str, int]:
    match = re.fullmatch(r"(\w+):([1-9]\d*)", text)
    if match is None:
        raise argparse.ArgumentTypeError(f"'{text}' is not SYSTEM:TILE, such as dhfr:1")
    return match[1], int(match[2])


def resolve_program(text: str) -> str:
    return str(Path(text).absolute()) if os.sep in text else text


def main() -> None:
    build_directory = Path(__file__).resolve().parents[1] / "build"
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("directory", type=Path, metavar="DIRECTORY")
    parser.add_argument(
        "--cases",
        nargs="+",
        type=parse_case,
        default=[("dhfr", 1), ("water", 3), ("apoa1", 1), ("water", 7)],
        metavar="SYSTEM:TILE",
        help="default: dhfr:1 water:3 apoa1:1 water:7",
    )
    parser.add_argument("--gmx", type=resolve_program, default="gmx", help="default: on the PATH")
    parser.add_argument("--pairbench", default="pairbench", help="default: on the PATH")
    parser.add_argument(
        "--tracer",
        type=Path,
        default=build_directory / "libpairbench_kernel_trace.so",
        help="built with pairbench if CUPTI is found (default: %(default)s)",
    )
    arguments = parser.parse_args()
    if not arguments.tracer.is_file():
        raise RuntimeError(f"{arguments.tracer} is missing: install cuda-cupti-dev and build pairbench again")

    print("| System, tiling | GPU | Measure | pairbench | GROMACS | Speed-up |\n|---|---|---|--:|--:|--:|")
    for name, tile in arguments.cases:
        stem = arguments.directory.resolve() / name
        with tempfile.TemporaryDirectory() as directory:
            grid = write_run_input(arguments.gmx, stem, tile, Path(directory))
            peer = time_gromacs(arguments.gmx, arguments.tracer.resolve(), Path(directory))
        system = name if name == "water" else stem.with_suffix(".h5")
        own, gpu = time_pairbench(arguments.pairbench, system, tile, grid)
        for measure, own_us, peer_us in (
            ("force kernel", own.force, peer.force),
            ("short-range step", own.short_range, peer.short_range),
            (f"with PME on {grid}", own.with_pme, peer.with_pme),
        ):
            cells = [
                f"{name} {tile}",
                gpu,
                measure,
                f"{own_us:.1f}",
                f"{peer_us:.1f}",
                f"{peer_us / own_us:.2f}",
            ]
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    try:
        main()
    except (OSError, RuntimeError) as error:
        sys.exit(f"compare_gromacs.py: {error}")
