"""Telling some of a dataset's classes apart: their cross-validation, and their test scores.

Only `test_pixels` ever reads a test pixel.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from svmbands.analysis.dataset import Dataset, fit_gas_preprocessing
from svmbands.analysis.results import BandSet, Difference, Evaluation, Stability
from svmbands.analysis.scores import among_specimens, decisions, paired_difference, score
from svmbands.core.arrays import Floats, Ints
from svmbands.core.filters import Filters
from svmbands.core.gaussian import Gaussian
from svmbands.core.seeds import file_of
from svmbands.gas.detection.signatures import GasSignatures
from svmbands.preprocess.chain import Preprocessing, Step
from svmbands.preprocess.scaling import Scaling
from svmbands.preprocess.spectral import Absorbance, Msc, SensorStep, Snv, SpectralStep, step_names
from svmbands.selection.bands.search import BandSearch, Criterion, Effort
from svmbands.selection.bands.substitutes import Substitutes, find_substitutes
from svmbands.selection.criteria.discriminant_score import is_collinear
from svmbands.selection.crossval import CrossValidation, Features, Tuning, band_by_band
from svmbands.selection.families.discriminants import LdaFamily
from svmbands.selection.families.svm import BASELINES, DenseFamily, Family, with_lda
from svmbands.selection.sampling import TrainingSet
from svmbands.solver.classifier import Classifier
from svmbands.study.constraints import band_conflicts, refuse

BALANCE = 0.5  # the report gives plain and balanced accuracy, so the search weighs classes halfway
_RESAMPLES = 10  # enough to show a region that keeps returning; each costs a search
_FINAL_KERNEL_PIXELS = (
    5000  # an L2 SVM's cost is quadratic in the pixels, and gains little past this
)
_SENSOR_SCALINGS = ("band", "length", "pixel")  # the latter two each cost a dimension
_THIN_SHARE = 0.4  # of the pixels keep their size when plumes are thinned for the search


class Comparison:
    """`classes` are numbered from 0 in the order given, and bands are columns of the dataset."""

    def __init__(
        self,
        data: Dataset,
        classes: Sequence[int],
        families: Sequence[Family],
        *,
        shared: bool,
        tolerance: float,
        solver: str,
        seed: int,
        threads: int = 1,
    ) -> None:
        self.data, self.shared, self.solver, self.seed = data, shared, solver, seed
        self.classes, codes = classes, np.full(len(data.classes), -1)
        codes[list(classes)] = np.arange(len(classes))
        self.y, pixels = codes[data.pixels.label], data.pixels
        rows = np.flatnonzero((self.y >= 0) & ~data.is_test)
        training = TrainingSet.shuffled(
            pixels.spectra[rows], self.y[rows], data.group[rows], pixels.identity[rows], seed
        )
        steps = [step for step in data.preprocessing.steps if isinstance(step, SpectralStep)]
        mixes = any(not isinstance(step, Absorbance) for step in steps)
        self.is_collinear = False
        if shared and data.target == "surface":  # a plume ranges from thin to thick, unlike LDA's
            self.is_collinear = is_collinear(self._band_by_band(training))
            families = with_lda(list(families), collinear=self.is_collinear)
        carries = mixes or data.target == "plume" or data.scaling.by == "pixel"
        self.cv = CrossValidation(
            *(training, self._search, families, self._sensor_features(steps)),
            reduced=self._on_all_bands if carries else None,
            baselines=list(BASELINES.values()) if shared else [],
            heeds_reduced=not mixes,  # a derivative has nothing to say of the band alone
            tolerance=tolerance,
            seed=seed,
            threads=threads,
        )

    def check_count(self, key: str, count: int | None) -> None:
        """Some bands show that they are dead only when they are loaded."""
        data = self.data
        refuse(band_conflicts(data.constraints, data.bands, data.used, {key: count}))

    def test_pixels(self) -> tuple[Floats, Ints, Ints]:
        """Their spectra, their classes, and what intervals resample."""
        rows = self._test_rows
        return self.data.pixels.spectra[rows], self.y[rows], self.data.unit[rows]

    @property
    def _test_rows(self) -> Ints:
        return np.flatnonzero((self.y >= 0) & self.data.is_test)

    def difference(self, theirs: Ints, ours: Ints) -> Difference:
        """Between the accuracies of two predictions for the test pixels."""
        _, truth, unit = self.test_pixels()
        return paired_difference(
            truth, theirs, ours, unit, specimens=self.data.specimen is not None
        )

    def evaluate(
        self, filters: Filters, tuning: Tuning
    ) -> tuple[Evaluation, Preprocessing, Classifier]:
        """Train on all training pixels, and score on the test pixels."""
        family, training, data = tuning.family, self.cv.training, self.data
        n_pixels = len(training.y)
        if isinstance(family, DenseFamily):
            family = replace(family, most=_FINAL_KERNEL_PIXELS)
            n_pixels = min(n_pixels, family.most)
        preprocessing = tuning.features(training, filters)
        (classifier,) = family.fit(preprocessing.apply(training.X), training.y, tuning.setting)
        spectra, truth, unit = self.test_pixels()
        votes, n_classes = classifier.votes(preprocessing.apply(spectra)), len(self.classes)
        scores = score(truth, votes.argmax(axis=1), unit, n_classes)
        by_specimen = decided = None
        if data.specimen is not None:
            scores, specimen = among_specimens(scores, unit), data.specimen[self._test_rows]
            decided, first = decisions(votes, specimen), np.unique(specimen, return_index=True)[1]
            by_specimen = score(truth[first], decided, unit[first], n_classes)
        evaluation = Evaluation(
            scores=scores,
            kind=classifier.kind,
            scaling=(preprocessing.step(Scaling) or data.scaling).by,
            C=classifier.C,
            gamma=classifier.gamma,
            solvers=classifier.solvers,
            duality_gap=classifier.gap,
            training_pixels=n_pixels,
            steps=step_names(preprocessing),
            shrinkage=classifier.shrinkage,
            components=classifier.components,
            by_specimen=by_specimen,
            decisions=decided,
        )
        return evaluation, preprocessing, classifier

    def assess(
        self, filters: Filters, baselines: Mapping[str, Family]
    ) -> tuple[BandSet, dict[str, tuple[Preprocessing, Classifier]]]:
        """All that is reported of a set of bands, and its models. `baselines` get all bands."""
        cv, used = self.cv, self.data.used
        tuning = cv.simplest(filters)
        sensor = reduced = self.evaluate(filters, tuning)
        if cv.reduced:
            reduced = self.evaluate(filters, cv.simplest(filters, sensor=False))
        fits = {"full": self.evaluate(cv.all_bands, cv.full), "reduced": reduced, "sensor": sensor}
        on_all = {"full": cv.full}
        for name, family in baselines.items():
            on_all[name] = cv.baseline(family)
            fits[name] = self.evaluate(cv.all_bands, on_all[name])
        best = max(on_all, key=lambda name: (on_all[name].balanced, on_all[name] is cv.best_full))
        spectra = self.test_pixels()[0]
        theirs, ours = (fits[m][2].predict(fits[m][1].apply(spectra)) for m in (best, "sensor"))
        result = BandSet(
            best_full=best,
            loss=self.difference(theirs, ours),
            filters=filters.among(used),
            evaluations={name: fit[0] for name, fit in fits.items()},
            stability=self._stability(len(filters)),
            substitutes=[
                Substitutes(
                    int(used[each.band]),
                    each.cost_without,
                    {int(used[band]): cost for band, cost in each.costs.items()},
                )
                for each in find_substitutes(cv, filters, tuning)
            ],
        )
        return result, {name: fit[1:] for name, fit in fits.items()}

    def _stability(self, count: int) -> Stability:
        choices = self.cv.resampled_choices(count, _RESAMPLES)
        picks = np.array([self.data.widen(np.ones(count), each.support) for each in choices])
        regions = self.data.bands.near(picks > 0).mean(axis=0)
        return Stability(picks.mean(axis=0), regions, _RESAMPLES, self.data.bands.reach)

    def _on_all_bands(self, training: TrainingSet, filters: Filters) -> Preprocessing:
        return Preprocessing([*self.data.preprocessing.steps, filters])

    def _sensor_features(self, steps: list[SpectralStep]) -> list[Features]:
        """A sensor takes absorbance, and may correct scatter over its own channels.

        Smoothing and derivatives need the neighbouring bands, which it lacks.
        """
        data = self.data
        own: list[type[SensorStep]] = [type(s) for s in steps if isinstance(s, SensorStep)]
        alone: list[type[SensorStep]] = [kind for kind in own if kind is Absorbance]
        ways = [(alone, scaling) for scaling in _SENSOR_SCALINGS]
        if Snv in own or Msc in own:
            ways[-1] = own, "band"
        elif data.target == "surface" and data.scaling.by != "pixel":
            if not steps:
                return [band_by_band(data.scaling)]
            ways = [(alone, data.scaling.by)]
        return [partial(self._on_kept_bands, *way) for way in ways]

    def _on_kept_bands(
        self, kinds: list[type[SensorStep]], scaling: str, training: TrainingSet, filters: Filters
    ) -> Preprocessing:
        gas = self.data.gas
        filters = gas.on_changes(filters) if gas else filters
        X = filters.apply(training.X)
        labels = np.asarray(self.classes)[training.y]
        if gas is None:
            steps: list[Step] = [filters]
            for kind in kinds:
                steps.append(kind.fit(X))
                X = steps[-1].apply(X)
            return Preprocessing([*steps, Scaling.fit(X, scaling)])
        physics, covariance = gas.physics.take(filters.support), filters.covariance(gas.covariance)
        fitted = fit_gas_preprocessing(X, labels, scaling, physics, covariance)
        return Preprocessing([filters, *fitted.steps])

    def _band_by_band(self, pixels: TrainingSet) -> TrainingSet:
        """After the one step of `preprocess` that leaves each band to itself."""
        if self.data.preprocessing.step(Absorbance) is None:
            return pixels
        return replace(pixels, X=Absorbance.fit(pixels.X).apply(pixels.X))

    @cached_property
    def _criterion(self) -> Criterion:
        if not self.shared:
            return "linear"  # as a pair's model is
        if self.is_collinear:
            return "discriminant"
        # With many pixels of few specimens, the RBF score rewards bands that tell those apart.
        if self.data.pixels.provenance.mask_previews:
            cv = self.cv
            if cv.baseline(LdaFamily()).balanced >= cv.full.balanced - cv.tolerance:
                return "discriminant"
        return "auto"

    def _search(self, pixels: TrainingSet, effort: Effort) -> BandSearch:
        """Bands are chosen on what each measures alone, since that is all a sensor gets."""
        criterion = self._criterion
        if self.shared and self.data.gas:
            criterion = self.data.gas.detection_score(file_of(pixels.identity), pixels.group)
        pixels = self._band_by_band(pixels.subsample(effort.lp_pixels))
        if gas := self.data.preprocessing.step(GasSignatures):
            pixels = self._as_thin_plumes(replace(pixels, X=pixels.X * gas.signs(pixels.X)))
        return BandSearch(
            *(pixels, effort),
            criterion=criterion,
            balance=BALANCE,
            solver=self.solver,
            candidates=self.data.constraints.of_bands(self.data.bands, self.data.used),
        )

    def _as_thin_plumes(self, pixels: TrainingSet) -> TrainingSet:
        """Thick plume is easy with any bands; unchecked, its range would drown the thin edges."""
        assert self.data.gas is not None
        strength = Gaussian(self.data.gas.covariance).signal_to_clutter(pixels.X)[:, None]
        return replace(
            pixels, X=pixels.X / np.maximum(strength, np.quantile(strength, _THIN_SHARE))
        )
