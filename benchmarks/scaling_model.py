#!/usr/bin/env python3
"""Model the step time on one GPU per domain, from runs with several domain counts on a single GPU.

Usage: scaling_model.py RESULT.json...

The runs must use `--data resident`, and with several domains `--streams single`, so that each domain's
kernels run alone. One run of several domains with `--terms all` gives the mesh's time. docs/domains.md
explains the model.
"""

import json
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

MESH_PHASES = {"pme_spread", "pme_fft", "pme_solve", "pme_gather", "exclusion_correction", "one_four"}
MESH_TRANSFER_PHASES = {"mesh_x", "mesh_f"}
BYTES_PER_VECTOR = 12
HOST_ROUND_TRIPS_PER_SEARCH = 5
HOST_ROUND_TRIP_US = 40.0


@dataclass(frozen=True)
class Link:
    name: str
    gb_per_s: float  # into or out of one GPU
    latency_us: float

    def compute_transfer_us(self, byte_count: float) -> float:
        return self.latency_us + byte_count / (1e3 * self.gb_per_s)


LINKS = (Link("NVLink", 300, 5), Link("network", 25, 15))


@dataclass
class Share:
    """One domain's device time and halo traffic, per step."""

    local_us: float = 0
    nonlocal_us: float = 0
    halo_bytes: float = 0


@dataclass
class Mesh:
    """The kernel time of the mesh device, per step."""

    compute_us: float
    reorder_us: float  # not needed with one domain

    def get_time_us(self, domain_count: int) -> float:
        return self.compute_us + (self.reorder_us if domain_count > 1 else 0)


def read_mesh(run: dict[str, Any]) -> Mesh:
    def sum_kernels(names: set[str]) -> float:
        rows = [row for row in run["phases"] if row["domain"] == 0 and row["activity"] == "kernel"]
        return float(sum(row["total_us"] for row in rows if row["name"] in names) / run["profiled_steps"])

    return Mesh(sum_kernels(MESH_PHASES), sum_kernels(MESH_TRANSFER_PHASES))


def read_shares(run: dict[str, Any]) -> list[Share]:
    shares: dict[int, Share] = defaultdict(Share)
    for row in run["phases"]:
        time_us = row["total_us"] / run["profiled_steps"]
        share = shares[row["domain"]]
        if (
            row["count"] == 0
            or row["activity"] == "host"
            or row["name"] in MESH_PHASES | MESH_TRANSFER_PHASES
        ):
            continue
        if row["locality"] == "local":
            share.local_us += time_us
        else:
            share.nonlocal_us += time_us
        if row["name"] == "halo_f_d2d":
            share.halo_bytes = row["bytes"] / row["count"]
    return list(shares.values())


def model_step_us(run: dict[str, Any], mesh: Mesh, link: Link) -> tuple[float, float]:
    """Return the step time of the short-range term, and of all terms."""
    shares = read_shares(run)
    mesh_us = mesh.get_time_us(len(shares))
    if len(shares) == 1:
        return shares[0].local_us, shares[0].local_us + mesh_us
    search_us = HOST_ROUND_TRIPS_PER_SEARCH * HOST_ROUND_TRIP_US * run["search_steps"] / run["steps"]
    # Halo positions travel while the local kernels run. Halo forces are taken to overlap nothing.
    halo_us = link.compute_transfer_us(max(share.halo_bytes for share in shares))
    short_range_us = max(max(share.local_us, halo_us) + share.nonlocal_us for share in shares) + halo_us
    # The mesh device computes its own domain while the other domains' positions and forces travel.
    transfer_us = link.compute_transfer_us(BYTES_PER_VECTOR * run["atoms"] * (1 - 1 / len(shares)))
    return search_us + short_range_us, search_us + mesh_us + max(short_range_us, 2 * transfer_us)


def format_table(runs: list[dict[str, Any]]) -> str:
    titles = [f"{terms}, {link.name}" for terms in ("Short-range", "All terms") for link in LINKS]
    lines = [
        "| GPUs | Largest share | Halo, kB | Mesh | " + " | ".join(titles) + " |",
        "|--:" * (4 + len(titles)) + "|",
    ]
    mesh = max(map(read_mesh, runs), key=lambda candidate: candidate.reorder_us)
    single_us = model_step_us(runs[0], mesh, LINKS[0])
    for run in runs:
        shares = read_shares(run)
        cells = [
            f"{len(shares)}",
            f"{max(share.local_us + share.nonlocal_us for share in shares):,.0f}",
            f"{max(share.halo_bytes for share in shares) / 1e3:,.0f}",
            f"{mesh.get_time_us(len(shares)):,.0f}",
        ]
        for terms, reference_us in enumerate(single_us):
            for link in LINKS:
                step_us = model_step_us(run, mesh, link)[terms]
                cells.append(f"{step_us:,.0f} ({100 * reference_us / (len(shares) * step_us):.0f} %)")
        lines.append("| " + " | ".join(cells) + " |")
    return "\n".join(lines)


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    runs = [run for path in sys.argv[1:] for run in json.loads(Path(path).read_bytes())["runs"]]
    runs.sort(key=lambda run: run["configuration"]["domains"])
    for run in runs:
        settings = run["configuration"]
        if run["atoms"] != runs[0]["atoms"] or settings["data"] != "resident":
            sys.exit("all runs must have the same system, and --data resident")
        if settings["domains"] > 1 and settings["streams"] != "single":
            sys.exit("a run of several domains must have --streams single")
    if runs[0]["configuration"]["domains"] != 1 or not all(run["passed"] for run in runs):
        sys.exit("the runs must include --domains 1, and must all have passed")
    print(format_table(runs))


if __name__ == "__main__":
    main()
