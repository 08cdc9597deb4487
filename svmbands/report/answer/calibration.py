"""What the answer says of a quantity's calibration. For any other study, each part is empty."""

from svmbands.core.arrays import Tree
from svmbands.core.steps import READ, step_title
from svmbands.report.answer.number_text import Axis
from svmbands.report.answer.wording import wording_of
from svmbands.report.stored import StoredSet

_STEPS = {"absorbance": "A({})", "snv": "snv({})", "msc": "msc({})"}


def equation(summary: Tree) -> str:
    """Return the linear model's equation, with many digits since its terms nearly cancel."""
    if "quantity" not in summary:
        return ""
    stored = StoredSet.of(summary)
    linear = stored.entry["equation"]
    names = [f"x[{Axis(summary).position(number)}]" for number in summary["shared"]["kept"]]
    if stored.is_filters:
        names = [f"f{place}" for place in range(1, stored.size + 1)]
    for step in linear["preprocess"]:
        names = list(map(_STEPS[step].format, names))
    terms = (
        f"{'-' if weight < 0 else '+'} {abs(weight):.9g}*{name}"
        for weight, name in zip(linear["weights"], names, strict=True)
    )
    error = wording_of(summary).amount(stored.entry["rmse"]["linear"])
    return (
        f"The linear model, with an RMSEP of {error}: {summary['quantity']['name']} = "
        f"{linear['intercept']:.9g} {' '.join(terms)}"
    )


def equation_note(summary: Tree) -> str:
    """Return the meaning of every symbol in the equation, which is enough to evaluate it."""
    if "quantity" not in summary:
        return ""
    stored = StoredSet.of(summary)
    linear, noun = stored.entry["equation"], f"the {stored.size} kept {stored.noun}s"
    sentences = ["x is the value at a band."]
    if stored.is_filters:
        sentences = ["f is a filter's output: the sum of the bands, weighted by filter_curves.csv."]
    if "absorbance" in linear["preprocess"]:
        sentences.append("A(v) is −log₁₀ v.")
    if "snv" in linear["preprocess"]:
        sentences.append(
            f"snv(v) is (v − m) / s, where m and s are the mean and the standard deviation of v "
            f"over {noun} of that spectrum alone. The variance is the sum of squares divided by "
            f"{stored.size}, and not by {stored.size - 1}."
        )
    references = [
        f"({', '.join(f'{value:.9g}' for value in each)})"
        for each in linear.get("msc_references", ())
    ]
    if references:
        sentences.append(
            f"msc(v) is (v − a) / b, where v = a + b·r is the least-squares line over {noun} of "
            f"that spectrum alone. In the order of the terms, r is "
            f"{', and then '.join(references)}."
        )
    return " ".join([*sentences, "The terms nearly cancel, so keep their digits."])


def pls_input(entry: Tree) -> str:
    """Return the preprocessing that cross-validation chose for PLS, in a few words."""
    return ", ".join(map(_step_words, entry["pls_preprocess"])) or step_title(READ)


def _step_words(step: str | Tree) -> str:
    if isinstance(step, str):
        return step_title(step)
    if "smooth" in step:
        return f"smoothing over {step['smooth']} bands"
    return (
        f"{'first' if step['derivative'] == 1 else 'second'} derivative over {step['window']} bands"
    )


def intervals_sentence(summary: Tree) -> str:
    """Return how wide the stored model's 90 % intervals are, and how many values they hold."""
    if "quantity" not in summary:
        return ""
    stored, words = StoredSet.of(summary), wording_of(summary)
    half_widths = stored.entry["intervals"]["half_widths"]
    coverage = (stored.built or stored.entry)["coverage"]
    return (
        f"The stored model is {stored.entry['model']}. Its 90 % intervals are between "
        f"±{words.number(min(half_widths))} and ±{words.amount(max(half_widths))}, depending on "
        f"the value. In the test, such intervals held {100 * coverage:.0f} % of the values."
    )
