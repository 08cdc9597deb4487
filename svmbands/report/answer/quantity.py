"""The answer for a quantity, in words. It imports nothing heavy."""

from svmbands.core.arrays import Tree
from svmbands.core.names import rounded
from svmbands.core.quantity import Quantity
from svmbands.report.answer.checks import Check, stability_check
from svmbands.report.answer.headline import needs_sentence, recommendation
from svmbands.report.answer.words import Axis, counted_noun

MODEL_KINDS = {"linear": "a linear model", "curved": "a curved model", "pls": "PLS"}
_SMALL_RISE = 0.1  # of the RMSE on all bands
_NARROW = 0.25  # of the RMSE, to either side
_STEPS = {"absorbance": "A({})", "snv": "snv({})", "msc": "msc({})"}


class QuantityWords:
    """From summary.json."""

    def __init__(self, summary: Tree) -> None:
        self.summary, self.shared, self.axis = summary, summary["shared"], Axis(summary)
        self.quantity = Quantity(summary["quantity"]["name"], summary["quantity"]["unit"])
        filters = summary.get("filters", {"stored": "bands"})
        self.filters = None  # the stored set, unless it is the shared bands
        if filters["stored"] != "bands":
            self.filters = (
                filters["given"][filters["use"]] if filters["use"] else filters["designed"]
            )
        self.stored = self.filters or self.shared
        self.built = self.stored.get("built")
        self.noun = "filter" if self.filters else "band"
        self.rmse = self.built["rmse"] if self.built else self.stored["rmse"]["sensor"]
        self.interval = (
            self.built["interval"] if self.built else self.stored["rmse_interval"]["sensor"]
        )

    def amount(self, value: float) -> str:
        return self.quantity.with_unit(rounded(value))

    @property
    def headline(self) -> str:
        size, rmse = len(self.stored["equation"]["weights"]), self.shared["rmse"]
        kept = (
            counted_noun(size, "filter")
            if self.filters
            else f"{size} of {self.summary['bands']['count']} bands"
        )
        best = (
            ""
            if self.shared["best_full"]["kind"] == "pls"
            else f"{self.amount(rmse['best_full'])} at best, and "
        )
        text = (
            f"{kept} measure{'s' * (size == 1)} {self.quantity.name} with an error (RMSEP) of "
            f"{self.amount(self.rmse)}{' in a built sensor' * bool(self.built)}; all bands give "
            f"{best}{self.amount(rmse['pls'])} by PLS."
        )
        if self.stored["beats_guessing"]:
            return text
        return f"{text} That is not clearly better than guessing. {self._costliest}".rstrip()

    @property
    def _costliest(self) -> str:
        error = self.built and self.built["costliest"]
        return f"Of the sensor's errors, {error} costs most." if error else ""

    @property
    def needs(self) -> str:
        subject = "The recorded error" if self.built else "That"
        sentence = needs_sentence(subject, self.stored["needs"], self.axis)
        return sentence if self.stored["beats_guessing"] else ""

    @property
    def keep(self) -> str:
        if not self.stored["beats_guessing"]:
            return f"No {self.noun}s can be recommended from these data."
        return recommendation(self.summary, self.filters)

    @property
    def equation(self) -> str:
        """Of the linear model. Its terms cancel, so they need many digits."""
        equation = self.stored["equation"]
        names = [f"x[{self.axis.position(number)}]" for number in self.shared["kept"]]
        if self.filters:
            names = [f"f{place}" for place, _ in enumerate(equation["weights"], 1)]
        for step in equation["preprocess"]:
            names = list(map(_STEPS[step].format, names))
        terms = (
            f"{'-' if weight < 0 else '+'} {abs(weight):.7g}*{name}"
            for weight, name in zip(equation["weights"], names, strict=True)
        )
        error = self.amount(self.stored["rmse"]["linear"])
        return (
            f"The linear model, with an RMSEP of {error}: {self.quantity.name} = "
            f"{equation['intercept']:.7g} {' '.join(terms)}"
        )

    @property
    def checks(self) -> list[Check]:
        return [self._loss(), self._precision(), stability_check(self.summary)]

    @property
    def findings(self) -> list[str]:
        own = self.built or self.stored
        sentences = [
            f"The stored model is {self.stored['model']}. Its 90 % intervals are "
            f"±{self.amount(self.stored['half_width'])}, and hold {100 * own['coverage']:.0f} % of "
            "the test values."
        ]
        if repeats := self.summary.get("repeats"):
            sensor, full = (
                f"{rounded(repeats['mean'][key])} ± {self.amount(repeats['spread'][key])}"
                for key in ("sensor", "best_full")
            )
            sentences.append(
                f"Over {repeats['count']} splits, the kept bands give {sensor}, and all {full}."
            )
        return sentences

    def _loss(self) -> Check:
        best, full = self.shared["best_full"], self.shared["rmse"]["best_full"]
        spread = self.summary["quantity"]["spread"]
        allowed = max(_SMALL_RISE * full, self.summary["config"]["bands"]["tolerance"] * spread)
        detail = f"The best model on all bands is {MODEL_KINDS[best['kind']]}."
        if self.built:
            detail += f" That is as recorded. {self._costliest}"
        elif not self.filters:
            low, high = best["loss_interval"]
            detail += f" The rise has a 95 % interval of {rounded(low)} to {self.amount(high)}."
        rise = self.rmse - full
        if rise > allowed and not self.built:
            detail += f" To lose less, read a larger number of {self.noun}s off the curve."
        verdict = (
            f"Error rises from {rounded(full)} to {self.amount(self.rmse)}"
            if rise > 0
            else "No loss seen"
        )
        return Check(rise <= allowed, verdict, detail)

    def _precision(self) -> Check:
        low, high = self.interval
        reach = (high - low) / 2 / (self.rmse or 1)
        detail = (
            f"On {self.summary['quantity']['test']:,} held-out spectra, the RMSEP has a 95 % "
            f"interval of {rounded(low)} to {self.amount(high)}."
        )
        if not self.stored["beats_guessing"]:
            return Check(
                False, "Not clearly better than guessing", f"{detail} Do not rely on the bands."
            )
        if reach > _NARROW:
            remedy = "Add samples, or set split.repeats to see how much one split matters."
            return Check(False, f"Small test: RMSEP ±{100 * reach:.0f} %", f"{detail} {remedy}")
        if self.summary["split"]["optimistic"]:
            fault = "As split.by asks, spectra were split one by one, which flatters."
            return Check(False, "Test may hold repeats", f"{detail} {fault}")
        return Check(True, f"Large test: RMSEP ±{100 * reach:.0f} %", detail)
