#!/usr/bin/env python3
"""Renders each sprite of sprites.svg into assets/sprites. Needs `rsvg-convert`, from librsvg."""

import subprocess
from pathlib import Path
from xml.etree import ElementTree

SVG = "http://www.w3.org/2000/svg"
PIXELS_PER_UNIT = 2
# How much the ground is foreshortened in a sprite sheet, which is seen from the south and above.
TILT = 0.72

ElementTree.register_namespace("", SVG)


def markup(element):
    return ElementTree.tostring(element, encoding="unicode")


def stacked(sprite, degrees):
    """A solid seen at a slant: each slice turned, foreshortened, and repeated up through its heights."""
    layers = []
    for piece in sprite:
        low, high = map(int, piece.get("data-heights").split())
        for height in range(low, high + 1):
            pose = f"translate(0 {-height}) scale(1 {TILT}) rotate({-degrees})"
            layers.append(f'<g transform="{pose}">{markup(piece)}</g>')
    return "".join(layers)


def frames(sprite):
    """One drawing, or one for each direction, counter-clockwise from +X."""
    count = int(sprite.get("data-directions", 0))
    if count:
        return [stacked(sprite, 360 * index / count) for index in range(count)]
    return ["".join(map(markup, sprite))]


def document(sprite, definitions):
    width, height, view = int(sprite.get("width")), int(sprite.get("height")), sprite.get("viewBox")
    cells = [
        f'<svg x="{index * width}" width="{width}" height="{height}" viewBox="{view}">{frame}</svg>'
        for index, frame in enumerate(frames(sprite))
    ]
    return f'<svg xmlns="{SVG}" width="{len(cells) * width}" height="{height}">{definitions}{"".join(cells)}</svg>'


def main():
    art = Path(__file__).resolve().parent
    source = ElementTree.parse(art / "sprites.svg").getroot()
    definitions = markup(source.find(f"{{{SVG}}}defs"))
    for sprite in source.findall(f"{{{SVG}}}svg"):
        png = art.parent / "assets" / "sprites" / f"{sprite.get('id')}.png"
        command = ["rsvg-convert", "--zoom", str(PIXELS_PER_UNIT), "--output", png]
        subprocess.run(command, input=document(sprite, definitions), text=True, check=True)


if __name__ == "__main__":
    main()
