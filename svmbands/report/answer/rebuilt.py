"""The answer of a study without labels. It imports nothing heavy, for the console's sake."""

from svmbands.core.arrays import Tree
from svmbands.core.names import rounded
from svmbands.report.answer.headline import named_bands
from svmbands.report.answer.number_text import Axis, bands_on_offer
from svmbands.report.answer.other_sets import comparisons, filters_in_words, what_to_order
from svmbands.report.stored import StoredSet


def rebuilt_answer(summary: Tree) -> list[str]:
    """Return the headline, and then the sentences that follow it."""
    shared, stored = summary["shared"], StoredSet.of(summary)
    kept, evenly = f"{stored.size} of {bands_on_offer(summary)}", "As many evenly spaced bands"
    what_to_keep = f"Keep {named_bands(Axis(summary), shared['kept'])}."
    if stored.is_filters:
        kept, evenly = filters_in_words(stored.entry), f"{len(shared['kept'])} evenly spaced bands"
        what_to_keep = what_to_order(summary, stored.entry)
    return [
        f"{kept} rebuild{'s' * (stored.size == 1)} the whole spectrum with an error (RMSE) of "
        f"{rounded(stored.entry['rmse'])}, in the data's unit. {evenly} give "
        f"{rounded(shared['evenly_spaced']['rmse'])}, and the noise is {rounded(shared['noise'])}.",
        what_to_keep,
        *comparisons(summary.get("filters"), lambda entry: rounded(entry["rmse"])),
        f"The mean spectrum alone would be off by {rounded(shared['spread'])}. Without labels, a "
        "faint or rare feature may be missed, however much it matters to you.",
    ]
