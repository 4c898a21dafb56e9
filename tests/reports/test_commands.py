"""End-to-end tests of `compare` and `report`. Each output format is read by an independent parser."""

import copy
import csv
import html.parser
import io
import json
import os
import pathlib
import random
import re
import shutil
import subprocess
import unittest
import xml.etree.ElementTree as ET

import jsonschema
from pairbench_testing import ProgramTest

SAMPLE_DIRECTORY = pathlib.Path("tests/reports/data")
SCHEMA_FILE = pathlib.Path("docs/result.schema.json")
SCHEMA = json.loads(SCHEMA_FILE.read_text())
MANUAL = pathlib.Path("docs/results.md").read_text()
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
SPECIAL_CHARACTERS = "=1+1,\"</title><script>alert(1)</script>'&amp;|*é"


def load_sample(name):
    return json.loads((SAMPLE_DIRECTORY / f"{name}-v1.json").read_text())


def parse_strict_json(text):
    def reject_constant(constant):
        raise ValueError(f"{constant} is not JSON")

    return json.loads(text, parse_constant=reject_constant)


def validate_schema(document, definition=None):
    schema = {"$ref": f"#/$defs/{definition}", "$defs": SCHEMA["$defs"]} if definition else SCHEMA
    jsonschema.Draft202012Validator(schema).validate(document)


def load_minimal_record():
    return json.loads(re.search(r"```json\n(.*?)```", MANUAL, re.DOTALL).group(1))


def map_leaves(value, transform, key=None):
    """Return a copy with each leaf replaced by transform(key, leaf)."""
    if isinstance(value, dict):
        return {name: map_leaves(item, transform, name) for name, item in value.items()}
    if isinstance(value, list):
        return [map_leaves(item, transform, key) for item in value]
    return transform(key, value)


def generate_fleet(size, slow_index):
    """Yield node results with 1 % scatter. The kernel rate of node `slow_index` is 10 % lower."""
    generator = random.Random(1)
    template = load_sample("accept")
    for index in range(size):
        node = copy.deepcopy(template)
        test = node["acceptances"][0]
        node["host"] = test["host"] = f"node{index:04}"
        for measurement in test["measurements"]:
            measurement["value"] *= generator.gauss(1, 0.01) * (
                0.9 if index == slow_index and measurement["name"] == "kernel_rate" else 1
            )
            measurement["noise"] = 0.001
        yield node


class ParsedPage(html.parser.HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.attributes, self.text_nodes = [], [], []
        self.feed(source)
        self.text = "\n".join(self.text_nodes)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes += attrs

    def handle_data(self, data):
        self.text_nodes.append(data)


class StoredResultTest(ProgramTest):
    def write_documents(self, *documents):
        first_index = len(list(self.directory.iterdir()))
        paths = [self.directory / f"{first_index + i}.json" for i in range(len(documents))]
        for path, document in zip(paths, documents, strict=True):
            path.write_text(json.dumps(document))
        return paths


class Formats(StoredResultTest):
    def assert_contains_fields(self, actual, expected, path=""):
        if isinstance(expected, dict):
            for key, value in expected.items():
                self.assert_contains_fields(actual[key], value, f"{path}.{key}")
        elif isinstance(expected, list):
            self.assertEqual(len(actual), len(expected), path)
            for i, value in enumerate(expected):
                self.assert_contains_fields(actual[i], value, f"{path}[{i}]")
        elif not path.endswith((".host", ".subject", ".reason")):  # report adds the host to these
            self.assertEqual(actual, expected, path)

    def test_published_schema_is_current(self):
        jsonschema.Draft202012Validator.check_schema(SCHEMA)
        update_hint = f"run: pairbench report --schema > {SCHEMA_FILE}"
        self.assertEqual(
            self.run_pairbench("report", "--schema").stdout, SCHEMA_FILE.read_text(), update_hint
        )

    def test_schema_rejects_a_corrupt_result(self):
        for corrupt in (lambda r: r.pop("passed"), lambda r: r["runs"][0]["phases"][0].update(count="1")):
            result = load_sample("sweep")
            corrupt(result)
            self.assertRaises(jsonschema.ValidationError, validate_schema, result)

    def test_real_output_matches_the_schema(self):
        for command in (["run", "argon", "--steps", "3", "--domains", "2"], ["verify", "argon"]):
            validate_schema(parse_strict_json(self.run_pairbench(*command, "--json", "-").stdout))
        path = SAMPLE_DIRECTORY / "sweep-v1.json"
        validate_schema(
            parse_strict_json(self.run_pairbench("compare", path, "--baseline", path, "--json", "-").stdout)
        )

    def test_version_1_files_open_without_loss(self):
        for name, field in (
            ("sweep", "runs"),
            ("verify", "verifications"),
            ("accept", "acceptances"),
            ("compare", "comparisons"),
        ):
            stored = load_sample(name)
            validate_schema(stored)
            process = self.run_pairbench(
                "report", SAMPLE_DIRECTORY / f"{name}-v1.json", "--json", "-", status=stored["exit_status"]
            )
            self.assertTrue(stored[field])
            self.assert_contains_fields(parse_strict_json(process.stdout)[field], stored[field], field)
        validate_schema(load_sample("baseline"), "baseline")
        self.run_pairbench(
            "compare",
            SAMPLE_DIRECTORY / "accept-v1.json",
            "--baseline",
            SAMPLE_DIRECTORY / "baseline-v1.json",
        )

    def test_equivalent_json_encodings_give_the_same_result(self):
        original = load_sample("sweep")
        floats = map_leaves(original, lambda _, leaf: float(leaf) if type(leaf) is int else leaf)
        path = self.directory / "result.json"
        tables = set()
        for text in (
            json.dumps(original),
            "\ufeff" + json.dumps(original, indent="\t", sort_keys=True).replace("\n", "\r\n"),
            json.dumps({**floats, "a_later_field": [1]}),
        ):
            path.write_bytes(text.encode())
            tables.add(self.run_pairbench("report", path, "--csv", "-").stdout)
        self.assertEqual(len(tables), 1)

    def test_invalid_files_are_rejected_with_the_cause(self):
        wrong_type, missing = load_sample("sweep"), load_sample("sweep")
        wrong_type["runs"][1]["phases"][2]["count"] = 1.5
        del missing["runs"][0]["step_us"]
        for document, expected_message in (
            (wrong_type, "runs[1].phases[2].count must be an integer"),
            (missing, "runs[0].step_us is missing"),
            ([], "no schema_version"),
            ({"schema_version": 99}, "schema_version 99"),
            (load_sample("baseline"), "--baseline"),
        ):
            self.assert_rejected(
                expected_message,
                "report",
                *self.write_documents(document),
                "-o",
                self.directory / "page.html",
            )
        self.assert_rejected("not valid JSON", "compare", "docs/results.md")
        self.assert_rejected("cannot read", "compare", self.directory)
        self.assert_rejected(
            "larger than the limit",
            "compare",
            SAMPLE_DIRECTORY / "sweep-v1.json",
            "--expect-hosts",
            "/dev/zero",
        )
        self.assertFalse((self.directory / "page.html").exists())

    def test_outputs_replace_no_input_and_no_other_output(self):
        (path,) = self.write_documents(load_sample("sweep"))
        self.assert_rejected("is an input", "report", path, "-o", f"{self.directory}/./{path.name}")
        self.assert_rejected("standard output", "report", path, "--json", "-", "--csv", "-")
        self.assertEqual(json.loads(path.read_text()), load_sample("sweep"))

    def test_trace_and_csv_contain_the_run_timings(self):
        path, runs = SAMPLE_DIRECTORY / "sweep-v1.json", load_sample("sweep")["runs"]
        events = parse_strict_json(self.run_pairbench("report", path, "--trace", "-").stdout)["traceEvents"]
        spans = [span for run in runs for span in run["timeline"]]
        span_events = [event for event in events if event["ph"] == "X"]
        self.assertEqual([event["name"] for event in span_events], [span["name"] for span in spans])
        self.assertAlmostEqual(span_events[-1]["dur"], spans[-1]["duration_us"], places=2)
        self.assertIn("domain 0 nonlocal", [event["args"].get("name") for event in events])

        rows = list(csv.DictReader(io.StringIO(self.run_pairbench("report", path, "--csv", "-").stdout)))
        self.assertEqual([float(row["step_us"]) for row in rows], [run["step_us"] for run in runs])
        force = sum(
            p["total_us"] for p in runs[-1]["phases"] if (p["name"], p["locality"]) == ("force", "local")
        )
        self.assertAlmostEqual(float(rows[-1]["force_local_us"]), force / runs[-1]["profiled_steps"])

    def write_all_samples(self, transform):
        results = [load_sample(name) for name in ("sweep", "verify", "compare")] + list(
            generate_fleet(4, slow_index=1)
        )
        return self.write_documents(*(map_leaves(result, transform) for result in results))

    def test_names_are_escaped_in_every_format(self):
        names = {
            "name",
            "host",
            "subject",
            "against",
            "command",
            "unit",
            "work",
            "label",
            "model",
            "stream",
            "id",
            "detail",
            "note",
            "physics",
        }
        paths = self.write_all_samples(
            lambda key, leaf: SPECIAL_CHARACTERS + "\x01\n\uffff" + leaf if key in names else leaf
        )

        def render_format(option):
            return self.run_pairbench("report", *paths, option, "-", status=1).stdout

        page = ParsedPage(render_format("--html"))
        self.assertNotIn("script", page.tags)
        self.assertEqual(page.text.count("alert(1)"), page.text.count(SPECIAL_CHARACTERS))
        self.assertIn(SPECIAL_CHARACTERS, page.text)
        self.assertIn(
            SPECIAL_CHARACTERS, ET.fromstring(render_format("--junit")).find(".//testcase").get("name")
        )
        rows = list(csv.reader(io.StringIO(render_format("--csv"))))
        self.assertEqual({len(row) for row in rows}, {len(rows[0])})
        self.assertTrue(rows[1][rows[0].index("host")].startswith("'" + SPECIAL_CHARACTERS))
        self.assertEqual([cell for row in rows for cell in row if cell.startswith("=")], [])
        self.assertNotRegex(render_format("--markdown"), r"(?<!\\)(<|\|\*)")
        self.assertIn(
            SPECIAL_CHARACTERS, parse_strict_json(render_format("--trace"))["traceEvents"][0]["args"]["name"]
        )

    def test_extreme_numbers_give_valid_output_in_every_format(self):
        generator = random.Random(2)
        extremes = ["nan", "inf", "-inf", 0.0, -1.0, 1e308, -1e308, 5e-324]
        for fraction in (0.02, 0.3, 1):
            paths = self.write_all_samples(
                lambda _, leaf, fraction=fraction: (
                    generator.choice(extremes)
                    if type(leaf) is float and generator.random() < fraction
                    else leaf
                )
            )
            output_paths = {
                name: self.directory / name for name in ("json", "html", "junit", "trace", "csv", "markdown")
            }
            self.run_pairbench(
                "report", *paths, *(f"--{name}={path}" for name, path in output_paths.items()), status=1
            )
            validate_schema(parse_strict_json(output_paths["json"].read_text()))
            parse_strict_json(output_paths["trace"].read_text())
            ET.parse(output_paths["junit"])
            shapes = [
                value
                for name, value in ParsedPage(output_paths["html"].read_text()).attributes
                if name in ("x", "y", "width", "height", "d", "points")
            ]
            self.assertEqual([shape for shape in shapes if "nan" in shape or "inf" in shape], [])


class Compare(StoredResultTest):
    def test_the_manuals_minimal_record_gates_another_programs_timings(self):
        base, slow, failed, other = (load_minimal_record() for _ in range(4))
        validate_schema(base, "minimal_record")
        slow["timings"][0]["value"] *= 1.08
        failed["passed"] = False
        other["timings"][0]["unit"] = "ms"
        base, slow, failed, other = self.write_documents(base, slow, failed, other)
        self.run_pairbench("compare", base, "--baseline", slow)
        self.assertIn(
            "8.0 % slower", self.run_pairbench("compare", slow, "--baseline", base, status=1).stdout
        )
        self.run_pairbench("compare", slow, "--baseline", base, "--max-slowdown", "10")
        self.run_pairbench("compare", failed, "--baseline", base, status=1)
        self.assert_rejected("did not pass", "compare", base, "--baseline", failed)
        self.assert_rejected("different workloads", "compare", other, "--baseline", base)

    def test_a_named_file_that_is_missing_is_an_error(self):
        path = SAMPLE_DIRECTORY / "sweep-v1.json"
        for option in ("--baseline", "--expect-hosts"):
            for name, message in ((self.directory / "missing", "cannot read"), ("", "the value is empty")):
                self.assert_rejected(message, "compare", path, option, name)

    def test_one_file_named_twice_is_not_its_own_peer(self):
        (path,) = self.write_documents(load_minimal_record())
        self.assert_rejected("nothing to compare", "compare", path, f"{self.directory}/./{path.name}")

    def test_an_empty_or_truncated_file_fails_only_its_node(self):
        paths = self.write_documents(*generate_fleet(4, slow_index=None))
        paths[0].write_text("")
        paths[1].write_text(paths[1].read_text()[:1000])
        result = self.run_for_result("compare", *paths, status=1)
        failures = [check["name"] for check in result["checks"] if check["outcome"] == "failed"]
        self.assertEqual(failures, [f"{path}: error" for path in paths[:2]])
        outcomes = {(comparison["host"], comparison["outcome"]) for comparison in result["comparisons"]}
        self.assertEqual(outcomes, {("node0002", "passed"), ("node0003", "passed")})
        self.assert_rejected("not valid JSON", "baseline", *paths)

    def test_a_stale_result_fails_its_host(self):
        live = load_minimal_record() | {"host": "live", "started": "2027-01-05T19:41:04Z"}
        dead = load_minimal_record() | {"host": "dead", "started": "2025-03-01T00:00:00Z"}
        paths = self.write_documents(live, dead)
        hosts = self.directory / "hosts"
        hosts.write_text("dead:8\nlive:8\n")
        for command in ("compare", "report"):
            result = self.run_for_result(command, *paths, "--expect-hosts", hosts, status=1)
            self.assertRegex(result["reason"], r"^dead: .* is stale")
            self.run_for_result(command, *paths, "--expect-hosts", hosts, "--max-age", "20000")

    def test_version_1_baseline_keys_match_version_1_results(self):
        result = self.run_for_result(
            "compare",
            SAMPLE_DIRECTORY / "sweep-v1.json",
            "--baseline",
            SAMPLE_DIRECTORY / "sweep-baseline-v1.json",
        )
        self.assertEqual({comparison["outcome"] for comparison in result["comparisons"]}, {"passed"})

    def test_editing_passed_changes_nothing(self):
        (path,) = self.write_documents(
            map_leaves(load_sample("verify"), lambda key, leaf: True if key == "passed" else leaf)
        )
        self.run_pairbench("report", path, "-o", self.directory / "page.html", status=1)

    def test_a_slow_device_and_a_missing_host_are_named(self):
        paths = self.write_documents(*generate_fleet(200, slow_index=137))
        hosts = self.directory / "hosts"
        hosts.write_text("".join(f"node{i:04}\r\n" for i in range(201)))
        process = self.run_pairbench("compare", *paths, "--expect-hosts", hosts, "--junit", "-", status=1)
        failures = [
            case.get("name").split()[0]
            for case in ET.fromstring(process.stdout).findall(".//testcase[failure]")
        ]
        self.assertEqual(failures, ["node0137", "node0200"])
        self.assertLess(len(process.stderr.splitlines()), 40)


class FleetVerdict(StoredResultTest):
    def write_fleet(self, size, slow_index):
        nodes = list(generate_fleet(size, slow_index))
        paths = [self.directory / f"{node['host']}.json" for node in nodes]
        for path, node in zip(paths, nodes, strict=True):
            path.write_text(json.dumps(node))
        return paths

    def test_each_kind_of_unreadable_file_fails_only_its_node(self):
        paths = self.write_fleet(12, slow_index=11)
        paths[0].write_text("")
        paths[1].write_text("{}")
        paths[2].write_text(paths[2].read_text().replace('"complete": true', '"complete": 1'))
        paths[3].write_text(json.dumps(load_sample("baseline")))
        paths[4].unlink()
        paths[5].unlink()
        paths[5].mkdir()
        hosts = self.directory / "failed.txt"
        for command in ("compare", "report"):
            process = self.run_pairbench(command, *paths, "--failed-hosts", hosts, status=1)
            self.assertTrue(process.stdout.startswith("5 of 12 nodes passed\n"), process.stdout)
            self.assertEqual(hosts.read_text().split(), [f"node{i:04}" for i in (0, 1, 2, 3, 4, 5, 11)])

    def test_an_earlier_list_of_hosts_does_not_survive(self):
        paths = self.write_fleet(2, slow_index=None)
        hosts = self.directory / "failed.txt"
        hosts.write_text("old\n")
        self.run_pairbench("compare", *paths, "--failed-hosts", hosts)
        self.assertEqual(hosts.read_text(), "")
        self.assert_rejected("not valid JSON", "compare", "docs/results.md", "--failed-hosts", hosts)
        self.assertFalse(hosts.exists())
        self.assert_rejected("is an input", "compare", *paths, "--failed-hosts", paths[0])


class Prometheus(StoredResultTest):
    def collect_outputs(self):
        """Return the metrics of each kind of result, with special names, and of `devices` and `info`."""
        other_model = map_leaves(load_sample("sweep"), lambda key, leaf: "x" if key == "backend" else leaf)
        documents = [load_sample(name) for name in ("sweep", "verify", "compare")]
        documents += [other_model, load_minimal_record(), *generate_fleet(4, slow_index=1)]
        prefix = SPECIAL_CHARACTERS + "\\\n"
        paths = self.write_documents(
            *(
                map_leaves(d, lambda key, leaf: prefix + leaf if key in ("host", "name") else leaf)
                for d in documents
            )
        )
        return [
            self.run_pairbench("report", *paths, "--prometheus", "-", status=1).stdout,
            self.run_pairbench("devices", "--prometheus", "-").stdout,
            self.run_pairbench("info", "argon", "--prometheus", "-").stdout,
        ]

    def test_every_series_is_unique_well_formed_and_documented(self):
        label = r'[a-z_]+="(?:[^"\\]|\\["\\])*"'
        for text in self.collect_outputs():
            samples = [line for line in text.splitlines() if not line.startswith("#")]
            self.assertGreater(len(samples), 3)
            for sample in samples:
                self.assertRegex(sample, rf"^pairbench_[a-z_]+\{{{label}(,{label})*\}} [-+.e0-9]+$")
            series = [sample.rsplit(" ", 1)[0] for sample in samples]
            self.assertEqual(len(series), len(set(series)))
            for name in re.findall(r"# TYPE pairbench_(\w+)", text):
                self.assertIn("`" + re.sub("^(measurement|device_health).*", r"\1", name), MANUAL)

    @unittest.skipUnless(shutil.which("promtool"), "promtool is not installed")
    def test_promtool_finds_no_error_and_no_lint(self):
        for text in self.collect_outputs():
            process = subprocess.run(
                ["promtool", "check", "metrics"],
                input=text,
                capture_output=True,
                encoding="utf-8",
                check=False,
            )
            self.assertEqual((process.returncode, process.stderr), (0, ""))


class TimedCommands(ProgramTest):
    SWEEP = ("sweep", "argon", "--device", "reference", "--steps", "1", "--time-limit", "0.01")

    def test_dt_sets_the_time_step_behind_ns_per_day(self):
        runs = self.run_for_result(*self.SWEEP, "--dt", "0.001,0.004")["runs"]
        self.assertEqual([run["time_step_ps"] for run in runs], [0.001, 0.004])
        for run in runs:
            self.assertAlmostEqual(run["ns_per_day"] * run["step_us"] / run["time_step_ps"] / 86.4e6, 1)
            self.assertIsNone(run["energy_per_step_j"])
        for value in ("0", "-1", "nan", "2"):
            self.assert_rejected("--dt", "run", "--dt", value)

    def test_sweep_prints_the_benchmark_table_only_on_request(self):
        for flags, has_table in (
            ([], False),
            (["--benchmark_format=console"], True),
            (["--benchmark_repetitions=2"], True),
        ):
            process = self.run_pairbench(*self.SWEEP, *flags)
            self.assertEqual("manual_time" in process.stdout, has_table, process.stdout)
            self.assertNotIn("DEBUG", process.stdout + process.stderr)


# Appended to the page with its Content-Security-Policy removed, to measure the layout.
LAYOUT_SCRIPT = """<script>
const box = (element) => element.getBoundingClientRect();
const charts = [...document.querySelectorAll("svg")].filter((svg) => !svg.closest("details"));
const outside = (inner, outer) => inner.left < outer.left - 1 || inner.right > outer.right + 1;
document.title = JSON.stringify({
  verdictTop: box(document.querySelector("h1")).top,
  height: document.documentElement.scrollHeight,
  horizontalScroll: document.documentElement.scrollWidth > innerWidth,
  sections: [...new Set(charts.filter((svg) => box(svg).height > 50)
                              .map((svg) => svg.closest("section").id))],
  clipped: charts.flatMap((svg) => [...svg.querySelectorAll("text")]
                                     .filter((text) => outside(box(text), box(svg))))
                 .map((text) => text.textContent),
  outliers: [...document.querySelectorAll("#fleet text.bad")].map((text) => text.textContent.split(" ")[0]),
});
</script>"""


class Report(StoredResultTest):
    def render_large_report(self):
        paths = self.write_documents(load_sample("sweep"), *generate_fleet(999, slow_index=137))
        return self.run_pairbench("report", *paths, "-o", "-", status=1).stdout

    def test_the_page_is_self_contained(self):
        source = self.run_pairbench(
            "report", SAMPLE_DIRECTORY / "sweep-v1.json", SAMPLE_DIRECTORY / "accept-v1.json", "-o", "-"
        ).stdout
        page = ParsedPage(source)
        self.assertIn("<h1>PASSED", source)
        self.assertEqual(
            [value for name, value in page.attributes if name in ("src", "href") and value[0] != "#"], []
        )
        self.assertNotRegex(source, r"url\(|@import|<script|<link")

    @unittest.skipUnless(CHROMIUM, "Chromium is not installed")
    def test_1000_results_stay_readable_in_chromium(self):
        path = self.directory / "page.html"
        path.write_text(re.sub("<meta http-equiv.*", "", self.render_large_report()) + LAYOUT_SCRIPT)
        # The sandbox cannot start as root, as in a container.
        options = ["--no-sandbox"] if os.geteuid() == 0 else []
        options += [
            "--headless",
            "--disable-gpu",
            "--disable-background-networking",
            "--window-size=1280,900",
            f"--user-data-dir={self.directory}/profile",
        ]
        dom = subprocess.run(
            [CHROMIUM, *options, "--dump-dom", path.as_uri()],
            capture_output=True,
            encoding="utf-8",
            check=True,
            timeout=180,
        ).stdout
        layout = json.loads(re.search("<title>(.*?)</title>", dom).group(1))
        self.assertLess(layout["verdictTop"], 100)
        self.assertLess(layout["height"], 10 * 900)
        self.assertFalse(layout["horizontalScroll"])
        self.assertEqual(layout["clipped"], [])
        self.assertEqual(
            layout["sections"], ["fleet", "breakdown", "timeline", "scaling", "errors", "telemetry"]
        )
        self.assertEqual(layout["outliers"], ["node0137"])
