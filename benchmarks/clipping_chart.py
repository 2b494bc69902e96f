#!/usr/bin/env python3
"""Prints an SVG of the squared error against the clipping point: docs/clipping.svg."""

import math
import random

from chart import svg, text

LEFT, TOP, WIDTH, HEIGHT = 60, 24, 480, 260
FLOOR_DB = -40
COLOURS = {4: "#c05621", 6: "#2f855a", 8: "#2b6cb0"}


def error_db(magnitudes: list[float], clip: float, bits: int) -> float:
    """The squared error of symmetric codes that end at `clip`, over the values' own squares."""
    scale = clip / (2 ** (bits - 1) - 1)
    noise = sum((x - scale * round(min(x, clip) / scale)) ** 2 for x in magnitudes)
    return 10 * math.log10(noise / sum(x * x for x in magnitudes))


def place(share: float, decibels: float) -> tuple[float, float]:
    return LEFT + WIDTH * share, TOP + HEIGHT * decibels / FLOOR_DB


def axes() -> list[str]:
    bottom = TOP + HEIGHT
    parts = [f'<path d="M{LEFT} {TOP}V{bottom}h{WIDTH}" fill="none" stroke="black"/>']
    for decibels in range(0, FLOOR_DB - 1, -10):
        parts.append(text(LEFT - 6, place(0, decibels)[1] + 4, f"{decibels} dB", "end"))
    for percent in range(0, 101, 25):
        parts.append(text(place(percent / 100, 0)[0], bottom + 16, f"{percent}%", "middle"))
    caption = "Clipping point, as a share of the largest magnitude; 100% is min/max"
    parts.append(text(LEFT + WIDTH / 2, bottom + 36, caption, "middle"))
    parts.append(text(LEFT + 8, TOP - 8, "Squared error over the signal; lower is better"))
    return parts


def curve(magnitudes: list[float], bits: int) -> list[str]:
    peak = max(magnitudes)
    errors = {i / 100: error_db(magnitudes, peak * i / 100, bits) for i in range(1, 101)}
    best = min(errors, key=lambda share: errors[share])
    points = " ".join("{:.1f},{:.1f}".format(*place(*point)) for point in errors.items())
    x, y = place(best, errors[best])
    return [
        f'<polyline points="{points}" fill="none" stroke="{COLOURS[bits]}" stroke-width="2"/>',
        f'<circle cx="{x:.1f}" cy="{y:.1f}" r="4" fill="{COLOURS[bits]}"/>',
        text(x, y - 10, f"{errors[1] - errors[best]:.1f} dB better", "middle"),
        text(LEFT + WIDTH + 6, place(1, errors[1])[1] + 4, f"{bits} bits"),
    ]


def main() -> None:
    generator = random.Random(1)
    magnitudes = [generator.expovariate(1) for _ in range(65536)]
    parts = axes() + [part for bits in COLOURS for part in curve(magnitudes, bits)]
    print(svg(LEFT + WIDTH + 60, TOP + HEIGHT + 48, parts), end="")


if __name__ == "__main__":
    main()
