"""What a user demands of the kept bands and the designed filters."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.core.bands import Bands, Extent, convert

_SLACK = 1 - 1e-6  # bands that lie just the spacing apart must pass, in any unit


@dataclass(frozen=True, eq=False)
class Candidates:
    """Bands or filters to choose from, and which of them may be kept together."""

    places: Floats  # in the unit of the spacing
    spacing: float = 0.0
    included: list[int] = field(default_factory=list)

    @classmethod
    def free(cls, count: int) -> "Candidates":
        """Return `count` candidates without any constraint."""
        return cls(np.arange(count, dtype=float))

    @property
    def are_free(self) -> bool:
        """Return whether there is neither a spacing nor a candidate that must be included."""
        return not self.spacing and not self.included

    @property
    def fewest(self) -> int:
        """Return the size of the smallest set, which holds all included candidates."""
        return max(1, len(self.included))

    @property
    def most(self) -> int:
        """Return the size of the largest set that meets the constraints."""
        return self.largest_set_with(self.included)

    def apart_from(self, kept: Sequence[int]) -> Bools:
        """Return a mask of the other candidates that keep the spacing from all of `kept`."""
        distances = np.abs(self.places[:, None] - self.places[list(kept)])
        apart = np.asarray((distances >= _SLACK * self.spacing).all(axis=1))
        apart[list(kept)] = False
        return apart

    def crowded(self) -> Bools:
        """Return a mask of the candidates that lie nearer to another than the spacing."""
        distances = np.abs(self.places[:, None] - self.places)
        return np.asarray((distances < _SLACK * self.spacing).sum(axis=1) > 1)

    def largest_set_with(self, kept: Sequence[int]) -> int:
        """Return the size of the largest set that holds `kept`, by packing from one end."""
        places = np.sort(self.places[self.apart_from(kept)])
        count = len(kept)
        at = 0
        if not self.spacing:
            return count + len(places)
        while at < len(places):
            count = count + 1
            at = int(np.searchsorted(places, places[at] + _SLACK * self.spacing))
        return count

    def admitted(self, order: Iterable[int], kept: list[int], count: int) -> Iterator[int]:
        """Yield those in `order` that can join `kept` and leave room for a set of `count`."""
        if not self.spacing:
            yield from (int(each) for each in order if each not in kept)
            return
        # A new candidate displaces at most two from the largest set, so one spare place is enough.
        apart = self.apart_from(kept)
        is_roomy = self.largest_set_with(kept) > count
        for each in order:
            if apart[each] and (is_roomy or self.largest_set_with([*kept, each]) >= count):
                yield int(each)

    def first_admitted(self, order: Sequence[int], count: int) -> list[int]:
        """Return the included candidates, then admitted ones from `order`, up to `count`."""
        kept = list(self.included)
        while len(kept) < count:
            following = next(self.admitted(order, kept, count), None)
            if following is None:
                break
            kept.append(following)
        return kept


@dataclass(frozen=True, eq=False)
class Constraints:
    """The bands that must be kept, the ranges that are excluded, and the least spacing.

    Positions are in the bands' unit, and bands are indices among all of the study's.
    """

    included: dict[int, float] = field(default_factory=dict)  # each band, and the position named
    ranges: list[tuple[float, float]] = field(default_factory=list)  # that are excluded
    spacing: Extent | None = None

    def of_bands(self, bands: Bands, used: Ints) -> Candidates:
        """Return the `used` bands as candidates under these constraints."""
        included = np.searchsorted(used, list(self.included)).tolist()
        return self.at(bands.positions[used], bands, included)

    def at(self, centres: Floats, bands: Bands, included: list[int]) -> Candidates:
        """Return candidates at these centres, of which those in `included` must be kept."""
        if self.spacing is None:
            return Candidates(centres, 0.0, included)
        places = convert(centres, bands.unit, self.spacing.unit)
        return Candidates(places, self.spacing.size, included)
