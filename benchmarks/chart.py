"""Draws ratios to a peer as an SVG bar chart."""

from dataclasses import dataclass
from itertools import groupby

LEFT, UNIT, ROW = 390, 150, 17


@dataclass(frozen=True)
class Bar:
    group: str
    label: str
    ratio: float


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{words}</text>'


def svg(width: float, height: float, parts: list[str]) -> str:
    size = f'width="{width:.0f}" height="{height:.0f}"'
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    )
    return "\n".join([head, f'<rect {size} fill="white"/>', *parts, "</svg>\n"])


def draw(bars: list[Bar]) -> str:
    parts = [text(LEFT + UNIT, 20, "peer = 1; longer is faster", "middle")]
    y = 32
    for group, members in groupby(bars, key=lambda bar: bar.group):
        parts.append(text(12, y + 12, group))
        for bar in members:
            width = bar.ratio * UNIT
            colour = "#2b6cb0" if round(bar.ratio, 2) >= 1 else "#c05621"
            parts += [
                text(LEFT - 6, y + 12, bar.label, "end"),
                f'<rect x="{LEFT}" y="{y}" width="{width:.0f}" height="14" fill="{colour}"/>',
                text(LEFT + max(width, UNIT) + 6, y + 12, f"{bar.ratio:.2f}"),
            ]
            y += ROW
        y += ROW // 2
    parts.append(f'<path d="M{LEFT + UNIT} 26V{y}" stroke="black" stroke-dasharray="4 3"/>')
    right = LEFT + UNIT * max([2.0, *(bar.ratio for bar in bars)]) + 50
    return svg(right, y + 8, parts)
