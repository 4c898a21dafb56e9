"""A ReFrame test that runs `pairbench accept` on each node and logs its slowest GPU's rates.

reframe -c pairbench_accept.py -S gpu_count=8 -S baseline=$PWD/site.json --distribute=idle -r
"""

import json
import shlex
from pathlib import Path
from typing import Any

import reframe as rfm
import reframe.utility.sanity as sn
from reframe.core.builtins import run_after, run_before, sanity_function, variable

RESULT_FILE = "result.json"


@rfm.simple_test
class PairbenchAccept(rfm.RunOnlyRegressionTest):  # type: ignore[misc]
    """Passes if pairbench does. Sites can add `reference` values for the performance variables."""

    level = variable(str, value="quick")
    gpu_count = variable(int, value=0)  # 0 accepts any count
    baseline = variable(str, value="")  # an absolute path
    extra_options = variable(str, value="")

    valid_systems = ["*"]
    valid_prog_environs = ["*"]
    sourcesdir = None
    executable = "pairbench"
    num_tasks = 1
    exclusive_access = True

    @run_after("init")  # type: ignore[untyped-decorator]
    def set_options(self) -> None:
        options = ["accept", "--level", self.level, "--json", RESULT_FILE]
        if self.gpu_count:
            self.num_gpus_per_node = self.gpu_count
            options += ["--expect-devices", str(self.gpu_count)]
        if self.baseline:
            options += ["--baseline", shlex.quote(self.baseline)]
        self.executable_opts = [*options, self.extra_options]

    def read_result(self) -> Any:
        return json.loads(Path(self.stagedir, RESULT_FILE).read_text(encoding="utf-8"))

    @sanity_function  # type: ignore[untyped-decorator]
    def check_verdict(self) -> Any:
        if not Path(self.stagedir, RESULT_FILE).exists():
            return sn.assert_true(False, f"pairbench wrote no {RESULT_FILE}: see {self.stderr.evaluate()}")
        result = self.read_result()
        # ReFrame uses the message as a format string.
        return sn.assert_true(result["passed"], result["reason"].replace("{", "{{").replace("}", "}}"))

    @run_before("performance")  # type: ignore[untyped-decorator]
    def add_performance_variables(self) -> None:
        if self.is_dry_run():
            return
        by_name: dict[str, list[Any]] = {}
        for acceptance in self.read_result()["acceptances"]:
            for measurement in acceptance["measurements"]:
                by_name.setdefault(measurement["name"], []).append(measurement)
        for name, measurements in by_name.items():
            select_slowest = min if measurements[0]["higher_is_better"] else max
            value = select_slowest(measurement["value"] for measurement in measurements)
            self.perf_variables[name] = sn.make_performance_function(sn.defer(value), measurements[0]["unit"])
