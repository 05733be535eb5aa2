"""The shapes of a drawing. y grows downwards, and a color is "#rrggbb" or "#rrggbbaa"."""

import base64
from collections.abc import Iterable, Sequence

__all__ = ["Shape", "circle", "line", "picture", "polygon", "rect", "text"]

Shape = dict[str, object]


def rect(x: float, y: float, width: float, height: float, color: str) -> Shape:
    return {"shape": "rect", "x": x, "y": y, "width": width, "height": height, "color": color}


def circle(x: float, y: float, radius: float, color: str) -> Shape:
    return {"shape": "circle", "x": x, "y": y, "radius": radius, "color": color}


def line(points: Iterable[Sequence[float]], width: float, color: str) -> Shape:
    return {"shape": "line", "points": list(points), "width": width, "color": color}


def polygon(points: Iterable[Sequence[float]], color: str) -> Shape:
    return {"shape": "polygon", "points": list(points), "color": color}


def text(x: float, y: float, text: str, height: float, color: str) -> Shape:
    return {"shape": "text", "x": x, "y": y, "text": text, "height": height, "color": color}


def picture(x: float, y: float, width: float, height: float, png: bytes) -> Shape:
    encoded = base64.b64encode(png).decode()
    return {"shape": "picture", "x": x, "y": y, "width": width, "height": height, "png": encoded}
