#!/usr/bin/env python3
"""Runs the benchmarks, interleaved, and prints each job's speed as a ratio to its peer's."""

import argparse
import json
import platform
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from chart import Bar, draw
from jobs import CHARTED, DURATIONS, SECTIONS, Job

KI, MI = 1 << 10, 1 << 20
SIZES = {"64 Ki": 64 * KI, "1 Mi": MI, "16 Mi": 16 * MI, "32 Mi": 32 * MI}
SHAPES, CALIBRATION = "Awkward shapes", "Calibration"


@dataclass(frozen=True)
class Results:
    """The shortest time in nanoseconds, by "kernel/implementation" and count."""

    times: dict[tuple[str, int], float]
    title: str

    def ratio(self, name: str, peer: str, count: int = 64 * KI) -> float | None:
        ours, theirs = self.times.get((name, count)), self.times.get((peer, count))
        return theirs / ours if ours and theirs else None


def measure(program: Path, repetitions: int, pattern: str, cpu: str) -> Results:
    command = [
        str(program),
        f"--benchmark_filter={pattern}",
        f"--benchmark_repetitions={repetitions}",
        "--benchmark_min_time=0.001",
        "--benchmark_enable_random_interleaving=true",
        "--benchmark_format=json",
    ]
    report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    times: dict[tuple[str, int], float] = {}
    for run in report["benchmarks"]:
        if run["run_type"] == "iteration":
            name, count = run["name"].rsplit("/", 1)
            key = (name, int(count))
            times[key] = min(times.get(key, run["real_time"]), run["real_time"])
    context = report["context"]
    title = f"{cpu}, back end {context['backend']}, compiler {context['compiler']}"
    return Results(times, title)


def print_table(title: str, header: list[str], rows: list[list[str]]) -> None:
    for row in ([title, *header], ["---"] * (1 + len(header)), *rows):
        print("| " + " | ".join(row) + " |")
    print()


def cell(ratio: float | None) -> str:
    return "" if ratio is None else f"{ratio:.{4 if ratio < 0.02 else 2}f}"


def print_jobs(title: str, jobs: list[Job], results: Results) -> None:
    sizes = {name: n for name, n in SIZES.items() if (jobs[0].benchmark, n) in results.times}
    rows = []
    for job in jobs:
        ratios = [results.ratio(job.benchmark, job.peer.benchmark, n) for n in sizes.values()]
        missed = job.target and ratios[0] and float(cell(ratios[0])) < job.target
        target = f"{job.target}{', missed' if missed else ''}" if job.target else ""
        rows.append([job.name, job.peer.name, *map(cell, ratios), target])
    print_table(title, ["Over", *sizes, "Target"], rows)


def print_durations(results: Results) -> None:
    rows = []
    for job in DURATIONS:
        time = results.times[job.benchmark, 64 * KI] / job.nanoseconds
        limit = f"{job.limit}{', missed' if time > job.limit else ''}" if job.limit else ""
        rows.append([job.name, cell(time), limit])
    print_table(CALIBRATION, ["Time", "At most"], rows)


def print_shapes(results: Results) -> None:
    """Each job of shapes.hpp by its number of columns, over the scalar back end."""
    table: dict[str, dict[int, str]] = {}
    for name, _ in sorted(results.times):
        if found := re.fullmatch(r"shape_(.+)_(\d+)/quantmath", name):
            ratio = results.ratio(name, name.replace("/quantmath", "/scalar"))
            table.setdefault(found[1].replace("_", " "), {})[int(found[2])] = cell(ratio)
    widths = sorted({width for cells in table.values() for width in cells})
    rows = [[job.capitalize(), *(cells[n] for n in widths)] for job, cells in table.items()]
    print_table("Over the scalar back end", [str(width) for width in widths], rows)


def chart(results: Results) -> str:
    bars = [
        Bar(job.name, job.peer.name, ratio)
        for job in CHARTED
        if (ratio := results.ratio(job.benchmark, job.peer.benchmark))
    ]
    title = "quantmath's speed over another library's, at the same job"
    return draw(title, f"{results.title}, 65,536 elements, logarithmic scale", bars)


def print_gains(results: Results, baseline: Results) -> None:
    """Each of our jobs over the same job in another build."""
    rows = []
    for name, count in sorted(results.times):
        if name.endswith("/quantmath") and count == 64 * KI:
            gain = baseline.times[name, count] / results.times[name, count]
            rows.append([name.removesuffix("/quantmath"), cell(gain)])
    print_table(f"Over: {baseline.title}", ["64 Ki"], rows)


def main() -> None:
    built = Path(__file__).resolve().parents[1] / "build/bench/benchmarks/quantmath_benchmarks"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=built)
    parser.add_argument("--repetitions", type=int, default=100)
    parser.add_argument("--quick", action="store_true", help="one repetition: only a smoke test")
    parser.add_argument("--only", default="", metavar="REGEX", help="only these tables or jobs")
    parser.add_argument("--chart", type=Path, help="also draw ten jobs into this SVG file")
    parser.add_argument("--cpu", default=platform.machine(), help="its name, for the titles")
    parser.add_argument("--baseline", type=Path, help="also compare with this build of the program")
    options = parser.parse_args()
    if not options.program.is_file():
        sys.exit(f"{options.program} is not there: benchmarks/run builds it")

    wanted = re.compile(options.only, re.IGNORECASE).search
    sections = {
        title: [job for job in jobs if wanted(title) or wanted(job.name)]
        for title, jobs in SECTIONS.items()
    }
    jobs = [job for jobs in sections.values() for job in jobs]
    names = {name for job in jobs for name in (job.benchmark, job.peer.benchmark)}
    names |= {"shape_.*"} if wanted(SHAPES) else set()
    names |= {job.benchmark for job in DURATIONS if wanted(CALIBRATION)}
    if not names:
        sys.exit(f"no table or job matches {options.only}")
    pattern = f"^({'|'.join(sorted(names))})/({'|'.join(map(str, SIZES.values()))})$"
    if options.quick:
        options.repetitions, pattern = 1, "."
    results = measure(options.program, options.repetitions, pattern, options.cpu)
    print(results.title + "\n")
    for title, chosen in sections.items():
        if chosen:
            print_jobs(title, chosen, results)
    if wanted(CALIBRATION):
        print_durations(results)
    if wanted(SHAPES):
        print_shapes(results)
    if options.baseline:
        print_gains(results, measure(options.baseline, options.repetitions, pattern, options.cpu))
    if options.chart:
        options.chart.write_text(chart(results), encoding="utf-8")


if __name__ == "__main__":
    main()
