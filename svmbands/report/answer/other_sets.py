"""What the answer says of a catalogue's parts, and of the sets that ours is compared with."""

from collections.abc import Callable

from svmbands.core.arrays import Tree
from svmbands.report.answer.number_text import Axis, counted_noun, listed

_MOST_IN_HEADLINE = 6  # parts; the next sentence names them all
_MOST_PARTS = 40


def filters_in_words(entry: Tree) -> str:
    """Return a set of filters for a headline, such as "5 filters" or "2 parts (F1 and F2)"."""
    count = len(entry["centres"])
    if "parts" not in entry:
        return counted_noun(count, "filter")
    names = f" ({listed(entry['parts'])})" if count <= _MOST_IN_HEADLINE else ""
    return counted_noun(count, "catalogue part") + names


def what_to_order(summary: Tree, entry: Tree) -> str:
    """Return where the filters are centred, and for a catalogue their parts and prices."""
    axis, centres = Axis(summary), [f"{centre:.5g}" for centre in entry["centres"]]
    if "parts" not in entry:
        return f"The filters are centred at {axis.with_unit(listed(centres))}."

    def price(amount: float) -> str:
        return f"{amount:,.2f}".removesuffix(".00") + f" {entry['currency']}".rstrip()

    prices = entry["prices"]
    parts = [
        f"{name} ({axis.with_unit(centre)}{'' if amount is None else f', price {price(amount)}'})"
        for name, centre, amount in zip(entry["parts"], centres, prices, strict=True)
    ]
    total = (
        f" Together they cost {price(sum(prices))}." if None not in prices and prices[1:] else ""
    )
    return f"Order {listed(parts, most=_MOST_PARTS)}.{total}"


def comparisons(filters: Tree | None, figure: Callable[[Tree], str]) -> list[str]:
    """Return a sentence on a free design beside a catalogue's parts, and one on the given sets.

    `figure` tells a set's test figure, with its unit.
    """
    if not filters:
        return []
    ours, sentences = filters[filters["ours"]], []
    if "free" in filters:
        sentences.append(
            f"Designed freely, as many filters give {figure(filters['free'])}, and the catalogue's "
            f"parts give {figure(ours)}."
        )
    given = [
        f"{name} gives {figure(entry)} with {counted_noun(len(entry['centres']), 'filter')}"
        for name, entry in filters["given"].items()
    ]
    if given:
        count, noun = len(ours["centres"]), "band" if filters["ours"] == "bands" else "filter"
        our_clause = f"Our {counted_noun(count, noun)} give{'s' * (count == 1)} {figure(ours)}"
        sentences.append(f"{our_clause}; {listed(given, most=len(given))}.")
    return sentences
