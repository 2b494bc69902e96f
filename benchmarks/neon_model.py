#!/usr/bin/env python3
"""Prints llvm-mca's modelled cycles per 16 elements for the compiled AArch64 inner loops.

Needs Debian's llvm-19, clang-19 and aarch64-linux-gnu-g++. The model knows no caches or branches.
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
CPUS = ("cortex-a55", "neoverse-n1", "neoverse-v2")
COMPILERS = {
    "GCC": ["aarch64-linux-gnu-g++"],
    "Clang": ["clang++-19", "--target=aarch64-linux-gnu"],
}
ITERATIONS = 1000


@dataclass(frozen=True)
class Kernel:
    """A call, and how to know its main loop: by an instruction it has four of per 16 elements."""

    name: str
    call: str
    marker: str
    peer: str
    peer_cycles: tuple[float, float, float]
    needs: str = ""


# The peers' cycles are from the same model, for their NEON kernels compiled with Clang 19.
XNNPACK_QUANTIZE = (28, 10.5, 5.3)
KERNELS = (
    Kernel("Quantize, `kArmNN`", "qm::Quantize(values, codes, params)",
           "fcvtas", "XNNPACK", XNNPACK_QUANTIZE, needs="fmla"),
    Kernel("Quantize, `kOnnx`", "qm::Quantize(values, codes, params, qm::kOnnx)",
           "fcvtns", "XNNPACK", XNNPACK_QUANTIZE, needs="fmla"),
    Kernel("Quantize, reciprocal", "qm::Quantize(values, codes, params, qm::kXnnpack)",
           "fcvtns", "XNNPACK", XNNPACK_QUANTIZE),
    Kernel("Dequantize", "qm::Dequantize(codes, values, params)",
           "fmul", "XNNPACK", (18.5, 11, 5.5)),
    Kernel("Requantize", "qm::Requantize(sums, codes, multiplier, params.zero_point)",
           "sqrdmulh", "gemmlowp", (43.5, 14.5, 7.3)),
    Kernel("`FindRange`", "values[0] = qm::FindRange(values).min",
           "fmin", "XNNPACK", (21, 4, 2)),
)  # fmt: skip


def run(command: list[str], text: str = "") -> str:
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def inner_loops(assembly: str) -> Iterator[list[str]]:
    """Yields the instructions of each loop that has no branch but its last."""
    body: list[str] = []
    labels: dict[str, int] = {}
    for line in (raw.split("//")[0].strip() for raw in assembly.splitlines()):
        if line.endswith(":"):
            labels[line[:-1]] = len(body)
        elif line and line[0] not in ".#":
            body.append(line)
            if re.match(r"(b|bl|b\.?(eq|ne|hi|hs|lo|ls|cc|cs|[gl][te])|[ct]bn?z|ret)\b", line):
                if line.split()[-1] in labels:
                    yield body[labels[line.split()[-1]] :]
                body, labels = [], {}


def count(loop: list[str], mnemonic: str) -> int:
    return sum(line.split()[0] == mnemonic for line in loop)


def main_loop(kernel: Kernel, compiler: list[str]) -> list[str]:
    """The shortest loop over whole blocks: the one for limits that are the whole type."""
    source = [str(HERE / "one_call.cpp"), f"-I{HERE.parent / 'include'}"]
    flags = ["-std=c++17", "-O2", "-S", "-o-", f"-DCALL={kernel.call}"]
    loops = [
        loop
        for loop in inner_loops(run([*compiler, *flags, *source]))
        if count(loop, kernel.marker) >= 4 and (not kernel.needs or count(loop, kernel.needs))
    ]
    return min(loops, key=lambda loop: len(loop) / count(loop, kernel.marker))


def cycles_per_16(loop: list[str], marker: str, cpu: str) -> float:
    command = ["llvm-mca-19", "-mtriple=aarch64", f"-mcpu={cpu}", f"-iterations={ITERATIONS}"]
    total = re.findall(r"Total Cycles:\s+(\d+)", run(command, "\n".join(loop)))[0]
    return int(total) / ITERATIONS / (count(loop, marker) / 4)


def main() -> None:
    print("| Kernel | Peer | Compiler | Cortex-A55 | Neoverse N1 | Neoverse V2 |")
    print("|---|---|---|---|---|---|")
    for kernel in KERNELS:
        for name, compiler in COMPILERS.items():
            loop = main_loop(kernel, compiler)
            cycles = [round(cycles_per_16(loop, kernel.marker, cpu), 1) for cpu in CPUS]
            pairs = zip(cycles, kernel.peer_cycles, strict=True)
            cells = " | ".join(f"{ours} / {theirs} = {ours / theirs:.2f}" for ours, theirs in pairs)
            print(f"| {kernel.name} | {kernel.peer} | {name} | {cells} |")
            if "--loops" in sys.argv:
                print("\n".join(loop), file=sys.stderr)


if __name__ == "__main__":
    main()
