"""Numbers, wavelengths and lists as the answer gives them."""

import math
from collections.abc import Sequence

import numpy as np

from svmbands.core.arrays import Tree
from svmbands.core.bands import unit_symbol

_MOST_LISTED = 10
MOST_BANDS = 15  # in a sentence; the table of bands has them all


def percent(share: float) -> str:
    """Return a share in per cent, without the sign. Only a flawless result is shown as 100."""
    if 0.9995 <= share < 1:
        return f"{100 * min(share, 0.9999):.2f}"
    return f"{100 * share:z.1f}"


def counted_noun(count: int, noun: str) -> str:
    """Return a count with its noun, such as "1 band" or "3 bands"."""
    return f"{count} {noun}{'s' * (count != 1)}"


def bands_on_offer(summary: Tree) -> str:
    """Return how many bands there were to choose from, such as "20 bands" or "16 usable bands"."""
    bands = summary["bands"]
    left_out = len({*bands["excluded"], *bands["bad"]})
    return f"{bands['count'] - left_out} {'usable ' if left_out else ''}bands"


def listed(items: Sequence[str], last: str = "and", most: int = _MOST_LISTED) -> str:
    """Return the items as a list in a sentence. Any beyond the `most` are only counted."""
    if len(items) > most:
        return f"{', '.join(items[:most])} and {len(items) - most} more"
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)


class Axis:
    """The spectral axis of a summary, in words. Bands without centres go by their numbers."""

    def __init__(self, summary: Tree) -> None:
        self.centres = summary["bands"]["centres"]
        self.unit = unit_symbol(summary["bands"]["unit"]) if self.centres else ""
        steps = np.diff(np.unique(self.centres or ()))
        # Enough to tell the nearest two bands apart, with a digit to spare.
        self._decimals = max(0, math.ceil(1 - math.log10(steps.min()))) if len(steps) else 3

    @property
    def nameless_unit(self) -> str:
        """Return the words for a distance along an axis whose unit is not known."""
        return "in the unit of the band centres" if self.centres else "bands"

    def position(self, number: int) -> str:
        """Return the centre of the band with this number (from 1), or else the number itself."""
        if not self.centres:
            return str(number)
        return f"{round(self.centres[number - 1], self._decimals):.7g}"

    def ranges(self, numbers: Sequence[int], reach: int = 0) -> list[str]:
        """Return the positions of these bands as text, in rising order.

        Bands whose numbers lie up to `reach` apart are joined into one range.
        """
        runs: list[list[int]] = []
        for number in sorted(numbers, key=lambda n: self.centres[n - 1] if self.centres else n):
            if runs and abs(number - runs[-1][-1]) <= reach:
                runs[-1].append(number)
            else:
                runs.append([number])
        return ["–".join(dict.fromkeys(map(self.position, (run[0], run[-1])))) for run in runs]

    def with_unit(self, text: str) -> str:
        """Return the text followed by the axis's unit, if it has one."""
        return f"{text} {self.unit}".rstrip()
