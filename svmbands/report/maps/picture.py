"""The picture of a predicted map.

Pillow draws it, since matplotlib would take as long for each frame as finding the gas does.
"""

import io
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont

from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.report.colours import INK, PALE, shorten
from svmbands.report.fonts import escaped, font_for, usual_font

# These sizes are in the picture's pixels. They match the width and type size of the other figures.
_WIDTH, _TALLEST, _LEFT, _RIGHT, _TOP, _LINE = 1380, 930, 130, 40, 60, 36
_TEXT, _TITLE, _TICK = 24, 26, 10
_MOST_TICKS = 6
# A palette is written five times as fast as full colour. Up to `_INK` it holds shades from white,
# which smooth the letters. The colours of the classes, at most 66, follow.
_INK, _PALE, _CLASSES = 63, 64, 65
_STRIPES = 70  # across a map: fine enough for a small overlap, and still plain to see


def map_picture(
    classes: Ints, present: Bools, names: list[str], colours: Floats, title: str, simulated: bool
) -> bytes:
    """Return a class map as the bytes of a PNG file, with axes, a title and a legend.

    A mixture is striped in the colours of the gases that are `present`.
    """
    rows, columns = classes.shape
    zoom = min((_WIDTH - _LEFT - _RIGHT) / columns, _TALLEST / rows)
    width, height = max(1, round(zoom * columns)), max(1, round(zoom * rows))
    step = max(1, int(1 / zoom))
    per_row = 4 if len(names) <= 4 else 3
    shown, is_mixed = _striped(classes[::step, ::step], present[::step, ::step])
    left = _LEFT + (_WIDTH - _LEFT - _RIGHT - width) // 2
    bottom = _TOP + height
    picture = Image.new("L", (_WIDTH, bottom + _LINE * (3 + -(-len(names) // per_row))))
    filled = Image.fromarray((_CLASSES + shown).astype(np.uint8))
    picture.paste(filled.resize((width, height), Image.Resampling.NEAREST), (left, _TOP))

    draw, font = ImageDraw.Draw(picture), _font(_TEXT, usual_font())
    title = shorten(title, 50) + (" (model trained on simulated data)" if simulated else "")
    title, title_font = _legible(title, escaped(title), _TITLE)
    start = max(0, min(left, _WIDTH - draw.textlength(title, title_font) - _TICK))
    draw.text((start, _TOP - 14), title, _INK, title_font, "ls")
    draw.line([(left - 1, _TOP), (left - 1, bottom), (left + width, bottom)], _INK, 2)
    for column in _ticks(columns, width):
        x = left + (column + 0.5) * zoom
        draw.line([(x, bottom), (x, bottom + _TICK)], _INK, 2)
        draw.text((x, bottom + 2 * _TICK), str(column), _INK, font, "mt")
    for row in _ticks(rows, height):
        y = _TOP + (row + 0.5) * zoom
        draw.line([(left - _TICK, y), (left, y)], _INK, 2)
        draw.text((left - 2 * _TICK, y), str(row), _INK, font, "rm")
    label = "Column (pixels)"
    if is_mixed:
        label += "; stripes mark a mixture of those colours' gases"
    draw.text((left + width / 2, bottom + 2 * _LINE), label, _INK, font, "ms")
    upright = Image.new("L", (8 * _TEXT, _LINE))
    ImageDraw.Draw(upright).text((4 * _TEXT, _LINE / 2), "Row (pixels)", "white", font, "mm")
    corner = left - _LEFT + _TICK, max(0, _TOP + height // 2 - 4 * _TEXT)
    draw.bitmap(corner, upright.transpose(Image.Transpose.ROTATE_90), _INK)

    labels = [_legible(shorten(name), f"Class {n}", _TEXT) for n, name in enumerate(names)]
    pitch = max(draw.textlength(*each) for each in labels) + 2 * _LINE
    pitch = min(pitch, _WIDTH / per_row)
    for place, (name, label_font) in enumerate(labels):
        x = (_WIDTH - pitch * min(per_row, len(names))) / 2 + pitch * (place % per_row) + _TICK
        y = bottom + _LINE * (3 + place // per_row)
        draw.rectangle((x, y - _TICK, x + _LINE, y + _TICK), _CLASSES + place, _PALE, 2)
        draw.text((x + _LINE + _TICK, y), name, _INK, label_font, "lm")
    shades = np.linspace((255, 255, 255), ImageColor.getrgb(INK), _INK + 1)
    palette = np.vstack([shades, ImageColor.getrgb(PALE), 255 * colours])
    picture.putpalette(palette.round().astype(np.uint8).tobytes())
    buffer = io.BytesIO()
    picture.save(buffer, "png", compress_level=1, dpi=(200, 200))
    return buffer.getvalue()


def _striped(classes: Ints, present: Bools) -> tuple[Ints, bool]:
    """Return the classes to show, and whether any pixel holds a mixture.

    In a mixture, the gases that are present take turns in diagonal stripes.
    """
    classes = classes.copy()
    rows, columns = np.nonzero(present.sum(axis=2) > 1)
    if len(rows):
        gases = present[rows, columns].cumsum(axis=1)
        turn = (rows + columns) // max(2, max(classes.shape) // _STRIPES) % gases[:, -1]
        classes[rows, columns] = 1 + (gases > turn[:, None]).argmax(axis=1)
    return classes, bool(len(rows))


def _ticks(length: int, drawn: int) -> range:
    """Return round pixel numbers for the ticks of one side, with fewer if it is drawn short."""
    most = max(1, round(_MOST_TICKS * drawn / _TALLEST))
    steps = (digit * 10**power for power in range(10) for digit in (1, 2, 5))
    return range(0, length, next(step for step in steps if step * most >= length))


def _legible(text: str, stand_in: str, size: int) -> tuple[str, ImageFont.FreeTypeFont]:
    font = font_for(text)
    return (text, _font(size, font)) if font else (stand_in, _font(size, usual_font()))


@cache
def _font(size: int, file: Path) -> ImageFont.FreeTypeFont:
    # A distribution may move the usual font to the system's, where Pillow looks by name.
    return ImageFont.truetype(file, size)
