"""The one warning for all that is not clearly better than guessing."""

from svmbands.analysis.results import Assessment
from svmbands.core.notice import Notice
from svmbands.io.limits import listing
from svmbands.report.results import Results
from svmbands.report.tables import pair_names
from svmbands.selection.metrics import Scores

_MOST_NAMED = 3  # pairs; the table of accuracies has them all


def chance_notices(results: Results) -> list[Notice]:
    """Return a warning if the stored model, or any pair's, is near chance."""
    words, sentences = results.wording, []
    if results.has("shared") and not results.stored_set.beats_guessing:
        sentences.append(f"The stored model is not clearly better than guessing {words.guess}.")

    near_chance = {
        " against ".join(pair_names(results.data, pair)): scores.balanced
        for pair in results.pairs
        if (scores := _near_chance(pair))
    }
    if near_chance:
        figures = (
            f"{names} {100 * each.value:.0f} % "
            f"({100 * each.interval[0]:.0f} to {100 * each.interval[1]:.0f} %)"
            for names, each in sorted(near_chance.items(), key=lambda item: item[1].value)
        )
        sentences.append(
            f"For {len(near_chance)} of {len(results.pairs)} pair(s), the balanced accuracy, "
            "with its 95 % interval, is not clearly better than guessing: "
            f"{listing(figures, _MOST_NAMED)}."
        )
    if not sentences:
        return []
    remedy = f"Do not rely on those bands. Add independent samples, or check the {words.truth}."
    return [Notice("chance-level", " ".join([*sentences, remedy]))]


def _near_chance(pair: Assessment) -> Scores | None:
    """Return the first of a pair's scores that do not clearly beat guessing, or None.

    The best model on all bands is checked first, and then the reduced model.
    """
    both = (pair.evaluations[model].scores for model in ("best_full", "reduced"))
    return next((scores for scores in both if not scores.beats_guessing), None)
