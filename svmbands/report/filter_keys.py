"""How summary.json holds the sets of filters."""

from collections.abc import Sequence

from svmbands.analysis.results import FilterSet
from svmbands.core.arrays import Tree
from svmbands.core.bands import Bands
from svmbands.tasks.spectrum.results import RebuiltSet

AnySet = FilterSet | RebuiltSet


def sets_keys(
    bands: Bands, sets: Sequence[AnySet], stored_set: AnySet, entries: list[Tree]
) -> Tree:
    """Return `filters` in summary.json, given an entry for each set."""
    return {
        "unit": bands.unit,
        "ours": sets[0].name,
        "stored": "given" if stored_set.is_given else stored_set.name,
        "use": stored_set.name if stored_set.is_given else None,
        **by_set(sets, entries),
    }


def by_set(sets: Sequence[AnySet], entries: list[Tree]) -> Tree:
    """Return the sets' entries by name, with those of the user's sets nested under `given`.

    This is the layout of `filters` in summary.json.
    """
    ours: Tree = {}
    given: Tree = {}
    for each, entry in zip(sets, entries, strict=True):
        (given if each.is_given else ours)[each.name] = entry
    return ours | {"given": given}


def passband_keys(bands: Bands, filter_set: AnySet) -> Tree:
    """Return where a set's filters lie, and which bands or parts they are."""
    filters, parts = filter_set.filters, filter_set.parts
    channels = filters.channels(bands)
    keys: Tree = {"kept": filters.support + 1} if filters.response is None else {}
    keys |= {"centres": channels.positions, "widths": channels.response_widths}
    if parts:
        keys |= {"parts": [part.name for part in parts], "prices": [part.price for part in parts]}
        keys["currency"] = parts[0].currency
    return keys
