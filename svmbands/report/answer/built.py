"""What the answer says of the sensor that gets built, which is another instrument."""

from svmbands.core.arrays import Tree
from svmbands.report.answer.number_text import Axis
from svmbands.report.answer.wording import wording_of
from svmbands.report.stored import StoredSet


def what_it_needs(summary: Tree, needs: Tree | None = None) -> str:
    """Return a sentence on the noise, gain and centre errors that the stored model tolerates.

    It is empty if the model does not clearly beat guessing. A study of several quantities passes
    the strictest of their `needs`.
    """
    stored = StoredSet.of(summary)
    if not stored.beats_guessing:
        return ""
    subject = "On the recorded data, the stored model" if stored.built else "The stored model"
    needs, axis = needs or stored.entry["needs"], Axis(summary)
    centre = f"{needs['centre_error']:g}"
    centre = axis.with_unit(centre) if axis.unit else f"{centre} {axis.nameless_unit}"
    return (
        f"{subject} tolerates added noise of 1 part in {needs['snr']:,.0f} of the signal, or gain "
        f"errors of {100 * needs['gain_error']:g} %, or centres that are off by {centre}."
    )


def what_a_built_sensor_gets(summary: Tree) -> str:
    """Return the figure of a unit that was not corrected, and how to correct it."""
    stored, words = StoredSet.of(summary), wording_of(summary)
    sentences = []
    if "after_transfer" in (stored.built or {}):
        sentences.append(
            "That is after 'svmbands transfer' with five known samples on each sensor. Without "
            f"it, the error is {words.amount(stored.entry['built']['rmse'])}."
        )
    if "filters" in summary:
        if with_gains := stored.entry.get("with_gain_error"):
            sentences.append(
                f"A built sensor whose gains are {100 * with_gains['gain_error']:g} % off gets an "
                f"{words.noun} of {words.amount(with_gains[words.key])} from the stored model."
            )
        sentences.append("Once the sensor is built, train again on its own readings.")
    return " ".join(sentences)
