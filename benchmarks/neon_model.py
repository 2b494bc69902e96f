#!/usr/bin/env python3
"""Prints the modelled speed of the compiled AArch64 inner loops over their peers'.

In brackets are llvm-mca's cycles per 16 elements.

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
class Loop:
    """A loop is known by an instruction, of which it has `per_16` for 16 elements, and others.

    A search takes each element through its loops several `times`, and is written for 8 at once.
    """

    marker: str
    per_16: float = 4
    needs: tuple[str, ...] = ()
    times: int = 1


@dataclass(frozen=True)
class Kernel:
    """A call, and the loops that each element goes through. A peer may lack some figures."""

    name: str
    call: str
    loops: tuple[Loop, ...]
    peer: str
    peer_cycles: tuple[float | None, float | None, float | None]


# The peers' cycles are from the same model, for their NEON kernels compiled with Clang 19.
XNNPACK_QUANTIZE = (28, 10.5, 5.3)
XNNPACK_DEQUANTIZE = (18.5, 11, 5.5)
GGML_Q8_0 = (None, 23, 10.5)
PEAKS = Loop("umax", 3.5)
KERNELS = (
    Kernel("Quantize, `kArmNN`", "qm::Quantize(values, codes, params)",
           (Loop("fcvtas", needs=("fmla",)),), "XNNPACK", XNNPACK_QUANTIZE),
    Kernel("Quantize, `kOnnx`", "qm::Quantize(values, codes, params, qm::kOnnx)",
           (Loop("fcvtns", needs=("fmla",)),), "XNNPACK", XNNPACK_QUANTIZE),
    Kernel("Quantize, reciprocal", "qm::Quantize(values, codes, params, qm::kXnnpack)",
           (Loop("fcvtns"),), "XNNPACK", XNNPACK_QUANTIZE),
    Kernel("Dequantize", "qm::Dequantize(codes, values, params)",
           (Loop("fmul"),), "XNNPACK", XNNPACK_DEQUANTIZE),
    Kernel("Requantize", "qm::Requantize(sums, codes, multiplier, params.zero_point)",
           (Loop("sqrdmulh"),), "gemmlowp", (43.5, 14.5, 7.3)),
    Kernel("A layer, per channel", "qm::RequantizePerChannel(sums, codes, pairs, Other(sums), 0)",
           (Loop("sqrdmulh", needs=("uzp1", "sqadd")),), "None", (None, None, None)),
    Kernel("`DequantizeAccumulators`",
           "qm::DequantizeAccumulators(sums, values, scales, sums, scales, sums, scales, "
           "qm::kXnnpack)",
           (Loop("fmla"),), "None", (None, None, None)),
    Kernel("A dynamic row's second pass",
           "(void)qm::QuantizeDynamicPerRow(values, codes, scales, sums, {1, 256}, qm::kXnnpack)",
           (Loop("fadd", needs=("uzp1",)),), "XNNPACK", (None, 10.6, 5.4)),
    Kernel("To halves", "qm::Cast(values, As<qm::Float16>(codes))",
           (Loop("fmin", needs=("fcvtn",)),), "XNNPACK", (None, 8.2, 4.1)),
    Kernel("From halves", "qm::Cast(As<qm::Float16>(codes), values)",
           (Loop("fmin", needs=("fcvtl",)),), "XNNPACK", (None, 8.2, 4.1)),
    Kernel("Int8 to int8", "qm::ConvertQuantized(codes, Other(codes), params, {1, 0})",
           (Loop("ssubl2", 1, needs=("sqrdmulh",)),), "XNNPACK", (None, 5.6, 2.9)),
    Kernel("An 8-bit table",
           "qm::ApplyLookupTable(codes, codes, As<qm::LookupTable<std::int8_t>>(codes)[0])",
           (Loop("tbl", 1),), "XNNPACK", (12.5, 11, 5.5)),
    Kernel("`FindRange`", "values[0] = qm::FindRange(values).min",
           (Loop("fmin"),), "XNNPACK", (21, 4, 2)),
    Kernel("Add", "qm::Add(codes, Other(codes), codes, params, params, params)",
           (Loop("sqxtn2", 1, needs=("shl", "smlal")),), "XNNPACK", (None, 23, 9)),
    Kernel("Multiply", "qm::Multiply(codes, Other(codes), codes, params, params, params)",
           (Loop("sqrdmulh", needs=("smull",)),), "XNNPACK", (None, 16, 8)),
    Kernel("To Q8_0", "(void)qm::ggml::Quantize(values, As<qm::ggml::Q8_0>(codes))",
           (PEAKS, Loop("fcvtas")), "ggml's Q8_0", GGML_Q8_0),
    Kernel("To Q4_0", "(void)qm::ggml::Quantize(values, As<qm::ggml::Q4_0>(codes))",
           (PEAKS, Loop("fcvtzs")), "ggml's Q8_0", GGML_Q8_0),
    Kernel("To Q4_K, its search", "(void)qm::ggml::Quantize(values, As<qm::ggml::Q4_K>(codes))",
           (Loop("frintn", 4, ("fadd",) * 6, 21), Loop("fmul", 12, ("fsub", *("fadd",) * 4), 22)),
           "None", (None, None, None)),
    Kernel("To E4M3", "qm::Cast(values, As<qm::Float8E4M3>(codes))",
           (Loop("fmla"),), "ggml's Q8_0", GGML_Q8_0),
    Kernel("From Q8_0", "qm::ggml::Dequantize(As<qm::ggml::Q8_0>(codes), values)",
           (Loop("scvtf"),), "XNNPACK", XNNPACK_DEQUANTIZE),
    Kernel("From Q4_0", "qm::ggml::Dequantize(As<qm::ggml::Q4_0>(codes), values)",
           (Loop("scvtf"),), "XNNPACK", XNNPACK_DEQUANTIZE),
    Kernel("From Q4_K", "qm::ggml::Dequantize(As<qm::ggml::Q4_K>(codes), values)",
           (Loop("fmla"),), "XNNPACK", XNNPACK_DEQUANTIZE),
    Kernel("From E4M3", "qm::Cast(As<qm::Float8E4M3>(codes), values)",
           (Loop("fmul"),), "XNNPACK", XNNPACK_DEQUANTIZE),
)  # fmt: skip


def run(command: list[str], text: str = "") -> str:
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def inner_loops(assembly: str) -> Iterator[list[str]]:
    """Yields the instructions of each loop that calls nothing and holds no other.

    It may have exits, which are taken to fall through. It may also be entered in its middle.
    """
    body: list[str] = []
    labels: dict[str, int] = {}
    for line in (raw.split("//")[0].strip() for raw in assembly.splitlines()):
        if line.endswith(":"):
            labels[line[:-1]] = len(body)
        elif line and line[0] not in ".#":
            body.append(line)
            branches = re.match(r"(b|b\.?(eq|ne|hi|hs|lo|ls|cc|cs|[gl][te])|[ct]bn?z)\b", line)
            closes = branches and line.split()[-1] in labels
            if closes:
                yield body[labels[line.split()[-1]] :]
                # An exit may also jump backward, so a loop that starts later can still be open.
                start = labels[line.split()[-1]]
                labels = {name: at for name, at in labels.items() if at > start}
            if line.split()[0] in ("b", "bl", "br", "ret"):
                body, labels = [], {}


def count(instructions: list[str], mnemonic: str) -> int:
    return sum(line.split()[0] == mnemonic for line in instructions)


def compiled(kernel: Kernel, compiler: list[str]) -> str:
    source = [str(HERE / "one_call.cpp"), f"-I{HERE.parent / 'include'}"]
    return run([*compiler, "-std=c++17", "-O2", "-S", "-o-", f"-DCALL={kernel.call}", *source])


def find(loop: Loop, assembly: str) -> list[str]:
    """The shortest loop over whole groups: the one for limits that are the whole type."""
    least = loop.per_16 if loop.times == 1 else loop.per_16 / 2
    found = [
        body
        for body in inner_loops(assembly)
        if count(body, loop.marker) >= least
        and all(count(body, m) >= loop.needs.count(m) for m in loop.needs)
    ]
    return min(found, key=lambda body: len(body) / count(body, loop.marker))


def without_false_waits(body: list[str]) -> Iterator[str]:
    """llvm-mca makes the pointer that a store advances wait for the stored data, as no CPU does.

    That matters where other addresses come from that pointer. There the store is split in two.
    """
    for line in body:
        store = re.fullmatch(r"(st.*\[(x\d+)\]), #?(\d+)", line)
        if store and any(re.fullmatch(rf"add\s.*, {store[2]}", other) for other in body):
            yield from (store[1], f"add {store[2]}, {store[2]}, {store[3]}")
        else:
            yield line


def cycles_per_16(loop: Loop, body: list[str], cpu: str) -> float:
    command = ["llvm-mca-19", "-mtriple=aarch64", f"-mcpu={cpu}", f"-iterations={ITERATIONS}"]
    report = run(command, "\n".join(without_false_waits(body)))
    total = re.findall(r"Total Cycles:\s+(\d+)", report)[0]
    return loop.times * int(total) / ITERATIONS / (count(body, loop.marker) / loop.per_16)


def cell(ours: float, theirs: float | None) -> str:
    return f"{theirs / ours:.2f} ({ours})" if theirs else f"({ours})"


def main() -> None:
    print("| Kernel | Peer | Compiler | Cortex-A55 | Neoverse N1 | Neoverse V2 |")
    print("|---|---|---|---|---|---|")
    for kernel in KERNELS:
        for name, compiler in COMPILERS.items():
            assembly = compiled(kernel, compiler)
            bodies = {loop: find(loop, assembly) for loop in kernel.loops}
            cycles = [
                round(sum(cycles_per_16(loop, body, cpu) for loop, body in bodies.items()), 1)
                for cpu in CPUS
            ]
            cells = " | ".join(map(cell, cycles, kernel.peer_cycles))
            print(f"| {kernel.name} | {kernel.peer} | {name} | {cells} |")
            if "--loops" in sys.argv:
                print("\n\n".join(map("\n".join, bodies.values())), file=sys.stderr)


if __name__ == "__main__":
    main()
