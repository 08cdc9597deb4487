"""Numbers, wavelengths and lists as the answer gives them."""

from collections.abc import Sequence

from svmbands.core.arrays import Tree
from svmbands.core.bands import unit_symbol

_MOST_LISTED = 10  # wavelengths in a line; the table of bands has them all


def percent(share: float) -> str:
    """Only a flawless result is rounded to 100."""
    return f"{100 * (min(share, 0.999) if share < 1 else share):z.1f}"


def counted_noun(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def listed(items: Sequence[str], last: str = "and") -> str:
    if len(items) > _MOST_LISTED:
        return f"{', '.join(items[:_MOST_LISTED])} and {len(items) - _MOST_LISTED} more"
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)


class Axis:
    """The bands of a summary. Those without wavelengths go by their numbers."""

    def __init__(self, summary: Tree) -> None:
        self.centres = summary["bands"]["centres"]
        self.unit = unit_symbol(summary["bands"]["unit"]) if self.centres else ""

    def position(self, number: int) -> str:
        return f"{self.centres[number - 1]:.5g}" if self.centres else str(number)

    def ranges(self, numbers: Sequence[int], reach: int = 0) -> list[str]:
        """Bands that lie up to `reach` apart are joined."""
        runs: list[list[int]] = []
        for number in sorted(numbers):
            if runs and number - runs[-1][-1] <= reach:
                runs[-1].append(number)
            else:
                runs.append([number])
        return ["–".join(dict.fromkeys(map(self.position, (run[0], run[-1])))) for run in runs]

    def with_unit(self, text: str) -> str:
        return f"{text} {self.unit}".rstrip()
