"""Draws ratios to a peer as an SVG bar chart."""

from dataclasses import dataclass
from math import log2

PEERS, PEER, DOUBLING, ROW = 280, 450, 80, 22  # Pixels.


@dataclass(frozen=True)
class Bar:
    job: str
    peer: str
    ratio: float


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{words}</text>'


def svg(width: float, height: float, parts: list[str]) -> str:
    size = f'width="{width:.0f}" height="{height:.0f}"'
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    )
    return "\n".join([head, f'<rect {size} fill="white"/>', *parts, "</svg>\n"])


def draw(title: str, subtitle: str, bars: list[Bar]) -> str:
    """The scale is logarithmic, so that twice as fast and half as fast are equally long."""
    parts = [
        f'<g font-size="15" font-weight="bold">{text(12, 24, title)}</g>',
        text(12, 42, subtitle),
        text(PEER, 66, "as fast as the peer", "middle"),
    ]
    y = 76
    for bar in bars:
        end = PEER + DOUBLING * log2(bar.ratio)
        colour = "#2b6cb0" if round(bar.ratio, 2) >= 1 else "#c05621"
        shape = (
            f'x="{min(PEER, end):.0f}" y="{y}" width="{max(abs(end - PEER), 2):.0f}" height="15"'
        )
        parts += [
            text(12, y + 12, bar.job),
            text(PEERS, y + 12, bar.peer),
            f'<rect {shape} fill="{colour}"/>',
            text(max(PEER, end) + 8, y + 12, f"{bar.ratio:.2f} times"),
        ]
        y += ROW
    parts.append(f'<path d="M{PEER} 70V{y}" stroke="black"/>')
    return svg(PEER + DOUBLING * log2(max([2.0, *(bar.ratio for bar in bars)])) + 90, y + 8, parts)
