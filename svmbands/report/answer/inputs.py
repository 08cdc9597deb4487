"""What each model was given, where the config's preprocessing was not simply applied to all."""

from svmbands.core.arrays import Tree
from svmbands.core.steps import step_title
from svmbands.report.answer.number_text import listed
from svmbands.report.stored import StoredSet


def preprocessing_sentence(summary: Tree) -> str:
    """Return a sentence on which of the user's preprocessing steps each model uses.

    It covers the stored model and those on all bands, and is empty if they all use every step.
    """
    asked = [_name(step) for step in summary["config"]["preprocess"]]
    if not asked or "shared" not in summary:
        return ""
    stored, on_all = StoredSet.of(summary).entry["input"], summary["shared"]["input"]
    models = {"the stored model": stored["sensor"]}
    if "pls" in on_all:
        models["PLS"] = on_all["pls"]
    if summary["shared"]["best_full"]["kind"] != "pls":
        models["the best model on all bands"] = on_all["best_full"]
    taken = {model: [step for step in asked if step in steps] for model, steps in models.items()}
    if all(steps == asked for steps in taken.values()):
        return ""
    uses = [f"{model} uses {_titles(steps_used) or 'none'}" for model, steps_used in taken.items()]
    reason = "Cross-validation leaves out steps that do not help"
    if {"smooth", "derivative"} & set(asked):
        reason += ", and a few bands cannot be smoothed or differentiated"
    return f"Of your preprocessing ({_titles(asked)}), {'; '.join(uses)}. {reason}."


def _titles(steps: list[str]) -> str:
    return listed(list(map(step_title, steps)))


def _name(step: str | dict[str, int]) -> str:
    if isinstance(step, str):
        return step
    return "derivative" if "derivative" in step else "smooth"
