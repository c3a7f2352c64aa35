"""The time ratios as a bar chart that takes its colour from the page around it."""

from pathlib import Path

LEFT, WIDTH, ROW = 92, 200, 28


def save(ratios, path):
    scale = WIDTH / max(1.25, *ratios.values())
    bottom, even = 26 + ROW * len(ratios), LEFT + scale
    shapes = [
        f'<text x="{even:.0f}" y="14" text-anchor="middle">PyTorch = 1</text>',
        f'<path d="M{even:.0f} 20V{bottom}" stroke="currentColor" stroke-dasharray="3 3"/>',
    ]
    for row, (name, ratio) in enumerate(ratios.items()):
        top, end = 28 + ROW * row, LEFT + scale * ratio
        shapes += [
            f'<text x="{LEFT - 8}" y="{top + 14}" text-anchor="end">{name}</text>',
            f'<rect x="{LEFT}" y="{top}" width="{end - LEFT:.0f}" height="19" opacity="0.25"/>',
            f'<text x="{LEFT + 6}" y="{top + 14}">{ratio:.2f}</text>',
        ]
    Path(path).write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{LEFT + WIDTH + 20}" '
        f'height="{bottom + 4}" role="img" font-size="13" fill="currentColor">\n'
        "<title>minigrad's time over PyTorch's, by workload; shorter is faster</title>\n"
        + "\n".join(shapes)
        + "\n</svg>\n"
    )
