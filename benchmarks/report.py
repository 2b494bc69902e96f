#!/usr/bin/env python3
"""Runs the benchmarks, interleaved, and prints tables of throughput as ratios to the peers."""

import argparse
import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from chart import Bar, draw

KI, MI = 1 << 10, 1 << 20
SIZES = (4 * KI, 64 * KI, MI, 32 * MI)
SHORT_SIZES = (16, 23, 40, 100, 256)

# Each row is: label, benchmark, the benchmark that it is divided by.
MAIN_ROWS = (
    ("Quantize, `kArmNN`", "quantize_armnn", "quantize/peer"),
    ("Quantize, `kOnnx`", "quantize_onnx", "quantize/peer"),
    ("Quantize, reciprocal", "quantize_reciprocal", "quantize/peer"),
    ("Dequantize", "dequantize", "dequantize/peer"),
    ("Requantize", "requantize", "requantize/peer"),
    ("`FindRange`", "range", "range/bare"),
)
PEER_NAMES = {
    "quantize/peer": "XNNPACK quantize",
    "dequantize/peer": "XNNPACK dequantize",
    "requantize/peer": "gemmlowp",
    "softmax/peer": "XNNPACK softmax",
    "broadcast_none/quantmath": "equal shapes",
    "range/bare": "bare read",
    "copy_bytes/bare": "byte copy",
}


@dataclass(frozen=True)
class Results:
    """The shortest time in nanoseconds, by "kernel/implementation" and count."""

    times: dict[tuple[str, int], float]
    title: str

    def ratio(self, name: str, peer: str, count: int) -> float | None:
        ours, theirs = self.times.get((name, count)), self.times.get((peer, count))
        return theirs / ours if ours and theirs else None

    def cell(self, name: str, peer: str, count: int) -> str:
        ratio = self.ratio(name, peer, count)
        return "" if ratio is None else f"{ratio:.2f}"


def measure(program: Path, repetitions: int, pattern: str) -> Results:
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
    return Results(times, f"Back end {context['backend']}, compiler {context['compiler']}")


def size_name(count: int) -> str:
    return (
        f"{count // MI} Mi" if count >= MI else f"{count // KI} Ki" if count >= KI else str(count)
    )


def print_table(header: list[str], rows: list[list[str]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(row) + " |")
    print()


def print_main(results: Results) -> None:
    rows = []
    for label, kernel, peer in MAIN_ROWS:
        cells = []
        for count in SIZES:
            names = (f"{kernel}/quantmath", peer.split("/")[0] + "/bare", f"{kernel}/scalar")
            ours, limit, floor = (results.cell(name, peer, count) for name in names)
            cells.append(f"**{ours}** ({floor} to {limit})" if ours else "no peer")
        speed = 64 * KI / results.times[f"{kernel}/quantmath", 64 * KI]
        rows.append([label, PEER_NAMES[peer], *cells, f"{speed:.1f}"])
    print_table(["Kernel", "Over", *map(size_name, SIZES), "Elements per ns at 64 Ki"], rows)


def print_others(results: Results) -> None:
    """Every other kernel, over the per-tensor peer of its family or else over a copy."""
    main = {f"{kernel}/quantmath" for _, kernel, _ in MAIN_ROWS}
    families = {peer.split("/")[0]: peer for peer in PEER_NAMES}
    families |= {"choose": "range/bare", "broadcast": "broadcast_none/quantmath"}
    sizes = (64 * KI, MI, 10 * MI)
    rows = []
    for name in sorted({name for name, _ in results.times if name.endswith("/quantmath")} - main):
        peer = families.get(name.split("/")[0].split("_")[0], "copy_bytes/bare")
        ratios = [results.cell(name, peer, count) for count in sizes]
        rows.append([name.split("/")[0], PEER_NAMES[peer], *ratios, growth(results, name)])
    for name in ("copy_floats/bare", "copy_bytes/bare"):
        rows.append([name.split("/")[0], "", "", "", "", growth(results, name)])
    print_table(["Benchmark", "Over", *map(size_name, sizes), "Time, 10 Mi over 1 Mi"], rows)


def growth(results: Results, name: str) -> str:
    large = results.times.get((name, 10 * MI))
    return f"{large / results.times[name, MI]:.0f}" if large else ""


def print_short(results: Results) -> None:
    rows = [
        [label, *(results.cell(f"{kernel}/quantmath", f"{kernel}/scalar", n) for n in SHORT_SIZES)]
        for label, kernel, _ in MAIN_ROWS
    ]
    print_table(["Over the scalar loop", *map(size_name, SHORT_SIZES)], rows)


def bars(results: Results) -> list[Bar]:
    found = []
    for label, kernel, peer in MAIN_ROWS:
        for count in SIZES[1:]:
            ratio = results.ratio(f"{kernel}/quantmath", peer, count)
            if ratio is not None:
                group = f"{label.replace('`', '')} over {PEER_NAMES[peer].split()[0]}"
                found.append(Bar(group.replace("bare", "a bare read"), size_name(count), ratio))
    return found


def main() -> None:
    built = Path(__file__).resolve().parents[1] / "build/bench/benchmarks/quantmath_benchmarks"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=built)
    parser.add_argument("--repetitions", type=int, default=100)
    parser.add_argument("--quick", action="store_true", help="one repetition: only a smoke test")
    parser.add_argument("--main-only", action="store_true", help="only the first table")
    parser.add_argument("--only", metavar="REGEX", help="only these rows of the second table")
    parser.add_argument("--chart", type=Path, help="also draw the first table into this SVG file")
    options = parser.parse_args()
    if not options.program.is_file():
        sys.exit(f"{options.program} is not there: benchmarks/run builds it")

    kernels = "|".join(["quantize", *(kernel for _, kernel, _ in MAIN_ROWS)])
    pattern = f"^({kernels})/" if options.main_only else "."
    if options.only:
        pattern = f"{options.only}|/(peer|bare)/"
    results = measure(options.program, 1 if options.quick else options.repetitions, pattern)
    print(results.title + "\n")
    if options.only:
        print_others(results)
        return
    print_main(results)
    if not options.main_only:
        print_others(results)
        print_short(results)
    if options.chart:
        options.chart.write_text(draw(bars(results)), encoding="utf-8")


if __name__ == "__main__":
    main()
